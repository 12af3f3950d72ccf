from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from corecast.base.errors import CorecastError
from corecast.base.keys import COMPANY_YEAR
from corecast.base.workers import Workers
from corecast.forecasting import filled, plugin
from corecast.forecasting.direction import analysts, detailed_tags, with_text
from corecast.forecasting.direction import models as direction
from corecast.forecasting.inputs import text
from corecast.forecasting.levels import models as levels
from corecast.forecasting.quarterly import annual
from corecast.forecasting.sample import OUTCOMES, split
from corecast.forecasting.settings import ForecastSettings
from corecast.forecasting.tables import DIRECTION_PREDICTIONS, EARNINGS_FORECASTS
from corecast.home.warehouse import HomeWarehouse
from corecast.learning.checks import no_look_ahead
from corecast.learning.fits import CannotTrain
from corecast.learning.split import split_at
from corecast.learning.walk_forward import WalkForward
from corecast.market.analysts import read_estimates
from corecast.store.ledger import Ledger

pytestmark = pytest.mark.xdist_group("models")
DIRECTION = direction.models(ForecastSettings(), plugin.Plugin())
LEVELS = levels.models(ForecastSettings(), plugin.Plugin())
TRAINED = [name for name in DIRECTION if name not in ("corecast", "corecast_text", "analysts")]


@pytest.fixture(scope="module")
def rows(simulated, quarterly_home):
    at_year_end = quarterly_home["forecasts"].filter(
        model="corecast", horizon="next_12_months", fiscal_quarter=4
    )
    return annual.with_forecasts(simulated.rows(), at_year_end)


def forecast(model, rows, year=2021):
    past, present = model.on(rows).split(year)
    return model.train(past).predict(present).join(rows.select(*COMPANY_YEAR, OUTCOMES), on=COMPANY_YEAR)


def walk(warehouse, table, rows, models, years=(2021,)):
    """The table after a walk-forward."""
    for update in WalkForward(Ledger(warehouse, table), Workers(1), warehouse.home).run(
        years, filled.each_on(table, rows, rows.clear(), models)
    ):
        warehouse.write(update)
    return warehouse[table.name]


def auc_of(predictions):
    scored = predictions.filter(target="eps_up").drop_nulls("next_eps_up")
    return roc_auc_score(scored["next_eps_up"], scored["probability"])


def test_a_split_holds_only_outcomes_known_by_30_june(rows):
    late = rows.with_columns(
        outcome_known_at=pl.when(cik=rows["cik"][0]).then(date(2021, 7, 1)).otherwise("outcome_known_at")
    )
    past, present = split(late, 2021)
    assert past["outcome_known_at"].max() <= date(2021, 6, 30) and past["fiscal_year"].max() == 2019
    assert rows["cik"][0] not in past["cik"]
    assert not present.select(OUTCOMES).columns


def test_the_planted_signal_drives_the_forecasts(rows):
    predictions = forecast(DIRECTION["corecast"], rows)
    assert auc_of(predictions) > 0.75
    assert predictions.filter(target="eps_up")["drivers"].str.contains("inventory").mean() > 0.6


def test_the_annual_forecast_is_that_of_the_10k(rows, quarterly_home):
    own = quarterly_home["forecasts"].filter(
        model="corecast", horizon="this_year", fiscal_quarter=4, fiscal_year=2021, target="eps"
    )
    annual_rows = forecast(LEVELS["corecast"], rows).select("cik", "eps", "eps_q10")
    chances = forecast(DIRECTION["corecast"], rows).filter(target="eps_up").select("cik", "probability")
    assert own.height > 150
    assert_frame_equal(
        annual_rows.join(chances, on="cik"),
        own.select("cik", eps="estimate", eps_q10="lo80", probability="chance_up"),
        check_row_order=False,
    )


@pytest.mark.parametrize("name", TRAINED)
def test_with_shuffled_outcomes_no_model_beats_chance(rows, name):
    shuffled = rows.sort(COMPANY_YEAR).with_columns(
        pl.col("next_eps_up", "next_eps_up_vs_drift").shuffle(0).over("fiscal_year")
    )
    aucs = [auc_of(forecast(DIRECTION[name], shuffled, year)) for year in (2020, 2021)]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)  # its standard error is 0.03


def test_levels_beat_the_random_walk_and_their_quantiles_are_in_order(rows):
    forecasts = {name: forecast(model, rows) for name, model in LEVELS.items()}
    error = ((pl.col("net_income") - pl.col("next_net_income")).abs() / pl.col("total_assets")).mean()
    errors = {name: found.select(error).item() for name, found in forecasts.items()}
    assert min(errors, key=errors.get) == "corecast" and errors["residual_income"] < errors["random_walk"]
    quantiles = (
        forecasts["corecast"].select(f"eps{end}" for end in ("_q10", "_q25", "", "_q75", "_q90")).to_numpy()
    )
    assert (np.diff(quantiles) > 0).all()
    held = forecasts["corecast"].select(pl.col("next_eps").is_between("eps_q10", "eps_q90").mean()).item()
    assert held == pytest.approx(0.8, abs=0.08)


def test_a_regression_recovers_a_planted_line(rows):
    planted = 0.3 * pl.col("diluted_shares") + 0.8 * pl.col("core_earnings")
    found = forecast(LEVELS["earnings_persistence"], rows.with_columns(next_net_income=planted))
    assert found["net_income"].to_numpy() == pytest.approx(found["next_net_income"].to_numpy(), rel=1e-3)


@pytest.mark.parametrize("name", ["random_forest", "boosting"])
def test_the_rolling_protocol_tunes_on_the_last_year_and_trains_on_the_two_before(rows, name):
    full, seen = detailed_tags.LEARNERS["full"][name], []

    def spy(inputs, outcomes, count, **settings):
        seen.append(len(outcomes))
        return full.fit(inputs, outcomes, count, **settings)

    past = split(rows, 2022).past.with_columns(outcome=pl.col("next_eps_up").cast(pl.Float64))
    learned = detailed_tags.classify(detailed_tags.Learner(spy, full.grid[-2:], [10, 20]), True, past)
    assert seen == [past.filter(pl.col("fiscal_year").is_between(2018, 2019)).height] * 3
    assert learned.columns(past)["probability"].is_between(0, 1).all()


def test_tone_and_change_of_the_text(simulated):
    years = simulated.fundamentals.sort(COMPANY_YEAR).head(2)
    words = ["Sales improved and sales grew", "Sales declined and demand declined"]
    sections = years.select("cik", "accession", item=pl.lit("7"), text=pl.Series(words))
    found = text.text_features(sections, years).filter(fiscal_year=years["fiscal_year"][1])
    values = dict(found.select("feature", "value").rows())
    assert (values["discussion_negative"], values["discussion_positive_change"]) == (0.4, -0.2)
    assert values["discussion_similarity"] == pytest.approx(3 / 7)


def test_the_text_model_needs_enough_documents_and_then_uses_them(simulated, rows):
    telling = rows.with_columns(
        item=pl.lit("7"),
        text=pl.when("next_eps_up").then(pl.lit("strong sales")).otherwise(pl.lit("weak sales")),
    )

    def with_documents_of(count):
        sections = telling.filter(pl.col("cik").rank("dense") <= count).select(
            "cik", "accession", "item", "text"
        )
        return simulated.rows(words=text.text_features(sections, simulated.fundamentals))

    with pytest.raises(CannotTrain, match="too few companies"):
        forecast(DIRECTION["corecast_text"], with_documents_of(20))
    predictions = forecast(DIRECTION["corecast_text"], with_documents_of(100))
    assert auc_of(predictions) > 0.95 and predictions["cik"].n_unique() <= 100


def test_a_year_that_a_successor_shares_trains_the_text_model_once():
    rows = pl.DataFrame(
        [(1, "a", 5, True, None), (2, "a", 5, False, 9.0), (3, "a", 4, True, None), (1, "b", 6, True, None)],
        ["cik", "accession", "total_assets", "in_panel", "x_risks_length"],
        orient="row",
    ).with_columns(wanted=True, x_discussion_length=None)
    assert with_text.with_documents(rows)["in_panel"].to_list() == [False, True, True, True]


def test_the_text_model_does_not_see_its_future(simulated):
    day, random = date(2021, 2, 25), np.random.default_rng(0)
    filings = simulated.fundamentals.select("cik", "accession", "known_at").sort("accession")
    vocabulary = ["strong", "weak", "could", "sales", "improved", "losses"]
    sections = pl.concat(
        filings.with_columns(
            item=pl.lit(item),
            text=pl.Series(
                " ".join(random.choice(vocabulary, n)) for n in random.integers(5, 30, filings.height)
            ),
        )
        for item in text.ITEMS
    )

    def known_by_the_day(market, sections):
        words = text.text_features(sections.drop("known_at"), market.fundamentals)
        found = forecast(DIRECTION["corecast_text"], market.rows(words=words), 2020)
        return found.filter(pl.col("known_at") <= day).select(
            *COMPANY_YEAR, "target", "probability", "drivers"
        )

    early = known_by_the_day(simulated.until(day), sections.filter(pl.col("known_at") <= day))
    assert 20 < early["cik"].n_unique() < 180  # the cut falls inside the year
    assert early["drivers"].str.contains("risks_|discussion_").any()
    assert_frame_equal(early, known_by_the_day(simulated, sections), check_exact=True, check_row_order=False)


@pytest.mark.parametrize(
    ("table", "chances"),
    [
        ("ticker,analyst,date,period_end,eps\nsim1,a,2021-04-02,2021-12-31,-99\nsim1,a,2021-04-20,2021-12-31,99\n"
         "sim1,b,2021-04-05,2021-12-31,-99\nsim1,c,2021-05-02,2021-12-31,99\nsim1,d,2021-04-05,2022-12-31,99",
         {"eps_up": 0.5, "eps_up_vs_drift": 0.5}),
        ("TICKER,OFTIC,ANALYS,ANNDATS,FPI,FPEDATS,VALUE,ACTUAL\nX,SIM1,a,20200601,1,20201231,90,100\n"
         "X,SIM1,a,20210420,1,20211231,99,\nX,SIM1,b,20210420,6,20211231,101,",
         {"eps_up": 0.0}),
    ],
)  # fmt: skip
def test_analysts_count_once_in_their_month_and_on_their_own_basis(simulated, rows, tmp_path, table, chances):
    (tmp_path / "analysts.csv").write_text(table)
    estimates, problems = read_estimates(tmp_path / "analysts.csv", simulated.companies)
    none = EARNINGS_FORECASTS.conform(pl.DataFrame())
    bare, core = rows.drop(analysts.INPUTS), simulated.core
    found = forecast(
        DIRECTION["analysts"], analysts.with_consensus(bare, estimates, core, none, date.max), 2020
    )
    assert dict(found.select("target", "probability").rows()) == chances
    assert problems.height == ("FPI" in table)  # its quarterly row is left out
    assert set(found["known_at"]) == {date(2021, 4, 30)}
    assert analysts.covered(
        analysts.with_consensus(bare, estimates, core, none, date(2021, 4, 29))
    ).is_empty()


def test_adjusted_eps_is_never_compared_with_reported_eps(simulated, tmp_path):
    (tmp_path / "ibes.csv").write_text("OFTIC,ANNDATS,FPI,FPEDATS,VALUE\nSIM1,20210420,1,20211231,2")
    with pytest.raises(CorecastError, match="EPS is adjusted"):
        read_estimates(tmp_path / "ibes.csv", simulated.companies)


def load_plugin(folder, source):
    (folder / "mine.py").write_text(f"import polars as pl\n{source}")
    return plugin.load(folder / "mine.py")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("FEATURES = {'peek': pl.col('revenue').shift(-1).over('cik')}", "peek sees the future"),
        ("FEATURES = {'relative': pl.col('revenue') / pl.mean('revenue')}", "relative sees the future"),
        (
            "FEATURES = {'late': pl.when(pl.col('fiscal_year') > 2019).then(pl.max('revenue').over('cik'))}",
            "late sees",
        ),
        ("FEATURES = {'word': 'revenue'}", "word must be an expression"),
        ("from sklearn.linear_model import Ridge\nREGRESSORS = {'mine': Ridge}", "mine is a class"),
        ("FEATURES = {'typo': pl.col('revenu')}", "revenu"),
        ("FEATURES = {'accruals': pl.col('revenue')}", "exists already"),
        ("from sklearn.svm import SVC\nCLASSIFIERS = {'svm': SVC()}", "svm has no predict_proba"),
        ("features = {}", "defines none"),
        ("import absent", "failed to load at line 2: ModuleNotFoundError"),
    ],
)
def test_a_faulty_plugin_is_refused_by_name(simulated, tmp_path, source, message):
    with pytest.raises(CorecastError, match=message):
        load_plugin(tmp_path, source).feature_values(simulated.fundamentals)


def test_a_module_beside_the_plugin_reaches_the_workers_and_its_edits_count(rows, tmp_path):
    def loaded(chance, alpha=1):
        (tmp_path / "beside.py").write_text(
            "import numpy as np\nclass Fixed:\n    def fit(self, x, y): pass\n"
            f"    def predict_proba(self, x): return np.full((len(x), 2), {chance})"
        )
        source = (
            "import beside\nfrom sklearn.linear_model import Ridge\nCLASSIFIERS = {'own': beside.Fixed()}"
        )
        found = load_plugin(tmp_path, source + f"\nREGRESSORS = {{'ridge': Ridge({alpha})}}")
        return found, *(
            found.versioned(each).version for each in (found.classifiers["own"], found.regressors["ridge"])
        )

    (_, own, ridge), (edited, new_own, same_ridge) = loaded(0.5), loaded(0.25)
    assert own != new_own == loaded(0.25)[1]
    assert ridge == same_ridge != loaded(0.25, alpha=2)[2]
    model, warehouse = direction.models(ForecastSettings(), edited)["own"], HomeWarehouse(tmp_path).create()
    assert set(walk(warehouse, DIRECTION_PREDICTIONS, rows, {"own": model})["probability"]) == {0.25}


def test_a_deleted_plugin_says_how_to_go_on(tmp_path):
    with pytest.raises(CorecastError, match="delete the `plugin` line"):
        plugin.load(tmp_path / "gone.py")


def test_a_model_that_is_left_out_loses_its_rows_of_every_year(rows, tmp_path):
    warehouse = HomeWarehouse(tmp_path).create()

    def stored_after(names, years):
        found = walk(warehouse, EARNINGS_FORECASTS, rows, dict.fromkeys(names, LEVELS["random_walk"]), years)
        return set(found.select("model", "fiscal_year").rows())

    both = stored_after("ab", [2020, 2021])
    assert both == {("a", 2020), ("a", 2021), ("b", 2020), ("b", 2021)}
    assert stored_after("a", [2021]) == {("a", 2020), ("a", 2021)}
    assert set(warehouse["ledger"]["model"]) == {"a"}
    assert stored_after("ab", [2020, 2021]) == both


def test_a_new_filing_is_scored_by_the_saved_fit_and_a_damaged_one_is_made_again(rows, tmp_path):
    warehouse = HomeWarehouse(tmp_path).create()

    def train(past, log=tmp_path / "fits", train=LEVELS["hvz"].train):
        with log.open("a") as file:
            file.write("fit\n")
        return train(past)

    def run(rows):
        found = walk(warehouse, EARNINGS_FORECASTS, rows, {"hvz": replace(LEVELS["hvz"], train=train)})
        return found.height, (tmp_path / "fits").read_text().count("fit")

    early = rows.filter(pl.col("known_at") < date(2022, 1, 1))
    assert run(early)[1] == 1
    assert run(rows) == (rows.filter(fiscal_year=2021).height, 1)
    (saved,) = (tmp_path / "models").glob("*/*/*/*")
    saved.write_bytes(saved.read_bytes()[:100])
    assert run(early)[1] == 2
    assert run(rows.with_columns(pl.col("next_net_income") + 1))[1] == 3


@pytest.mark.parametrize("days", [0, 300])
def test_no_look_ahead_fails_when_the_split_leaks(rows, tmp_path, monkeypatch, days):
    """The planted split lets in later outcomes, and dates its forecasts as an honest one would."""

    def leaky(cutoff, *arguments):
        return split_at(cutoff, *arguments)._replace(past=split_at(cutoff + timedelta(days), *arguments).past)

    monkeypatch.setattr("corecast.forecasting.sample.split_at", leaky)
    warehouse = HomeWarehouse(tmp_path).create()
    made = walk(warehouse, EARNINGS_FORECASTS, rows, {"hvz": LEVELS["hvz"]})
    verdict = no_look_ahead(EARNINGS_FORECASTS).run(warehouse)
    assert (verdict.failed, verdict.checked) == (made.height * bool(days), made.height)


def test_no_look_ahead_fails_when_outcomes_are_dated_too_early(rows, tmp_path):
    warehouse = HomeWarehouse(tmp_path).create()
    walk(
        warehouse, EARNINGS_FORECASTS, rows.with_columns(outcome_known_at="known_at"), {"hvz": LEVELS["hvz"]}
    )
    assert not no_look_ahead(EARNINGS_FORECASTS).run(warehouse).passed
