from datetime import date, timedelta
from statistics import NormalDist

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from corecast import CorecastError
from corecast.evaluation import man_machine, pooling
from corecast.forecasting.direction import analysts
from corecast.forecasting.sample import split
from corecast.learning.fits import forecast
from corecast.learning.quantiles import NORMAL_SCORES, QUANTILE_LEVELS
from corecast.market import estimates
from corecast.market.analysts import read_estimates
from corecast.market.tables import MARKET_SERIES, PRICES
from corecast.pooling.model import blend
from corecast.pooling.panel import leader, members, returns
from corecast.pooling.panel import methods as panel
from corecast.pooling.settings import PoolSettings
from corecast.pooling.tables import POOLED_FORECASTS
from corecast.returns.tables import RETURN_PREDICTIONS
from corecast.xbrl.tables import XBRL_FEATURES

YEAR, COUNT = ["cik", "fiscal_year"], 150
COMPANIES = pl.DataFrame({"cik": range(COUNT), "ticker": [f"T{n}" for n in range(COUNT)]})
PRICES, SERIES = (table.conform(pl.DataFrame()) for table in (PRICES, MARKET_SERIES))
NO_RETURNS = returns.realised(PRICES)
NO_MODELS = returns.expected(RETURN_PREDICTIONS.conform(pl.DataFrame()), SERIES)
NOBODY = read_estimates(None, COMPANIES)[0]
year, cik = pl.col("fiscal_year"), pl.col("cik")


def invent():
    """Companies with 10 shares. `corecast` sees most of next year's change, and `wild` sees only noise."""
    random, size = np.random.default_rng(0), COUNT * 8
    seen, unseen, noise = (pl.Series(random.normal(0, sd, size)) for sd in (4, 2, 20))
    years = COMPANIES.join(pl.DataFrame({"fiscal_year": range(2012, 2020)}), how="cross").with_columns(
        net_income=pl.Series(random.normal(30, 2, size)),
        known_at=pl.date(year + 1, 2, 1) + pl.duration(days=cik % 25),
        period_end=pl.date(year, 12, 31),
        target_period_end=pl.date(year + 1, 12, 31),
        outcome_known_at=pl.date(year + 2, 2, 26),
        outcome_year=year + 1,
        accession=year.cast(pl.String),
        total_assets=400.0,
        diluted_shares=10.0,
        net_income_prior=30.0,
        rebase=1.0,
        sic=2000,
        in_panel=cik > 0,
        wanted=True,
        next_eps_up=True,
        next_eps_up_vs_drift=True,
    )
    income = pl.col("net_income")
    years = years.with_columns(next_net_income=income + seen + unseen, eps_diluted=income / 10)
    models = {"corecast": income + seen, "core_earnings": income, "wild": income + noise}
    forecasts = pl.concat(
        years.select(*YEAR, model=pl.lit(m), net_income=value) for m, value in models.items()
    )
    core = years.select(*YEAR, "known_at", method=pl.lit("xbrl"), core_earnings=income, core_eps=income / 10)
    return (
        years.with_columns(next_eps=pl.col("next_net_income") / 10),
        forecasts.with_columns(eps=income / 10, net_income_q10=income - 3, net_income_q90=income + 3),
        core,
    )


YEARS, FORECASTS, CORE = invent()


def stated(forecasts):
    """The `corecast` model's rows of `forecasts`, with the spread of what it does not see."""
    own = forecasts.filter(model="corecast").with_columns(accession=year.cast(pl.String))
    ends = {name: NormalDist(0, 2).inv_cdf(level) for name, level in QUANTILE_LEVELS.items()}
    return pl.concat(
        own.select("cik", "accession", target=pl.lit(target)).hstack(
            own.select((pl.col(target) + end / unit).round(digits).alias(name) for name, end in ends.items())
        )
        for target, unit, digits in (("net_income", 1, 0), ("eps", 10, 6))
    )


def gathered(
    years=YEARS, core=CORE, estimated=NOBODY, models=NO_MODELS, realised=NO_RETURNS, forecasts=FORECASTS
):
    features = XBRL_FEATURES.conform(pl.DataFrame()).cast({"fiscal_year": pl.Int64})
    models = models.cast({"fiscal_year": pl.Int64})
    return members.with_members(
        leader.with_leader(years, stated(forecasts)),
        forecasts,
        core,
        features,
        estimated,
        PRICES,
        models,
        realised,
        date.max,
    )


def pooled(method="corecast", year=2018, **inputs):
    model = panel.methods(PoolSettings())[method].on(gathered(**inputs)[0])
    past, present = model.split(year)
    found = model.train(past).predict(present).with_columns(method=pl.lit(method), accession=None)
    found = found.with_columns(from_document=None)
    return POOLED_FORECASTS.conform(found).sort("cik", "target")


def seers(days=-5, noise=0.05, sees=1, **changes):
    """An analyst who knows next year's EPS almost exactly, this many days after the 10-K."""
    noise = np.random.default_rng(1).normal(0, noise, YEARS.height)
    rows = YEARS.select(
        "cik",
        analyst=pl.lit("seer"),
        date=pl.col("known_at") + timedelta(days),
        period_end="target_period_end",
        eps=pl.col("next_eps" if sees else "eps_diluted") + noise,
    )
    return pl.concat([NOBODY, rows], how="diagonal").with_columns(**changes)


def errors(rows):
    return pooling.scores(pooling.scored(YEARS.cast({"fiscal_year": pl.Int32}), rows, NO_RETURNS))


def test_the_pool_follows_the_better_model_and_its_intervals_hold():
    rows = pl.concat(pooled(method, year) for method in ("corecast", "mean") for year in (2017, 2018, 2019))
    ours = errors(rows)[1].filter(target="eps", method="corecast").row(0, named=True)
    assert ours["n"] == 3 * (COUNT - 1) and ours["gain"] > 0.5
    assert [ours["coverage80"], ours["coverage95"]] == pytest.approx([0.8, 0.95], abs=0.05)


def assert_is_the_models_own(rows):
    own = stated(FORECASTS.filter(fiscal_year=rows["fiscal_year"][0]))
    columns = ["cik", "target", *QUANTILE_LEVELS]
    assert rows.select(columns).rows() == own.select(columns).sort("cik", "target").rows()


@pytest.mark.parametrize("year", [2012, 2015, 2019])
def test_others_who_add_nothing_leave_the_models_own_distribution(year):
    assert_is_the_models_own(pooled(year=year, estimated=seers(noise=0.5, sees=0)))


def test_a_model_alone_or_with_analysts_who_have_no_record_is_its_own_pool():
    assert_is_the_models_own(pooled(forecasts=FORECASTS.filter(model="corecast")))
    assert_is_the_models_own(pooled(estimated=seers().filter(pl.col("date") > date(2019, 1, 1))))


def test_without_the_leader_the_others_are_pooled():
    rows = pooled(forecasts=FORECASTS.filter(pl.col("model") != "corecast"))
    assert errors(rows)[1].is_empty() and errors(rows)[0]["coverage80"].is_between(0.7, 0.9).all()


def test_analysts_as_good_as_the_model_narrow_the_ranges_where_they_speak():
    """Two independent errors of one size leave 71% of it."""
    some = seers(noise=0.2).filter(cik % 3 > 0)
    rows = pl.concat(pooled(year=year, estimated=some) for year in (2017, 2018, 2019))
    alone = pl.concat(pooled(year=year) for year in (2017, 2018, 2019))
    assert_frame_equal(rows.filter(cik % 3 == 0), alone.filter(cik % 3 == 0))
    ours, own = (errors(each.filter(cik % 3 > 0, target="eps"))[0].mean() for each in (rows, alone))
    for score in ("mae", "crps", "width80"):
        assert 0.65 < (ours[score] / own[score]).item() < 0.85
    assert ours["coverage80"].item() == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("stated_spread", [0.5, 1, 2])
def test_the_leaders_ranges_take_the_width_that_its_record_shows(stated_spread):
    outcomes, others = np.random.default_rng(6).normal(0, 1, (2, 2000))
    own = np.tile(stated_spread * NORMAL_SCORES, (2000, 1))
    learnt = blend.learn(own, others, outcomes, np.full(2000, 100.0), np.arange(2000) % 5)
    assert learnt.share == 0 and (learnt.widening == 0) == (stated_spread == 1)
    assert stated_spread * (1 + learnt.widening) == pytest.approx(1, abs=0.15)


def test_rows_known_by_a_day_are_the_same_without_what_came_later():
    day = date(2019, 2, 12)
    then = YEARS.filter(pl.col("known_at") <= day).with_columns(
        pl.when(pl.col("outcome_known_at") <= day).then(pl.col("^(next|outcome)_.*$"))
    )
    cut = pooled(years=then, estimated=seers().filter(pl.col("date") <= day))
    assert 50 < cut.height < 2 * COUNT
    assert_frame_equal(cut, pooled(estimated=seers()).filter(pl.col("known_at") <= day), check_exact=True)


def test_naming_or_reading_a_company_moves_nobody_else():
    read = CORE.filter(cik=7).with_columns(pl.col("core_earnings", "core_eps") * 2, method=pl.lit("grounded"))
    plain, named = pooled(years=YEARS.filter(cik > 0)), pooled(core=pl.concat([CORE, read]))
    assert_frame_equal(plain.filter(cik != 7), named.filter(cik != 7, cik > 0), check_exact=True)
    assert named.filter(cik=0)["lo80"].count() == 2
    read, unread = (pooled("mean", core=core).filter(cik=7) for core in (pl.concat([CORE, read]), CORE))
    assert read["estimate"][0] > unread["estimate"][0]


def test_an_unchecked_reading_moves_no_forecast():
    lazy = CORE.with_columns(pl.col("core_earnings", "core_eps") * 2, method=pl.lit("lazy"))
    assert_frame_equal(pooled(core=pl.concat([CORE, lazy])), pooled(), check_exact=True)


def test_forecasts_that_dwarf_a_company_are_left_out_with_a_reason():
    absurd = [
        FORECASTS.filter(cik=7, model="wild").with_columns(model=pl.lit(f"x{n}"), net_income=n * 1e6)
        for n in (1, 2, 3, 4)
    ]
    forecasts = pl.concat([FORECASTS, *absurd])
    features = XBRL_FEATURES.conform(pl.DataFrame())
    found, problems = members.with_members(
        YEARS, forecasts, CORE, features, NOBODY, PRICES, NO_MODELS, NO_RETURNS, date.max
    )
    assert set(found["members"].explode().struct["forecaster"]) == set(FORECASTS["model"])
    assert problems["cik"].to_list() == [7] * 32 and "10 times the company's size" in problems["reason"][0]


def test_analysts_count_from_the_day_that_they_speak():
    def error(rows):
        return errors(rows)[0].filter(target="eps")["mae"].item()

    without = pooled()
    assert error(pooled(estimated=seers())) < 0.6 * error(without)
    assert_frame_equal(pooled(estimated=seers(30)), without, check_exact=True)
    updated = pooled("corecast_updated", estimated=seers(30))
    assert error(updated) < 0.6 * error(without) and set(updated["known_at"]) == {date(2019, 4, 30)}


def test_returns_are_pooled_from_what_was_known_and_learn_only_from_those_that_ended():
    signal, luck = (pl.Series(np.random.default_rng(n).normal(0, 0.1, YEARS.height)) for n in (3, 4))
    known = YEARS.select(*YEAR, known_at=pl.date(year + 1, 1, 31), model=pl.lit("m"), expected_return=signal)
    models = pl.concat([known, known.with_columns(known_at=pl.date(year + 1, 2, 28), expected_return=9.0)])
    ends = pl.when(cik < 50).then(pl.date(year + 2, 7, 31)).otherwise(pl.date(year + 2, 2, 26))
    realised = YEARS.select(
        "cik", month=pl.date(year + 1, 3, 31), outcome=signal + luck, outcome_known_at=ends
    )
    whole, then = (
        pooled(models=models, realised=each).filter(target="return_12m")
        for each in (realised, realised.filter(pl.col("outcome_known_at") <= date(2018, 6, 30)))
    )
    assert_frame_equal(whole, then, check_exact=True)
    assert (whole["estimate"] - known.filter(fiscal_year=2018)["expected_return"]).abs().max() < 0.03
    assert (whole["hi80"] - whole["lo80"]).median() == pytest.approx(0.256, rel=0.2)


@pytest.mark.parametrize("method", ["corecast", "mean"])
def test_no_range_of_a_return_goes_below_the_loss_of_everything(method):
    luck = pl.Series(np.random.default_rng(5).lognormal(0, 1, YEARS.height) - 1)
    models = YEARS.select(
        *YEAR, known_at=pl.date(year + 1, 1, 31), model=pl.lit("m"), expected_return=cik / -200
    )
    realised = YEARS.select("cik", "outcome_known_at", month=pl.date(year + 1, 3, 31), outcome=luck)
    assert pooled(method, models=models, realised=realised).filter(target="return_12m")["lo99"].min() == -1


def test_eps_in_other_shares_is_left_out_unless_its_own_actual_converts_it():
    def offered(estimated):
        rows, problems = gathered(estimated=estimated)
        found = rows.filter(cik=3, fiscal_year=2018)["members"][0].struct.unnest()
        return found.filter(kind="analyst")["forecast"].to_list(), " ".join(problems["reason"].unique())

    forecasts, reasons = offered(seers(eps=pl.col("eps") / 4))
    assert not forecasts and "other shares" in reasons
    forecasts, reasons = offered(seers(eps=0.55, actual=0.5))
    assert forecasts == pytest.approx([1.1 * CORE.filter(cik=3, fiscal_year=2018)["core_eps"].item()])
    assert "its own basis" in reasons


def test_price_targets_in_either_spelling(tmp_path):
    closes = pl.DataFrame(
        {"cik": [1, 1], "month": [date(2020, 1, 31), date(2020, 2, 29)], "close": [50.0, 99.0]}
    )
    for text in (
        "ticker,date,analyst_id,target,price\nT1,2020-02-10,a,60,50\nT1,2020-02-11,b,600,50",
        "OFTIC,ANNDATS,AMASKCD,HORIZON,VALUE\nT1,20200210,a,12,60\nT1,20200210,c,6,70\nT1,20200211,b,12,600",
    ):
        (tmp_path / "targets.csv").write_text(text)
        rows, problems = estimates.targets(read_estimates(tmp_path / "targets.csv", COMPANIES)[0], closes)
        assert (
            rows["forecast"].to_list() == pytest.approx([0.2]) and "other shares" in problems["reason"].item()
        )


def test_a_file_of_two_bases_is_refused(tmp_path):
    text = (
        "ticker,date,period_end,eps,basis\nT1,2020-02-10,2020-12-31,1,GAAP\nT1,2020-02-10,2020-12-31,2,street"
    )
    (tmp_path / "eps.csv").write_text(text)
    with pytest.raises(CorecastError, match="mixes the bases"):
        read_estimates(tmp_path / "eps.csv", COMPANIES)


def test_man_and_machine_together_beat_each_and_see_no_future():
    random = np.random.default_rng(2)
    man, machine, luck = (pl.Series(random.normal(0, sd, YEARS.height)) for sd in (0.15, 0.15, 0.03))
    day = pl.date(year + 1, 9, 10)
    targets = YEARS.select(
        "cik",
        date=day,
        analyst=pl.lit("a"),
        forecast=0.1 + man,
        price=1.0,
        price_12m=1 + man + machine + luck,
    )
    expected = YEARS.select(
        "cik",
        fiscal_year=year + 1,
        known_at=pl.date(year + 1, 8, 31),
        model=pl.lit("corecast"),
        expected_return=machine,
    )
    later = expected.with_columns(known_at=pl.date(year, 9, 30), expected_return=man + machine + luck)

    def play(today):
        known = targets.filter(pl.col("date") <= today)
        return man_machine.contest(
            known, pl.concat([expected, later]), NO_RETURNS, YEARS.with_columns(goodwill=0.0), today
        )[0]

    played = play(date.max)
    beats = (
        man_machine.scores(played)
        .filter(segment="all")
        .rows_by_key(["forecaster", "rival"], named=True, unique=True)
    )
    assert 0.52 < beats["model", "analyst"]["beat_ratio"] < 0.65
    for joint in ("pool", "hybrid"):
        assert beats[joint, "model"]["mae"] < 0.9 * beats[joint, "model"]["rival_mae"]
        assert beats[joint, "analyst"]["beat_ratio"] > 0.6
    then = play(date(2017, 12, 31)).select(man_machine.RIVALS)
    assert_frame_equal(then, played.head(then.height).select(man_machine.RIVALS), check_exact=True)


@pytest.mark.parametrize(("factor", "left_out"), [(1, False), (0.25, True)])
def test_the_benchmark_of_direction_and_the_pool_leave_out_eps_in_other_shares(factor, left_out):
    estimated = seers(date=pl.date(pl.col("date").dt.year(), 4, 15), eps=pl.col("eps") * factor)
    rows = analysts.with_consensus(YEARS.with_columns(eps_drift=0.0), estimated, CORE, FORECASTS, date.max)
    made = forecast(analysts.consensus, split(analysts.covered(rows), 2018))
    doubted = set(made.problems.filter(code="other_share_basis")["cik"])
    assert made.rows.height == 2 * (COUNT - len(doubted))
    assert len(doubted) / COUNT == pytest.approx(int(left_out), abs=0.2 * left_out)
    problems = gathered(estimated=estimated)[1].filter(code="other_share_basis", fiscal_year=2018)
    assert set(problems["cik"]) == doubted
