from datetime import date

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf

from corecast.base.errors import CorecastError
from corecast.core_earnings.tables import CORE_READINGS
from corecast.evaluation.core_earnings import evaluate
from corecast.evaluation.core_samples import samples
from corecast.evaluation.labels import read_labels, score
from corecast.learning.regression import clustered_mean, regress
from corecast.market.tables import PRICES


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


def tables_of(panel, core=None, readings=None, fundamentals=None, prices=None):
    no_document = pl.lit(None, pl.String).alias("from_document")
    sic = [6020] + [3559] * 19 + [2834, 2890] * 10
    xbrl = as_method(panel if fundamentals is None else fundamentals, "xbrl")
    found = samples(
        (panel if fundamentals is None else fundamentals).drop("core").with_columns(no_document),
        pl.DataFrame({"cik": range(40), "sic": sic, "panel_from": 2010}),
        xbrl if core is None else pl.concat([xbrl, core]),
        CORE_READINGS.conform(pl.DataFrame()) if readings is None else readings,
        PRICES.conform(pl.DataFrame()) if prices is None else prices.with_columns(no_document),
    )
    return evaluate(found)


def results_of(*inputs, **more):
    return tables_of(*inputs, **more)[0]


def as_method(rows, method):
    return rows.select(
        "cik",
        "fiscal_year",
        "period_end",
        "known_at",
        "net_income",
        method=pl.lit(method),
        core_earnings="core",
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


@pytest.fixture(scope="module")
def priced(panel):
    """Company 3 splits in 2015. Values follow core earnings only in March, once the 10-K is public."""
    random = np.random.default_rng(2)
    years = panel.with_columns(
        known_at=pl.date(pl.col("fiscal_year") + 1, 3, 10),
        diluted_shares=pl.when(pl.col("cik") == 3, pl.col("fiscal_year") >= 2015).then(8.0).otherwise(2.0),
        value=15 * pl.col("core").abs() + random.uniform(1, 3, panel.height),
    )
    march = years.select("cik", month=pl.col("known_at").dt.month_end(), market_value="value")
    february = years.select(
        "cik", month=pl.col("known_at").dt.month_start().dt.offset_by("-1d"), market_value=1.0
    )
    return years, *tables_of(years, prices=pl.concat([march, february]).filter(pl.col("cik") != 5))


@pytest.mark.parametrize("horizon", [0, 1, 2])
def test_price_regressions_agree_with_statsmodels(priced, horizon):
    years, table, _ = priced
    later = years.select("cik", pl.col("fiscal_year") - horizon, price="value")
    rows = (
        years.filter(pl.col("core") > 0, pl.col("net_income") > 0, ~pl.col("cik").is_in([0, 5]))
        .join(later, on=["cik", "fiscal_year"])
        .with_columns(
            pl.col("price", "core", "net_income") / pl.col("diluted_shares"),
            cell=pl.format("{} {}", "fiscal_year", pl.col("cik") < 20),
        )
        .filter(pl.len().over("cell") > 1)
    )
    found = table.filter(sample="xbrl", sector="all", test=f"price_r2_{horizon}")
    for method, column in {"xbrl": "core", "net_income": "net_income"}.items():
        fit = smf.ols(f"price ~ 0 + C(cell):{column}", rows.to_pandas()).fit()
        ours = found.filter(method=method).select("scale", "n", "estimate").rows()
        assert ours == [("per_share", fit.nobs, pytest.approx(fit.rsquared_adj))]


def test_attrition_ends_at_the_rows_of_each_test(panel, priced):
    _, table, counts = priced
    ends = counts.group_by("sample", "scale", "test").agg(
        pl.last("remaining", "companies"), start=pl.sum("dropped") + pl.last("remaining")
    )
    both = ends.join(table.filter(sector="all", method="xbrl"), on=["sample", "scale", "test"])
    both = both.filter(pl.col("fiscal_year").is_null())
    assert both.height == ends.height == 18 and set(ends["start"]) == {panel.height}
    assert both.select("remaining", "companies").rows() == both.select("n", "companies_right").rows()
    steps = counts.filter(sample="xbrl+operating_income", test="price_r2_0")
    assert steps["dropped"][:6].to_list() == [0, 0, 0, 10, 0, 10]  # the bank, and company 5
    table, counts = tables_of(panel)
    assert table.filter(pl.col("test").str.starts_with("price")).is_empty()
    assert counts.filter(sample="xbrl", test="price_r2_0", step=5)["dropped"].item() == panel.height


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
    items = core[[0, 0, 1]].with_columns(gross_amount=pl.Series([101.0, 50.0, 7.0]), category=pl.lit("other"))
    scores, problems = score(read_labels(path), core, items)
    assert scores.select("filings", "labelled", "found", "matched", "dollar_recall", "sum_error").row(0) == (
        pytest.approx((2, 3, 3, 1, 0.4, 0.004))
    )
    gaps = score(read_labels(path), core.with_columns(net_income=-10.0), items)[0]  # 1 in 250, and 7 in 10
    assert gaps.select("median_gap", "max_gap", "share_close").row(0) == pytest.approx((0.352, 0.7, 0.5))
    assert problems["cik"].to_list() == [3]
    path.write_text("ticker,amount\nA,1\n")
    with pytest.raises(CorecastError, match="needs the columns"):
        read_labels(path)
