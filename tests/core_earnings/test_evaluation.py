from datetime import date

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf

from corecast.base.errors import CorecastError
from corecast.core_earnings.tables import CORE_READINGS
from corecast.evaluation.core_earnings import evaluate
from corecast.evaluation.labels import read_labels, score
from corecast.learning.regression import clustered_mean, regress


@pytest.fixture(scope="module")
def panel():
    """Core earnings persist, and net income adds noise. One year is missing, and company 0 is a bank."""
    random, rows = np.random.default_rng(1), []
    for cik in range(40):
        core = random.normal()
        for year in range(2010, 2020):
            core = 0.8 * core + random.normal(0, 0.3)
            rows.append((cik, year, date(year, 12, 31), core, core + random.normal()))
    frame = pl.DataFrame(rows, ["cik", "fiscal_year", "period_end", "core", "net_income"], orient="row")
    return frame.filter((pl.col("cik") != 1) | (pl.col("fiscal_year") != 2014)).with_columns(
        pl.col("fiscal_year").cast(pl.Int32),
        source=pl.lit("companyfacts"),
        form=pl.lit("10-K"),
        known_at=pl.col("period_end").dt.offset_by("2mo"),
        total_assets=4.0,
        diluted_shares=1.0,
        operating_income=pl.when(pl.col("cik") > 0).then(pl.col("core") + 1),
    )


def results_of(panel, core=None, readings=None, fundamentals=None):
    companies = pl.DataFrame({"cik": range(40), "sic": [6020] + [3559] * 39, "panel_from": 2010})
    xbrl = as_method(panel if fundamentals is None else fundamentals, "xbrl")
    return evaluate(
        (panel if fundamentals is None else fundamentals)
        .drop("core")
        .with_columns(from_document=pl.lit(None, pl.String)),
        companies,
        xbrl if core is None else pl.concat([xbrl, core]),
        CORE_READINGS.conform(pl.DataFrame()) if readings is None else readings,
    )


def as_method(rows, method):
    return rows.select(
        "cik", "fiscal_year", "period_end", "net_income", method=pl.lit(method), core_earnings="core"
    )


def clustered(formula, frame):
    data = frame.drop_nulls().to_pandas()
    return smf.ols(formula, data).fit(cov_type="cluster", cov_kwds={"groups": data["cik"]})


def test_regressions_agree_with_statsmodels(panel):
    rows = panel.drop_nulls().with_columns(other=pl.col("core") ** 2)
    for effects, formula in ((None, ""), (rows["fiscal_year"], " + C(fiscal_year)")):
        ours = regress(rows["net_income"], rows.select("core", "other"), rows["cik"], effects)
        theirs = clustered("net_income ~ core + other" + formula, rows)
        assert ours.coefficients == pytest.approx(theirs.params[["core", "other"]].to_numpy())
        assert ours.standard_errors == pytest.approx(theirs.bse[["core", "other"]].to_numpy())
        assert ours.adjusted_r2 == pytest.approx(theirs.rsquared_adj)
    mean = clustered("core ~ 1", rows)
    assert clustered_mean(rows["core"], rows["cik"]) == pytest.approx((*mean.params, *mean.bse))
    assert regress([1, 2, 3], [0.1, 0.1, 0.1], [1, 2, 3]) is None and regress([], [], []) is None


def test_a_year_from_a_document_is_no_outcome_of_the_panel(panel):
    is_new = (pl.col("cik") == 2) & (pl.col("fiscal_year") == 2019)
    named = panel.with_columns(source=pl.when(is_new).then(pl.lit("document")).otherwise("source"))
    assert results_of(named).equals(results_of(panel.filter(~is_new)))


def test_the_papers_tests_agree_with_a_direct_calculation(panel):
    table = results_of(panel).filter(
        pl.col("fiscal_year").is_null(), sample="xbrl", sector="all", method="xbrl"
    )
    found = {
        (scale, test): rest
        for scale, test, *rest in table.select("scale", "test", "n", "estimate", "standard_error").rows()
    }

    def joined(years, **columns):
        other = panel.select("cik", pl.col("fiscal_year") - years, **columns)
        return panel.drop("operating_income").join(other, on=["cik", "fiscal_year"])

    ahead, gap = joined(1, future="net_income"), pl.col("core") - pl.col("net_income")
    error = (ahead["core"] - ahead["future"]).abs()
    assert found["per_share", "mae"][:2] == pytest.approx([ahead.height, error.mean()])
    assert found["assets", "mae"][1] == pytest.approx((error / 4).clip(0, 1).mean())
    fit = clustered("future ~ core + C(fiscal_year)", ahead)
    assert found["per_share", "slope_1"][1:] == pytest.approx([fit.params["core"], fit.bse["core"]])
    assert found["per_share", "r2_1"][1] == pytest.approx(fit.rsquared_adj)
    fit = clustered("gap ~ before", joined(-1, before=gap).with_columns(gap=gap))
    assert found["per_share", "adjustment_persistence"][1] == pytest.approx(fit.params["before"])
    assert found["per_share", "share_up"][1] == pytest.approx((panel["core"] > panel["net_income"]).mean())
    assert found["per_share", "persistence"][1] == pytest.approx(0.8, abs=0.06)
    assert found["per_share", "mae_gain"][1] > 3 * found["per_share", "mae_gain"][2]


def test_rivals_share_their_rows_and_banks_stand_apart(panel):
    table = results_of(panel, as_method(panel.filter(pl.col("cik") < 5), "lazy"))
    errors = table.filter(pl.col("fiscal_year").is_null(), test="mae", scale="assets")
    sizes = dict(
        errors.group_by(pl.format("{} {}", "sample", "sector")).agg(pl.col("companies").unique()).rows()
    )
    assert sizes["xbrl all"] == [40] and sizes["xbrl financial"] == [1] and sizes["xbrl industrial"] == [39]
    assert sizes["xbrl+operating_income all"] == [39] and sizes["lazy+xbrl+operating_income all"] == [4]


def test_filings_without_xbrl_are_tested_and_masking_exposes_a_leak(panel):
    leak = 0.5 * (pl.col("net_income").shift(-1).over("cik") - pl.col("net_income")).fill_null(0)
    old = panel.filter(pl.col("cik") > 19)
    core = pl.concat(
        [as_method(old.with_columns(core=pl.col("core") + leak), "lazy"), as_method(old, "lazy_masked")]
    )
    table = results_of(panel, core, core.with_columns(diluted_shares=1.0), panel.filter(pl.col("cik") < 20))
    assert table.filter(test="look_ahead", sector="all")["estimate"].to_list() == pytest.approx([0.5])


def test_labels_score_each_method_on_the_filings_that_it_assessed(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text(
        "Filing;Amount\n1-2021-01-31;100\n1-2021-01-31;100\n1-2021-01-31;(50)\n2-2020-12-31;\n3-2020-12-31;9\n"
    )
    core = pl.DataFrame({"cik": [1, 2], "fiscal_year": 2020, "method": "grounded", "net_income": 1000.0})
    items = core[[0, 0, 1]].with_columns(amount=pl.Series([101.0, 50.0, 7.0]), category=pl.lit("other"))
    scores, problems = score(read_labels(path), core, items)
    assert scores.select("filings", "labelled", "found", "matched", "dollar_recall", "sum_error").row(0) == (
        pytest.approx((2, 3, 3, 1, 0.4, 0.004))
    )
    assert problems["cik"].to_list() == [3]
    path.write_text("ticker,amount\nA,1\n")
    with pytest.raises(CorecastError, match="needs the columns"):
        read_labels(path)
