"""Give each row of a company its ticker, name and period end. Every join is to at most one row."""

from corecast.screen.tables import LATEST
from corecast.sources.tables import COMPANIES
from corecast.store.columns import PERIOD_END, day, text
from corecast.store.schema import Column, Table
from corecast.xbrl.tables import XBRL_FACTS

IDENTITY = ("cik", "ticker", "name", "fiscal_year", "period_end", "datadate", "report_end")
OWN_NAMES = {"documents": "filer_name", "target_forecasts": "analyst_name"}  # `name` is the company's
DAYS = ("known_at", "date", "month")  # columns that date a row
Source = dict[str, tuple[str, Column]]  # each column's SQL and declaration

# Where they differ, the period that the facts give wins, as it is the one that the forecasts carry.
_FILINGS = """(SELECT cik, accession, arg_min(period_end, (rank, period_end)) AS period_end FROM (
    SELECT cik, accession, period_end, 1 AS rank FROM fundamentals
    UNION ALL SELECT cik, accession, period_end, 2 FROM filings
    UNION ALL SELECT cik, accession, period_end, 3 FROM documents) GROUP BY ALL)"""
_YEARS = """(SELECT cik, fiscal_year, arg_min(period_end, (rank, period_end)) AS period_end FROM (
    SELECT cik, fiscal_year, period_end, 1 AS rank FROM fundamentals
    UNION ALL SELECT cik, fiscal_year, period_end, 2 FROM filings WHERE form LIKE '10%K%') GROUP BY ALL)"""
_PUBLIC = """(SELECT DISTINCT cik, known_at, max(period_end) OVER (PARTITION BY cik ORDER BY known_at)
    AS period_end FROM fundamentals)"""


def with_identity_columns(table: Table) -> tuple[Source, str]:
    """The columns of an export, and the FROM clause that has them. The table itself is `t`."""
    found: Source = {name: (f't."{name}"', column) for name, column in table.columns.items()}
    joins = f"{table.name} t"
    if "cik" not in found or table in (COMPANIES, LATEST):
        return found, joins
    if "name" in found:
        found = {OWN_NAMES.get(table.name, "own_name") if n == "name" else n: c for n, c in found.items()}
    found["ticker"] = "c.ticker", text("The company's main ticker today")
    found["name"] = "c.name", text("The company's name today")
    joins += " LEFT JOIN companies c ON c.cik = t.cik"
    if not {"fiscal_year", "accession", "period_end", *DAYS} & set(found):
        return _identity_first(found), joins
    if "period_end" not in found:
        found["period_end"], join = _period_end(table)
        joins += join
    elif "concept" in found and "report_end" not in found:  # a fact's `period_end` is its own
        (sql, _), join = _period_end(table)
        found["report_end"], joins = (sql, XBRL_FACTS.columns["report_end"]), joins + join
    found["datadate"] = (
        f"last_day({found['period_end'][0]} - 15)",
        day("The month end nearest to `period_end`, for merging with Compustat"),
    )
    return _identity_first(found), joins


def _identity_first(found: Source) -> Source:
    return {name: found[name] for name in IDENTITY if name in found} | found


def _period_end(table: Table) -> tuple[tuple[str, Column], str]:
    by_year = f" LEFT JOIN {_YEARS} y ON y.cik = t.cik AND y.fiscal_year = t.fiscal_year"
    if "accession" in table.columns:
        sql = "if(t.accession IS NULL, y.period_end, f.period_end)"
        by_filing = f" LEFT JOIN {_FILINGS} f ON f.cik = t.cik AND f.accession = t.accession"
        return (sql, PERIOD_END["period_end"]), by_filing + by_year
    # In a table of months or days, `fiscal_year` dates a model's fit, and that year's 10-K is still to come.
    if when := next((name for name in DAYS if name in table.columns), None):
        label = day(f"The end of the latest year whose 10-K was public by `{when}`")
        return (
            "p.period_end",
            label,
        ), f' ASOF LEFT JOIN {_PUBLIC} p ON p.cik = t.cik AND t."{when}" >= p.known_at'
    return ("y.period_end", day("The last day of the fiscal year")), by_year
