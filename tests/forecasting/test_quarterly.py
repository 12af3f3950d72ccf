"""The forecasts that are made at every report, on a simulated market."""

from datetime import date

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from corecast.base.keys import FILING
from corecast.evaluation.forecasts import NEEDS, scores
from corecast.forecasting.quarterly import build, history, model
from corecast.forecasting.quarterly.inputs import prepare
from corecast.forecasting.quarterly.outcomes import outcomes
from corecast.forecasting.quarterly.shares import with_shares
from corecast.forecasting.tables import FORECAST_OUTCOMES, FORECASTS
from corecast.learning.checks import trained_before_filing
from corecast.learning.quantiles import QUANTILE_LEVELS

pytestmark = pytest.mark.xdist_group("models")
QUANTILES = list(QUANTILE_LEVELS)


@pytest.fixture(scope="module")
def own(quarterly_home):
    return quarterly_home["forecasts"].filter(model="corecast")


@pytest.fixture(scope="module")
def scored(simulated, own):
    return FORECAST_OUTCOMES.conform(outcomes(own, simulated.statements))


def at(own, **where):
    return own.filter(**where).sort(FILING)


def test_every_report_has_each_horizon_and_target_in_order(simulated, own):
    reports = simulated.statements.filter(pl.col("fiscal_year").is_in([2020, 2021]), span="quarter")
    assert own.height == 9 * reports.height > 9 * 1500
    assert (np.diff(own.select(QUANTILES).to_numpy()) >= 0).all()
    assert (own["target_period_end"] > own["period_end"]).all()


def test_the_chance_of_a_rise_agrees_with_the_estimate_and_the_range(own):
    chance, before = pl.col("chance_up"), pl.col("year_before")
    assert own["chance_up"].null_count() == 0
    for end, level in (("lo80", 0.9), ("estimate", 0.5), ("hi80", 0.1)):
        assert own.filter(((pl.col(end) - before) * (chance - level)) < 0).is_empty()


def test_eps_moves_with_net_income(own):
    income, eps = (at(own, horizon="next_12_months", target=each) for each in ("net_income", "eps"))
    low, high = (
        (income[end] - income["estimate"]) / (eps[end] - eps["estimate"]) for end in ("lo80", "hi95")
    )
    assert low.to_numpy() == pytest.approx(high.to_numpy(), rel=1e-3)


@pytest.mark.parametrize("target", ["revenue", "net_income", "eps"])
def test_the_year_is_what_is_reported_plus_the_rest(own, target):
    for quarter, rest in ((3, "next_quarter"), (4, "next_12_months")):
        year, ahead = (
            at(own, fiscal_quarter=quarter, target=target, horizon=each) for each in ("this_year", rest)
        )
        assert year.select(pl.col(QUANTILES) - pl.col("reported")).to_numpy() == pytest.approx(
            ahead.select(QUANTILES).to_numpy(), abs=1e-5
        )
        assert (year["reported"] == 0).all() == (quarter == 4)


def test_what_is_reported_is_the_sum_of_the_filed_quarters(simulated, own):
    filed = simulated.statements.filter(pl.col("fiscal_quarter") < 4, span="quarter", fiscal_year=2021)
    year = own.filter(fiscal_year=2021, fiscal_quarter=3, horizon="this_year", target="net_income")
    assert dict(year.select("cik", "reported").rows()) == dict(
        filed.group_by("cik").agg(pl.sum("net_income")).rows()
    )


def test_the_years_range_narrows_through_the_year(own):
    year = own.filter(horizon="this_year", target="net_income")
    widths = dict(year.group_by("fiscal_quarter").agg((pl.col("hi80") - pl.col("lo80")).mean()).rows())
    assert widths[4] > widths[1] > widths[2] > widths[3]


def test_outcomes_are_the_later_reports_figures_in_the_forecasts_shares(simulated, scored):
    years = simulated.fundamentals.select("cik", "net_income", outcome_accession="accession")
    found = scored.filter(horizon="this_year", target="net_income").join(
        years, on=["cik", "outcome_accession"]
    )
    assert found.height > 1500 and (found["actual"] == found["net_income"]).all()
    assert (scored["known_at"] > scored["forecast_known_at"]).all()

    split = simulated.statements.filter(span="quarter").sort("period_end")
    split = split.filter(pl.col("diluted_shares") > 1.5 * pl.col("diluted_shares").shift().over("cik"))
    across = scored.filter(horizon="next_quarter", target="eps").join(
        split.select("cik", "eps_diluted", outcome_accession="accession"), on=["cik", "outcome_accession"]
    )
    assert across.height and (across["actual"].abs() > 1.5 * across["eps_diluted"].abs()).all()


def test_the_scores_agree_with_scikit_learn_and_corecast_leads(simulated, quarterly_home, scored):
    table = scores([quarterly_home["forecasts"].select(NEEDS)], scored, simulated.companies)
    table = table.filter(segment="all", horizon="next_quarter", target="net_income").sort("gain")
    best, rows = table.row(-1, named=True), scored.filter(horizon="next_quarter", target="net_income")
    assert best["model"] == "corecast" and table.filter(model="seasonal_random_walk")["gain"].item() == 0
    assert best["auc"] == pytest.approx(
        roc_auc_score(rows["actual"] > rows["year_before"], rows["chance_up"]), abs=1e-5
    )
    assert rows.select(pl.col("actual").is_between("lo80", "hi80").mean()).item() == pytest.approx(
        0.8, abs=0.07
    )


def test_no_forecast_or_note_changes_when_later_filings_are_cut(simulated, quarterly_home, tmp_path):
    day = date(2021, 2, 25)  # among the 10-Ks
    early = simulated.until(day).forecasts(tmp_path, range(2020, 2022))
    assert 20 < early["forecasts"].filter(fiscal_year=2020, fiscal_quarter=4)["cik"].n_unique() < 180
    for name in ("forecasts", "forecast_notes"):
        assert_frame_equal(
            early[name], quarterly_home[name].filter(pl.col("known_at") <= day), check_exact=True
        )


def test_with_shuffled_outcomes_the_model_learns_nothing(simulated):
    """Each report takes another's miss of the anchor, so that only the anchor is left to know."""
    rows = simulated.reports()[0]
    miss = (pl.col("next_net_income_4") - pl.col("anchor_net_income_4")) / pl.col("swing_net_income")
    past, present = build.past_of(rows, 2021), rows.filter(fiscal_year=2021)

    def skill(past):
        median = model.train(date(2021, 6, 30), past).quantiles(present, "net_income")[:, 3, 4]
        moves = pl.lit(pl.Series(median)) - pl.col("anchor_net_income_4")
        return present.select(pl.corr(moves / pl.col("swing_net_income"), miss, method="spearman")).item()

    shuffled = past.with_columns(
        (
            anchor
            + pl.col("swing_net_income") * ((pl.col(name) - anchor) / pl.col("swing_net_income")).shuffle(0)
        ).alias(name)
        for name, anchor in ((f"next_net_income_{n}", pl.col(f"anchor_net_income_{n}")) for n in (1, 2, 3, 4))
    )
    assert skill(past) > 0.25 and abs(skill(shuffled)) < 0.12


def test_a_company_outside_the_panel_trains_nothing(simulated):
    outsiders = simulated.companies.with_columns(panel_from=pl.when(pl.col("cik") % 10 > 0).then(1993))
    without, beside = (
        build.past_of(simulated.reports(companies)[0], 2021)
        for companies in (outsiders.drop_nulls(), outsiders.with_columns(named=True))
    )
    assert without["cik"].n_unique() == 180 and without.equals(beside)


def test_a_new_report_is_scored_with_no_refit(simulated, quarterly_home, tmp_path, monkeypatch):
    rows = simulated.reports()[0]
    simulated.forecasts(tmp_path, range(2020, 2021), rows.filter(pl.col("known_at") < date(2020, 12, 1)))
    monkeypatch.setattr(build, "_train", None)
    later = simulated.forecasts(tmp_path, range(2020, 2021), rows.filter(pl.col("fiscal_year") <= 2020))
    assert_frame_equal(later["forecasts"], quarterly_home["forecasts"].filter(fiscal_year=2020))


def test_the_check_fails_when_the_split_leaks(simulated, tmp_path, monkeypatch, quarterly_home):
    check, honest = trained_before_filing(FORECASTS), build.past_of
    monkeypatch.setattr(build, "past_of", lambda rows, year: honest(rows, year + 1))
    leaky = simulated.forecasts(
        tmp_path, range(2020, 2021), simulated.reports()[0].filter(pl.col("cik") % 3 == 0)
    )
    assert check.run(quarterly_home).passed and not check.run(leaky).passed


def test_the_notes_quote_the_companys_own_figures(simulated, quarterly_home):
    notes = quarterly_home["forecast_notes"].filter(fiscal_year=2021)
    assert notes.filter(kind="training").height == notes.n_unique(FILING) > 700
    quoted = notes.filter(pl.col("sentence").str.starts_with("Inventory grew")).join(
        simulated.fundamentals.sort("fiscal_year").select(
            *FILING, grown=pl.col("inventory").pct_change().over("cik")
        ),
        on=FILING,
    )
    said = quoted["sentence"].str.extract(r"grew ([\d.]+)%").cast(pl.Float64)
    assert quoted.height > 20 and said.to_numpy() == pytest.approx(100 * quoted["grown"].to_numpy(), abs=0.06)
    assert not notes["sentence"].str.contains("_|null|NaN").any()


def test_no_note_quotes_a_gross_margin_that_rests_on_estimated_costs(simulated):
    own = simulated.statements.filter(cik=simulated.statements["cik"][0]).with_columns(
        gross_profit=pl.col("revenue") / 2, gross_profit_concept=pl.lit("us-gaap:GrossProfit")
    )
    estimated = own.with_columns(
        gross_profit_concept=pl.lit("revenue - cost_of_revenue"),
        cost_of_revenue_concept=pl.lit("us-gaap:CostsAndExpenses - depreciation"),
    )
    stated, hidden = (
        prepare(rows, simulated.core_by_period, simulated.companies)[0] for rows in (own, estimated)
    )
    quoted = ["note_gross_margin", "note_gross_margin_before"]
    assert all(stated[name].count() and not hidden[name].count() for name in quoted)
    assert stated.drop(quoted).equals(hidden.drop(quoted))


def test_a_report_that_cannot_be_forecast_says_why(simulated, tmp_path):
    rows = simulated.reports()[0].filter(pl.col("cik") == pl.min("cik"))
    home = simulated.forecasts(tmp_path, range(2021, 2022), rows)
    assert "corecast" not in home["forecasts"]["model"]
    assert home["problems"].select(cs.by_name("code")).unique().item() == "too_little_history"


def test_a_former_shells_losses_are_not_scaled_up_with_its_assets(simulated):
    statements = simulated.statements.select(history.NEEDS).filter(pl.col("cik") == pl.min("cik"))
    shell = statements.with_columns(
        total_assets=pl.when(pl.col("fiscal_year") < 2020).then(100.0).otherwise("total_assets")
    )
    rows = prepare(shell, simulated.core_by_period, simulated.companies)[0].filter(fiscal_year=2021)
    assert (rows["swing_net_income"] < rows["assets"]).all() and rows.height == 4


def reports_with_shares(simulated, **changes):
    lines = simulated.statements.select(history.NEEDS).filter(pl.col("cik") == pl.min("cik"))
    return with_shares(history.reports(lines.with_columns(**changes)))


def test_two_splits_within_a_year_are_both_found(simulated):
    days = date(2020, 6, 1), date(2020, 12, 1)
    factor = 2.0 ** pl.sum_horizontal(pl.col("period_end") > day for day in days)
    rows = reports_with_shares(
        simulated,
        **{name: pl.col(name) * factor for name in ("diluted_shares", "diluted_shares_prior")},
        **{name: pl.col(name) / factor for name in ("eps_diluted", "eps_diluted_prior")},
    )
    plain = reports_with_shares(simulated)
    assert [ratio for ratio in (rows["split"] / plain["split"]).round(2).drop_nulls() if ratio != 1] == [2, 2]


@pytest.mark.parametrize("slip", [1e-3, 1e3])
def test_a_count_in_the_wrong_unit_is_no_count_and_no_split(simulated, slip):
    is_slipped = pl.col("fiscal_year") == 2020
    rows = reports_with_shares(
        simulated, diluted_shares=pl.col("diluted_shares") * pl.when(is_slipped).then(slip).otherwise(1)
    )
    assert rows.filter(is_slipped)["shares"].count() == 0 < rows["shares"].count()
    assert rows["split"].is_between(0.1, 10).all()
