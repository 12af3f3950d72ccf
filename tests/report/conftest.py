"""A home whose tables are filled by hand: 150 seeded companies, and a few with figures to check.

KILN has a million shares until it splits 4-for-1 in June 2018, after its last 10-Q.
"""

import shutil
from datetime import date, timedelta

import dagster as dg
import duckdb
import numpy as np
import polars as pl
import pytest

import corecast
from corecast.home.tables import TABLES
from corecast_app.definitions import with_plugin

HOSTILE = (
    "<!--<script></script><script>alert(1)</script><img src=x onerror=alert(2)> =cmd() 100% {{7*7}} '\"`x`"
)
KILN, EVIL, DEAD, EMPTY, JANUARY, RIVAL = 1, 2, 3, 4, 5, 6
TICKERS = {KILN: "KILN", EVIL: "<b>'x", DEAD: "DEAD", EMPTY: None, JANUARY: "BA", RIVAL: "BAC"}
NAMES = {KILN: "Kiln Works Inc.", EVIL: HOSTILE, JANUARY: "=Planes, Co.", RIVAL: "Ba Ba Bank"}
YEARS = {DEAD: (2013, 2014), EMPTY: (), JANUARY: (2013, 2016, 2017)}
QUARTERS = {
    (2017, 1): 24e6,
    (2017, 2): 28e6,
    (2017, 3): 32e6,
    (2017, 4): 36e6,
    (2018, 1): 44e6,
}  # KILN's income
TAX = {"amount": 1e7, "tax_effect": 2.1e6, "tax_rate": 0.21, "tax_reason": "the statutory rate"}


def month_end(year, month):
    return date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)


def report(cik, year, quarter=4):
    end = month_end(year, 3 * quarter + (cik == JANUARY))
    row = {"cik": cik, "fiscal_year": year, "accession": f"{cik:010d}-{year % 100}-00000{quarter}"}
    row |= {"form": "10-K" if quarter == 4 else "10-Q", "fiscal_quarter": quarter, "filer_year": end.year}
    return row | {"period_end": end, "known_at": end + timedelta(days=51 if quarter == 4 else 31)}


def filing(row):
    url = (
        f"https://www.sec.gov/Archives/{row['accession']}.txt"
        if row["cik"] != EVIL
        else "javascript:alert(3)"
    )
    return "filings", row | {"filed": row["known_at"], "url": url}


def lines(income, before):
    figures = {"net_income": income, "eps_diluted": income / 1e6, "eps_diluted_prior": before / 1e6}
    figures |= {"revenue": 2e8 + 5 * income, "revenue_prior": 2e8 + 5 * before, "total_assets": 1e9}
    return figures | {"operating_cash_flow": 1.5 * income, "diluted_shares": 1e6, "diluted_shares_prior": 1e6}


def core(income, method="xbrl"):
    return {
        "method": method,
        "net_income": income,
        "core_earnings": income + 7.9e6,
        "core_eps": income / 1e6 + 7.9,
    }


def company_year(cik, year, income, rng):
    row, now = report(cik, year), income[year]
    yield filing(row)
    start = {"source": "companyfacts", "period_start": row["period_end"] - timedelta(days=364)}
    yield "fundamentals", row | lines(now, income[year - 1]) | start
    for method in {EVIL: ("xbrl", "grounded"), KILN: ("xbrl", "filing", "grounded")}.get(cik, ("xbrl",)):
        yield "core_earnings", row | core(now, method)
        words = HOSTILE if cik == EVIL else f"Restructuring of {year}"
        item = row | {"method": method, "position": 1, "description": words, "evidence": words}
        yield "core_adjustments", item | TAX | {"category": "restructuring"}
    if cik == EVIL:
        yield "core_rejections", item | {"method": "grounded", "printed": HOSTILE, "reason": HOSTILE}
        return
    chance = 1 / (1 + np.exp((now - income[year + 1]) / 3e7 + rng.normal()))
    for model, probability in (("corecast", chance), ("drift", round(chance, 1)), ("base_rate", 0.5)):
        rise = {"model": model, "target": "eps_up", "probability": probability}
        yield "direction_predictions", row | rise | {"target_period_end": date(year + 1, 12, 31)}


def kilns_quarters():
    """Each report's forecast is that the quarter repeats, give or take $3m, so each is too low."""
    before = None
    for (year, quarter), income in QUARTERS.items():
        row, trailing = report(KILN, year, quarter), {(2017, 4): 120e6, (2018, 1): 140e6}.get((year, quarter))
        for span, amount in (("quarter", income), ("ttm", trailing)):
            if amount:
                yield "statements", row | lines(amount, amount - 20e6) | {"span": span}
                yield "core_by_period", row | core(amount) | {"span": span}
        if quarter < 4:
            yield filing(row)
            item = {"span": "quarter", "method": "xbrl", "position": 1, "category": "casualty"}
            yield (
                "core_items",
                row | item | TAX | {"description": f"A fire in Q{quarter}", "evidence": "a tag"},
            )
        if before:
            result = {"actual": income / 1e6, "surprise": income / 1e6 - before["estimate"]}
            yield (
                "forecast_outcomes",
                before | result | {"outcome_accession": row["accession"], "known_at": row["known_at"]},
            )
        for horizon, months in (
            ("this_year", 12 - 3 * (quarter % 4)),
            ("next_12_months", 12),
            ("next_quarter", 3),
        ):
            for target, scale in (("net_income", 1), ("eps", 1e6)):
                middle = income * (1 if horizon == "next_quarter" else 4)
                ends = {
                    "estimate": 0,
                    "lo80": -3e6,
                    "hi80": 3e6,
                    "lo95": -6e6,
                    "hi95": 6e6,
                    "year_before": -2e7,
                }
                before = row | {name: (middle + gap) / scale for name, gap in ends.items()}
                before |= {"horizon": horizon, "target": target, "model": "corecast", "chance_up": 0.9}
                before |= {"target_period_end": month_end(year, 3 * quarter + months)}
                yield "forecasts", before
                yield "forecasts", before | {"model": "foster", "estimate": 0}
        yield (
            "forecast_notes",
            row | {"kind": "reason", "position": 1, "sentence": f"Kilns sold well in {year}."},
        )


def rows():
    rng = np.random.default_rng(0)
    for cik in range(1, 151):
        who = {"cik": cik, "name": NAMES.get(cik, f"Works {cik} Inc."), "ticker": TICKERS.get(cik, f"T{cik}")}
        flags = {"named": cik < 5, "panel_from": 2013 if cik > 20 else None, "simulated": False}
        yield "companies", who | flags | {"sic": 3270 if cik % 2 else 6022}
        income = dict(enumerate(rng.normal(5e7, 3e7, 7), 2012))
        income |= {KILN: {2017: 120e6}, DEAD: {2014: 900e6}}.get(cik, {})
        for year in YEARS.get(cik, range(2013, 2018)):
            yield from company_year(cik, year, income, rng)
        for month in range(1, 7):
            value = 2800.0 if cik == KILN else 10.0 * cik
            price = {"close": value / (4 if (cik, month) == (KILN, 6) else 1), "market_value": value * 1e6}
            yield "prices", {"cik": cik, "month": month_end(2018, month), "ret": 0.0} | price
    yield from kilns_quarters()
    scored = {"horizon": "next_quarter", "target": "net_income", "segment": "all", "n": 1200, "mae": 0.01}
    scored |= {"first_filed": date(2015, 7, 1), "last_filed": date(2018, 2, 20)}
    yield "eval_forecasts", scored | {"model": "corecast", "gain": 0.25, "coverage80": 0.79, "auc": 0.8}
    yield "eval_forecasts", scored | {"model": "seasonal_random_walk", "gain": 0}
    for month, ret in enumerate([0.1, -0.1, 0.2, 0, 0, 0], 1):
        strategy = {"target": "eps_up", "model": "corecast", "rule": "0.5", "weighting": "equal"}
        yield (
            "hedge_returns",
            strategy | {"portfolio": "long_short", "month": month_end(2018, month), "ret": ret},
        )


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    warehouse, made = corecast.open(tmp_path_factory.mktemp("report")).create(), list(rows())
    with duckdb.connect(warehouse.path) as connection:
        for name in dict(made):
            own = pl.DataFrame([row for table, row in made if table == name], TABLES[name].schema)
            connection.register("own", own)
            connection.execute(f"INSERT INTO {name} FROM own")
    config = {"resources": {"settings": {"config": {"home": str(warehouse.home)}}}}
    selected = [dg.AssetKey("eval_direction"), dg.AssetKey("latest")]
    with_plugin(None).resolve_job_def("build_tables").execute_in_process(config, asset_selection=selected)
    return warehouse


@pytest.fixture
def copy(filled, tmp_path):
    shutil.copy(filled.path, tmp_path)
    return corecast.open(tmp_path)


@pytest.fixture
def change(copy):
    """Runs SQL on the copy."""

    def change(sql):
        with duckdb.connect(copy.path) as connection:
            connection.execute(sql)

    return change
