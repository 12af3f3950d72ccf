"""The sheets of years and of quarters: periods across, and lines down."""

from collections.abc import Iterator, Sequence

from corecast.report.company import Company
from corecast.report.wording import Row, form, label
from corecast.store.warehouse import Warehouse
from corecast.workbook import statements
from corecast.workbook.items import Items, per_share
from corecast.workbook.sheets import DAY, Cell, Line, Sheet
from corecast.xbrl.tables import LINE_COLUMNS

STATED = """FROM statements WHERE cik = $1 AND span <> 'year'
    UNION ALL BY NAME SELECT *, 'year' AS span FROM fundamentals WHERE cik = $1"""
COLUMNS = (*LINE_COLUMNS, "derived", "earlier_accession")
ABOUT = "In millions, except per share. As first reported; a blank is unknown."


def read_periods(warehouse: Warehouse, company: Company) -> list[Row]:
    """The company's periods, with every standard line as it was filed."""
    rows = warehouse.query(STATED, [company.row["cik"]]).select("accession", "span", *COLUMNS)
    stated = rows.rows_by_key(["accession", "span"], named=True, unique=True)
    periods = []
    for period in company.periods:
        row = dict.fromkeys(COLUMNS) | period | stated.get((period["accession"], period["span"]), {})
        if period["gross_profit"] is None and row["gross_profit"] is not None:  # It rests on an estimate.
            row |= {"gross_profit": None, "cost_of_revenue": None}
        periods.append(row)
    return [each for each in periods if each["net_income"] is not None or each["revenue"]]


def period_sheets(periods: Sequence[Row], items: Items) -> Iterator[Sheet]:
    """The years, with any twelve months to a later 10-Q; and the quarters."""
    last = max(each["period_end"] for each in periods)
    years = [p for p in periods if p["span"] == "year" or (p["span"], p["period_end"]) == ("ttm", last)]
    quarters = [each for each in periods if each["span"] == "quarter"]
    for name, columns in (("Years", years), ("Quarters", quarters)):
        if columns:
            yield Sheet(name, ABOUT, [52, 12.5], _header(columns), _lines(columns, items))


def _header(periods: Sequence[Row]) -> list[Line]:
    return [
        Line("", [Cell("12 months" if each["span"] == "ttm" else label(each)) for each in periods]),
        Line("Period ended", [Cell(each["period_end"]) for each in periods], format=DAY),
        Line("Filed", [Cell(p["known_at"], url=p["url"], tip=f"The {form(p)}") for p in periods], format=DAY),
    ]


def _lines(periods: Sequence[Row], items: Items) -> list[Line]:
    bridge, core = items.bridge(periods)
    lines = [
        *statements.income_statement(periods),
        *bridge,
        *per_share(periods),
        *statements.margins(periods, core),
        *statements.balance_sheet(periods),
        *statements.cash_flow(periods),
    ]
    return [*lines, *statements.other_lines(periods, lines)]
