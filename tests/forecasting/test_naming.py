"""Naming companies that tag EPS only by class of shares, in real runs on a small simulated market."""

import json
import re
import shutil
import zipfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import corecast
from corecast.demo.edgar_files import companyfacts, write_analysts, write_market, write_prices
from corecast.demo.market import simulate
from corecast.home.tables import TABLES
from corecast.xbrl.panel import without_document_lines
from homes import FORECASTS, assert_same, command, options

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("naming")]
QUICKLY = {
    "CORECAST_MODELS": "corecast,drift,analysts,earnings_persistence,mine",
    "CORECAST_RETURN_MODELS": "pls",
    "CORECAST_WORKERS": 1,
}
MARKET = simulate(48, 2013, 2020, seed=0)
ALWAYS, FORMERLY = MARKET[0], MARKET[2]  # The second tags totals again in its last year.
PER_SHARE = ["EarningsPerShareDiluted", "WeightedAverageNumberOfDilutedSharesOutstanding"]
CLASS_A = (
    '<xbrli:segment><xbrldi:explicitMember dimension="us-gaap:StatementClassOfStockAxis">'
    "us-gaap:CommonClassAMember</xbrldi:explicitMember></xbrli:segment></xbrli:entity>"
)
PLUGIN = """
import polars as pl
from sklearn.linear_model import Ridge
FEATURES = {"eps_rank": pl.col("eps_diluted").rank().over("known_at") + pl.col("eps_diluted")}
REGRESSORS = {"mine": Ridge()}
"""
is_named = pl.col("cik").is_in([ALWAYS.cik, FORMERLY.cik])


def without_totals(company):
    found = json.loads(companyfacts(company))
    for tag in PER_SHARE:
        for rows in found["facts"]["us-gaap"][tag]["units"].values():
            rows[:] = [r for r in rows if company is FORMERLY and r["filed"] == str(company.years[-1].filed)]
    return json.dumps(found)


def by_class(html):
    for name in ("now", "before"):
        whole = re.search(f'<xbrli:context id="{name}">.*?</xbrli:context>', html, re.DOTALL)[0]
        part = whole.replace(f'"{name}"', f'"{name}-a"').replace("</xbrli:entity>", CLASS_A)
        html = html.replace(whole, whole + part)
    return re.sub(rf'(:(?:{"|".join(PER_SHARE)})" contextRef="\w+)', r"\1-a", html)


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """A home with no company named, and a copy of it in which two were then named."""
    folder = tmp_path_factory.mktemp("naming")
    sources = write_market(MARKET, [ALWAYS, FORMERLY], folder) | write_prices(MARKET, folder)
    sources |= write_analysts(MARKET, folder) | {"plugin": folder / "plugin.py"}
    sources["plugin"].write_text(PLUGIN)
    filings, _ = sources.pop("filings"), sources.pop("labels")
    for path in filings.rglob("*.htm"):
        path.write_text(by_class(path.read_text()))
    with zipfile.ZipFile(sources["facts"], "w") as archive:
        for company in MARKET:
            body = without_totals(company) if company in (ALWAYS, FORMERLY) else companyfacts(company)
            archive.writestr(f"CIK{company.cik:010d}.json", body)
    unnamed, named = folder / "unnamed", folder / "named"
    command("run", "--home", unnamed, *options(sources), **QUICKLY)
    shutil.copytree(unnamed, named, ignore=shutil.ignore_patterns("models"))
    command("run", ALWAYS.cik, FORMERLY.cik, "--home", named, "--filings", filings, **QUICKLY)
    return unnamed, named


def test_no_other_forecast_moves(homes):
    assert all(corecast.open(homes[0])[name].height for name in (*FORECASTS, "return_predictions"))
    assert_same(*homes, [*FORECASTS, "prices", "core_earnings"], ~is_named)
    assert_same(*homes, ["stock_characteristics", "return_predictions", "xbrl_features"])
    assert_same(*homes, ["core_adjustments"], pl.col("method") == "xbrl")


def test_no_score_moves(homes):
    scores = [
        name for name in TABLES if name.startswith("eval_") or name.endswith(("_importance", "_returns"))
    ]
    by_sample = ["eval_core_earnings", "eval_core_attrition"]  # which gain the samples that have `filing`
    scores = [name for name in scores if name not in ("eval_sample", *by_sample)]
    assert_same(*homes, [*scores, "target_forecasts"])
    assert_same(*homes, by_sample, ~pl.col("sample").str.contains("filing"))
    unnamed, named = (corecast.open(home) for home in homes)
    # The detail is the company's problems, and it no longer has that of a missing EPS.
    assert_frame_equal(unnamed["eval_sample"].drop("detail"), named["eval_sample"].drop("detail"))
    assert all(named[name].height for name in ("eval_portfolios", "eval_returns", "eval_pooling"))


@pytest.mark.parametrize(
    "name", ["fundamentals", "statements", "core_earnings", "earnings_forecasts", "prices"]
)
def test_without_its_filled_lines_a_table_is_that_of_unnamed_companies(homes, name):
    unnamed, named = (
        corecast.open(home)[name].drop("derived", "earlier_accession", "is_best", strict=False)
        for home in homes
    )
    named = named.filter(method="xbrl") if name == "core_earnings" else named
    assert named["from_document"].count()
    assert_frame_equal(without_document_lines(named), unnamed, check_exact=True)


def test_the_named_company_gains_its_figures_per_share(homes):
    year = ALWAYS.years[-2]  # of fiscal 2019, the last that analysts cover
    before, after = (
        {
            name: corecast.open(home)[name].filter(cik=ALWAYS.cik, fiscal_year=2019)
            for name in ("core_earnings", *FORECASTS)
        }
        for home in homes
    )
    assert not before["core_earnings"]["core_eps"].count() and not before["earnings_forecasts"]["eps"].count()
    core = after["core_earnings"].row(0, named=True)
    assert core["core_eps"] == pytest.approx(core["core_earnings"] / year.shares, abs=0.006)

    levels = after["earnings_forecasts"]
    assert "earnings_persistence" in levels["model"]
    assert levels["eps"].to_list() == pytest.approx((levels["net_income"] / year.shares).to_list(), abs=0.006)
    pooled = after["pooled_forecasts"].filter(target="eps", method="corecast").row(0, named=True)
    assert pooled["lo80"] < pooled["estimate"] < pooled["hi80"]

    old, new = (each["direction_predictions"].filter(target="eps_up_vs_drift") for each in (before, after))
    assert set(new["model"]) - set(old["model"]) == {"analysts", "corecast"}
    assert old.filter(model="drift")["probability"].item() != new.filter(model="drift")["probability"].item()

    tables = corecast.open(homes[1])
    month = tables["prices"].filter(pl.col("month") > year.filed, cik=ALWAYS.cik).row(0, named=True)
    assert month["market_value"] == pytest.approx(month["close"] * year.shares)
    assert tables["problems"].filter(accession=core["accession"], code="no_per_share_forecast").is_empty()
