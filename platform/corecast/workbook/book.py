"""One company's workbook, from the warehouse to the file."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.outputs import Output
from corecast.base.simulated import SIMULATED
from corecast.export.files import read_by_runs
from corecast.export.recognising import is_unsaved
from corecast.report.company import read_companies
from corecast.report.company_page import overdue, title_of
from corecast.screen.finding import find_ciks
from corecast.store.warehouse import Warehouse
from corecast.workbook import writing
from corecast.workbook.forecasts import forecast_sheet
from corecast.workbook.items import Items
from corecast.workbook.periods import period_sheets, read_periods
from corecast.workbook.sheets import Line, Sheet

WORKBOOK = Output("workbook, or has been saved since", lambda path: is_unsaved(path, writing.MADE))
ABOUT = (
    "Blue figures are inputs, and black ones are formulas. Click a filed figure to open its filing; its tip "
    "names the XBRL tags that gave it.",
    "An “Other” or “All other” line is what the standard lines leave of their total, so that each total is "
    "the filed one. A fourth quarter that the 10-K does not give is the year less nine months.",
    "Core earnings are net income plus the items that are on, after tax. Switch one off in Items, or all of "
    "a kind in Kinds. Core earnings, core EPS and the core margin follow. The forecasts do not.",
    "A charge in a 10-Q is listed again in its year's 10-K, so switch off both. The fourth quarter's items "
    "are the year's less those of three quarters, and those of the last 12 months are four quarters'.",
    "“Items with no switch” are those of a fourth quarter that the listed items do not give, as when the "
    "10-K was read by a better method than its 10-Qs. Twelve months also hold there the remainder of a "
    "fourth quarter that has no core earnings: a balancing figure, and no event.",
    "Methods: xbrl sees only standard tags; filing reads the document by rules; grounded is a language "
    "model's reading, checked against the filing; user has your overrides.",
    "The outcome should fall inside a forecast's 80% range four times in five.",
)


def write(
    warehouse: Warehouse, inputs: Mapping[str, Path], today: date, name: str, to: str | Path | None = None
) -> Path:
    """Write the workbook of a ticker, CIK or name, whole or not at all, and give its path.

    It replaces only an earlier workbook that nobody has saved since, and none of the `inputs`.
    """
    if to and Path(to).suffix.lower() != ".xlsx":
        raise CorecastError(f"Cannot write a workbook as {to}. Give a file whose name ends in .xlsx.")
    ciks = find_ciks(warehouse, [name])
    if len(ciks) != 1:
        raise CorecastError(f"A workbook is of one company, and {name!r} names {len(ciks)}. Give one.")
    [company] = read_companies(warehouse, ciks)
    if not (periods := read_periods(warehouse, company)):
        raise CorecastError(f"The home has no statements of {name}. The table `problems` says why.")
    row, items = company.row, Items(company)
    title = " · ".join(filter(None, [SIMULATED * row["simulated"], title_of(company), row["ticker"]]))
    stale = [Line(each.words.replace("`", "")) for each in overdue(company, today) if not each.after]
    made = f"CIK {row['cik']}. Made by corecast from its SEC filings."
    closing = (forecast_sheet(company), Sheet("About", made, [120], notes=ABOUT))
    sheets = [
        *period_sheets(periods, items),
        *items.sheets(),
        *(replace(each, lines=[*stale, *each.lines]) for each in closing),
    ]
    is_plain = (row["ticker"] or "").replace("-", "").isalnum()
    path = Path(to or f"{row['ticker'] if is_plain else row['cik']}.xlsx").expanduser()
    with WORKBOOK.writing(path, read_by_runs(inputs)) as draft:
        writing.write(sheets, title, draft)
    return path
