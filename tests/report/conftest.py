"""A home whose tables are filled by hand: 150 seeded companies, and a few with figures to check."""

from datetime import date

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
KILN, EVIL, DEAD, EMPTY = 1, 2, 3, 4
TICKERS = {KILN: "KILN", EVIL: "<b>'x", DEAD: "DEAD", EMPTY: None}


def company_year(cik, year, income, rng):
    filing = {"cik": cik, "fiscal_year": year, "accession": f"{cik:010d}-{year % 100}-000001"}
    row = filing | {"form": "10-K", "period_end": date(year, 12, 31), "known_at": date(year + 1, 2, 20)}
    forecast = row | {"target_period_end": date(year + 1, 12, 31)}
    url = f"https://www.sec.gov/Archives/{row['accession']}.txt" if cik != EVIL else "javascript:alert(3)"
    now, before = income[year], income[year - 1]
    yield "filings", row | {"filed": row["known_at"], "url": url}
    figures = {"net_income": now, "eps_diluted": now / 1e6, "eps_diluted_prior": before / 1e6}
    figures |= {"total_assets": 1e9, "diluted_shares": 1e6, "diluted_shares_prior": 1e6}
    yield "fundamentals", row | figures | {"source": "companyfacts", "period_start": date(year, 1, 1)}
    for method in ("xbrl", "grounded") if cik == EVIL else ("xbrl",):
        yield "core_earnings", row | {"method": method, "net_income": now, "core_earnings": now + 7.9e6}
        words = HOSTILE if cik == EVIL else f"Restructuring of {year}"
        item = filing | {"method": method, "position": 1, "description": words, "evidence": words}
        tax = {"amount": 1e7, "tax_effect": 2.1e6, "tax_rate": 0.21, "tax_reason": "the statutory rate"}
        yield "core_adjustments", item | tax
    if cik == EVIL:
        yield "core_rejections", item | {"method": "grounded", "printed": HOSTILE, "reason": HOSTILE}
        return
    chance = 1 / (1 + np.exp((now - income[year + 1]) / 3e7 + rng.normal()))
    for model, probability in (("corecast", chance), ("drift", round(chance, 1)), ("base_rate", 0.5)):
        rise = {"model": model, "target": "eps_up", "probability": probability, "drivers": "+gap, -tax_rate"}
        yield "direction_predictions", forecast | rise
    ends = {f"{end}{n}": now + sign * n * 1e5 for n in (50, 80, 95) for end, sign in (("lo", -1), ("hi", 1))}
    yield (
        "pooled_forecasts",
        forecast | ends | {"method": "corecast", "target": "net_income", "estimate": now},
    )


def rows():
    rng = np.random.default_rng(0)
    for cik in range(1, 151):
        name = HOSTILE if cik == EVIL else f"Works {cik} Inc."
        who = {"cik": cik, "name": name, "ticker": TICKERS.get(cik, f"T{cik}"), "sic": 3000}
        yield (
            "companies",
            who | {"named": cik < 5, "panel_from": 2013 if cik > 20 else None, "simulated": False},
        )
        income = dict(enumerate(rng.normal(5e7, 3e7, 7), 2012))
        income |= {KILN: {2017: 120e6}, DEAD: {2014: 900e6}}.get(cik, {})
        for year in range(2013, {DEAD: 2015, EMPTY: 2013}.get(cik, 2018)):
            yield from company_year(cik, year, income, rng)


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
    selected = [dg.AssetKey("eval_direction")]
    with_plugin(None).resolve_job_def("build_tables").execute_in_process(config, asset_selection=selected)
    return warehouse
