"""The sheet of the forecasts that were made from the newest report."""

from collections.abc import Iterator

from corecast.report.company import Company
from corecast.report.outlook import why_none
from corecast.report.wording import Row, day, label
from corecast.screen.tables import HORIZONS, TARGETS
from corecast.workbook.sheets import (
    AMOUNT,
    CENTS,
    DAY,
    SHARE,
    Cell,
    Line,
    Sheet,
    in_millions,
    ratio,
    section,
)

PARTS = {
    "estimate": "Forecast",
    "lo80": "80% range, low",
    "hi80": "80% range, high",
    "lo95": "95% range, low",
    "hi95": "95% range, high",
    "year_before": "A year before",
}
WIDTHS = [52, 17]


def forecast_sheet(company: Company) -> Sheet:
    report = company.reports.get(company.row["accession"])
    if not (report and company.forecasts):
        why = (
            f"There is none from {label(report)}: {why_none(company, report)}."
            if report
            else "There is none."
        )
        return Sheet("Forecasts", why, WIDTHS)
    by_key = {(each["horizon"], each["target"]): each for each in company.forecasts}
    ends = {each["horizon"]: each["target_period_end"] for each in company.forecasts}
    horizons = [each for each in HORIZONS if each in ends]
    header = [
        Line("", [Cell(HORIZONS[each].capitalize()) for each in horizons]),
        Line("Period ends", [Cell(ends[each]) for each in horizons], format=DAY),
    ]
    lines = {
        target: list(_lines(target, [by_key.get((each, target), {}) for each in horizons], report["url"]))
        for target in TARGETS
    }
    revenue, income, eps = (lines[target][0] for target in TARGETS)
    row = company.row
    priced = [each for each in horizons if row["is_comparable"] and ends[each] > row["price_date"]]
    prices = [Cell(row["price"] if each in priced and each != "next_quarter" else None) for each in horizons]
    price = Line(f"Price on {day(row['price_date'] or report['period_end'])}", prices, "price", CENTS)
    ratios = [ratio("Net margin", income, revenue), price, ratio("P/E", price, eps, format=AMOUNT)]
    sections = {TARGETS[target]: each for target, each in lines.items()} | {"Ratios": ratios}
    made = f"Made on {day(company.forecasts[0]['known_at'])} from {label(report)}."
    return Sheet(
        "Forecasts",
        f"{made} In millions, except EPS, which is diluted and in today's shares.",
        WIDTHS,
        header,
        [line for heading, each in sections.items() for line in section(heading, each)],
        notes=[
            each["sentence"]
            for kind in ("reason", "change", "training")
            for each in company.notes
            if each["kind"] == kind
        ],
    )


def _lines(target: str, rows: list[Row], url: str | None) -> Iterator[Line]:
    lines = {}
    for part, words in PARTS.items():
        values = (row.get(part) if target == "eps" else in_millions(row.get(part)) for row in rows)
        cells = [Cell(value, url=url) for value in values]
        format = CENTS if target == "eps" else AMOUNT
        lines[part] = Line(words, cells, f"{target}_{part}", format, part == "estimate")
    yield from lines.values()
    yield ratio("Growth", lines["estimate"], lines["year_before"], less=1)
    yield Line("Chance of a rise", [Cell(row.get("chance_up")) for row in rows], format=SHARE)
