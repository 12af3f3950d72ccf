"""A company's page, for `corecast show` and the report alike."""

from collections.abc import Iterator
from datetime import date

from corecast.base.errors import CorecastError
from corecast.base.simulated import SIMULATED
from corecast.report.bridges import NO_CORE, TITLE, bridges_section, notes, report_section
from corecast.report.company import Company
from corecast.report.model import Beside, Block, Figures, Page, Section, Text
from corecast.report.outlook import forecast_section, record_section
from corecast.report.results import adjustments_section, results_section
from corecast.report.valuation import Industries, peers_section, valuation_section
from corecast.report.wording import Row, day, form, label, money, per_share, verdict


def company_page(company: Company, industries: Industries | None = None, today: date = date.min) -> Page:
    """The whole page. Without `industries` it is a brief one: the newest results, bridge and forecast.

    Without `today`, the reader's clock decides whether a report is overdue.
    """
    if not (report := company.reports.get(company.row["accession"])):
        return Page(title_of(company), [_heading(company), bridges_section(company)])
    valuation = [valuation_section(company)] if industries or company.row["price"] else []
    opening = [_heading(company), *overdue(company, today), Beside([_headline(company, report)], valuation)]
    quarters, forecast = results_section(company, "quarter"), forecast_section(company, report)
    if not industries:
        return Page(
            title_of(company), [*opening, *quarters, bridges_section(company, is_brief=True), forecast]
        )
    sections = [
        forecast,
        *quarters,
        *results_section(company, "year"),
        bridges_section(company),
        *adjustments_section(company),
        *record_section(company),
        *peers_section(company, industries),
    ]
    return Page(title_of(company), [*opening, *sections])


def year_page(company: Company, year: int | None, method: str | None) -> Page:
    """The bridges of one year, by default the last that the `method` has, and any forecast read with them."""
    held = [
        report
        for report in company.spans("year")
        if year in (None, report["fiscal_year"])
        and any(method in (None, core["method"]) for core in company.bridges_of[report["accession"]])
    ]
    if not held:
        raise CorecastError(_why_none(company, year, method))
    blocks = [_heading(company), Section(TITLE, [report_section(company, held[-1], method)])]
    return Page(title_of(company), blocks + ([forecast_section(company, held[-1], False)] if year else []))


def title_of(company: Company) -> str:
    row = company.row
    return str(row["name"] or row["ticker"] or f"CIK {row['cik']}")


def overdue(company: Company, today: date) -> Iterator[Text]:
    """The warning that a later report is due. If it is not yet, the text has the day `after` which it is."""
    row = company.row
    if not row["stale"] and (row["simulated"] or not row["next_due"]):
        return
    due = row["due" if row["stale"] else "next_due"]
    awaited = "10-K" if row["stale"] or row["fiscal_quarter"] == 3 else "10-Q"
    yield Text(
        f"Stale. A later {awaited} was due by {day(due)}, and no figures from one are here. "
        "`corecast run` fetches what has been filed since.",
        "warning",
        after=None if row["stale"] or due < today else due,
    )


def _heading(company: Company) -> Block:
    row = company.row
    names = (SIMULATED * row["simulated"], row["ticker"], row["industry"], f"CIK {row['cik']}")
    return Text(" · ".join(filter(None, names)))


def _headline(company: Company, report: Row) -> Section:
    row, blocks = company.row, list[Block]()
    twelve = (
        ("Revenue", money(row["revenue_ttm"]), _growth(company, report)),
        ("Net income", money(row["net_income_ttm"]), f"EPS {per_share(row['eps_ttm'])}"),
        ("Core earnings", money(row["core_earnings_ttm"]), f"core EPS {per_share(row['core_eps_ttm'])}"),
    )
    if row["net_income_ttm"] is None:
        blocks.append(Text("The totals are unknown: a report that they need is missing, undated or recast."))
    else:
        blocks.append(Figures(twelve))
        if row["core_eps_ttm"] is None and row["core_earnings_ttm"] is not None:
            blocks.append(
                Text("A report of these months gives no EPS, or no share count that fits it.", "note")
            )
    blocks += map(Text, _surprise(company, report))
    filed = f", filed on {day(report['known_at'])}" if report["known_at"] else ""
    words = f"The newest report is the {form(report)} for {label(report)}{filed}."
    if any(each["split"] != 1 for each in company.periods):
        words += " Figures per share are adjusted for the splits that its reports and prices show."
    blocks.append(Text(words, "note", report["url"]))
    return Section(f"The twelve months to {day(report['period_end'])}", blocks)


def _growth(company: Company, report: Row) -> str:
    """The change that `latest` gives, which is the quarter's if that is known."""
    for period in company.periods:
        if period["accession"] == report["accession"] and period["revenue_growth"] is not None:
            span = "last quarter " * (period["span"] == "quarter")
            return f"{span}{period['revenue_growth']:+z,.1%} on a year before"
    return ""


def _surprise(company: Company, report: Row) -> Iterator[str]:
    for each in company.outcomes:
        if (each["outcome_accession"], each["horizon"], each["target"]) == (
            report["accession"],
            "next_quarter",
            "eps",
        ):
            fell = f", {verdict(each)} its 80% range" * (each["lo80"] is not None)
            actual, estimate = per_share(each["actual"]), per_share(each["estimate"])
            yield f"The last quarter's EPS was {actual}, against corecast's forecast of {estimate}{fell}."


def _why_none(company: Company, year: int | None, method: str | None) -> str:
    asked = f" by {method!r}" * bool(method) + f" for fiscal {year}" * bool(year)
    years: dict[str, list[int]] = {}
    for report in company.spans("year"):
        for core in company.bridges_of[report["accession"]]:
            years.setdefault(core["method"], []).append(report["fiscal_year"])
    held = ", ".join(f"{name} for {found[0]} to {found[-1]}" for name, found in sorted(years.items()))
    hints = [
        f"What it calls {label(each)} ended on {day(each['period_end'])}: give --year {each['fiscal_year']}."
        for each in company.spans("year")
        if each["own_year"] == year != each["fiscal_year"]
    ]
    why = list(notes(company, year or 0, year or 9999, method))[-1:]
    return " ".join(
        [f"This company has no core earnings{asked}.", *hints, *why, f"It has {held}." if held else NO_CORE]
    )
