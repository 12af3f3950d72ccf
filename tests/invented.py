"""Small invented filings, passed through the real companyfacts reader."""

import json
import re
from datetime import date

import polars as pl

from corecast.core_earnings import build, statement
from corecast.core_earnings.tables import CORE_CANDIDATES, CORE_FINDINGS, CORE_OVERRIDES
from corecast.sources import companyfacts
from corecast.xbrl.features import features
from corecast.xbrl.fundamentals import fundamentals
from corecast.xbrl.statements.table import statements
from corecast.xbrl.tables import STATEMENTS, XBRL_FACTS

BALANCES = (
    "^(Accumulated|Assets|Liabilities|Stockholders|Inventory|Deposits|MinorityInterest|LongTerm|Commercial|RealEstateInv)"
    "|(Current|Noncurrent)$|^(DeferredTaxAssets|Regulatory|Investments$)"
)


def calendar(year):
    return f"{year}-01-01", f"{year}-12-31"


def filing(filed, periods, form="10-K", fy=None):
    """`periods` maps (start, end) to {tag: value}. Balances and units follow from the tag's name."""
    rows = []
    for (start, end), values in periods.items():
        for tag, value in values.items():
            unit = "USD/shares" if re.search("Per.*Share", tag) else "shares" if "NumberOf" in tag else "USD"
            is_balance = re.search(BALANCES, tag)
            row = {"end": end, "val": value, "accn": accession(filed), "fy": fy, "form": form, "filed": filed}
            rows.append((tag, unit, row if is_balance else row | {"start": start}))
    return rows


def accession(filed):
    return f"0000000042-{date.fromisoformat(filed):%y-00%m%d}"


def annual(year, prior=None, form="10-K", filed=None, **values):
    periods = {calendar(year): {"Assets": 1000} | values, calendar(year - 1): prior or {}}
    return filing(filed or f"{year + 1}-02-20", periods, form, fy=year)


def body(*filings, cik=42):
    concepts = {}
    for tag, unit, row in (row for rows in filings for row in rows):
        concepts.setdefault(tag, {"units": {}})["units"].setdefault(unit, []).append(row)
    return json.dumps({"cik": cik, "entityName": "Kiln Works", "facts": {"us-gaap": concepts}}).encode()


def facts_of(*filings):
    return facts_from(42, body(*filings))


def facts_from(cik, json_body):
    facts = companyfacts.in_reports(companyfacts.parse(cik, json_body))
    return XBRL_FACTS.conform(facts.with_columns(source=pl.lit("companyfacts"), dimensions=None))


def features_of(facts):
    return features(fundamentals(facts)[0], statements(facts)[0].filter(span="quarter"), facts)


def lines_of(*filings):
    rows, problems = fundamentals(facts_of(*filings))
    return rows.sort("fiscal_year"), " | ".join(problems["reason"])


def core_tables(facts, findings=(), candidates=(), overrides=()):
    """The tables of core earnings by name, with `problems`. The other inputs are lists of rows."""
    rows = STATEMENTS.conform(statements(facts)[0]).select(statement.COLUMNS)
    given = zip(
        (findings, candidates, overrides), (CORE_FINDINGS, CORE_CANDIDATES, CORE_OVERRIDES), strict=True
    )
    *made, problems = build.core_earnings(rows, facts, *(pl.DataFrame(list(r), t.schema) for r, t in given))
    return {t.name: t.conform(each) for t, each in zip(build.TABLES, made, strict=True)} | {
        "problems": problems
    }
