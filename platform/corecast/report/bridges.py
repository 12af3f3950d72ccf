"""From net income to core earnings, line by line, with the evidence."""

import re
from collections.abc import Iterator

from corecast.core_earnings.categories import AFTER_TAX, IS_TAX
from corecast.core_earnings.findings import money
from corecast.report.company import QUARTERS, Company
from corecast.report.model import Block, Choice, Grid, Line, Section, Text
from corecast.report.wording import UNKNOWN, Row, Spell, cents, day, form, key, label, sentence

ABOUT = {
    "user": "The best of the other bridges, with your overrides. They reach no forecast.",
    "filing": "Rules read the items in the document's own statements, tables and sentences.",
    "grounded": "{model} found the items, and code checked each quote against the filing and did the sums.",
    "sequential": "{model}'s own figure, after three calls. Nothing is checked, and no tax is applied.",
    "lazy": "{model}'s own figure, after one call. Nothing is checked.",
    "xbrl": "It sees only standard tags, and can miss an item told in words or under the filer's own tag.",
}
BASES = {"inferred": " (inferred)", "user": " (your override)"}
NO_CORE = "If it files 10-Ks, name it in `corecast run`, with `--llm` if they have no XBRL."
TITLE = "From net income to core earnings"


def bridges_section(company: Company, is_brief: bool = False) -> Section:
    """Every year's bridges and the recent quarters'. A brief one has only the newest report's best."""
    reports = [each for each in reversed(company.reports.values()) if company.bridges_of[each["accession"]]]
    years = [each for each in reports if each["span"] == "year"]
    last_year = years[0]["fiscal_year"] if years else 0
    later = [Text(words, "note") for words in notes(company, last_year + 1, 9999)]
    if not reports:
        return Section(TITLE, [Text(f"This company has no core earnings. {NO_CORE}"), *later])
    if is_brief:
        best = company.bridges_of[reports[0]["accession"]][0]["method"]
        return Section(TITLE, [report_section(company, reports[0], best)])
    options = [
        report_section(company, report)
        for n, report in enumerate(reports)
        if n < QUARTERS or report["span"] == "year" or len(company.bridges_of[report["accession"]]) > 1
    ]
    usual = list(dict.fromkeys(map(key, [reports[0], *years[:1]])))
    return Section(TITLE, [Choice(options, usual), *later])


def report_section(company: Company, report: Row, method: str | None = None) -> Section:
    """One report's bridges, by one method or each."""
    is_year, year = report["span"] == "year", report["fiscal_year"]
    blocks: list[Block] = []
    if is_year and report["own_year"] != year:
        words = f"The company calls this {label(report)}. In links, tables and `--year` it is {year}."
        blocks.append(Text(words, "note"))
    for core in company.bridges_of[report["accession"]]:
        if method in (None, core["method"]):
            blocks += _bridge(core, report)
    blocks += [Text(words, "note") for words in (notes(company, year, year, method) if is_year else ())]
    title = f"{label(report)}, the {report['span']} ended {day(report['period_end'])}"
    return Section(title, blocks, key(report))


def notes(company: Company, first: int, last: int, method: str | None = None) -> Iterator[str]:
    """What bears on the figures of these fiscal years. What has no year goes with those still to come."""
    for problem in company.problems:
        year, own = problem["fiscal_year"], problem["method"]
        is_wanted = first <= (year or 9999) <= last and (own is None or method in (None, own))
        if is_wanted and problem["asset"] not in ("forecasts", "prices"):
            words = problem["reason"]
            if problem["asset"] == "fundamentals":  # which names its lines as columns
                words = re.sub(r"eps_(\w+)", r"\1 EPS", words).replace("_", " ")
            about = f" on fiscal {year}" * bool(year and first != last) + f" on the {own} method" * bool(own)
            yield sentence(f"Note{about}: {words}")


def after_tax(item: Row) -> float:
    """What an item adds to net income."""
    return float(item["amount"] - item["tax_effect"])


def marked(item: Row) -> str:
    """An item's description, with its basis unless the filing discloses it."""
    return f"{item['description']}{BASES.get(item['basis'], '')}"


def _bridge(core: Row, report: Row) -> Iterator[Block]:
    kind = core["method"].partition("_")[0]
    filed = f"filed on {day(core['known_at'])}" if core["known_at"] else "whose filing date is unknown"
    yield Text(f"By the {core['method'].replace('_', ' ')} method", "heading")
    about = ABOUT[kind].format(model=core["model"])
    source = core["path"] or core["accession"]
    yield Text(
        f"{about} From the {form(report)} {filed}{'' if core['url'] else f': {source}'}.", "note", core["url"]
    )
    yield Grid((), list(_lines(core, kind, report["split"])))
    if core["adjusted"]:
        yield Text(_beside_adjusted(core))
    for item in core["rejected"] or []:
        amount = item["printed"]
        if re.fullmatch(r"-?\d+(,\d{3}){2,}", amount or ""):
            amount = money(float(amount.replace(",", "")))
        yield Text(f"Rejected: {marked(item)}, {amount}: {item['reason']}.", "note")


def _lines(core: Row, kind: str, split: float) -> Iterator[Line]:
    items = core["items"] or []
    size = max(abs(each) for each in (core["net_income"], *(item["amount"] for item in items)))
    unit, scale = ("millions", 1e6) if size >= 1e7 else ("thousands", 1e3)

    def spell(dollars: float | None, sign: str = "") -> str:
        decimals = 3 if dollars and abs(dollars) < 0.05 * scale else 1
        return UNKNOWN if dollars is None else f"{dollars / scale:{sign},.{decimals}f}"

    def bar(start: float, end: float) -> tuple[float, float] | None:
        return (round(start / size, 3), round(end / size, 3)) if items and size else None

    level = core["net_income"]
    yield Line((f"Net income, in {unit} of dollars", spell(level)), True, bar=bar(0, level))
    for item in items:
        step = after_tax(item)
        evidence = f"“{item['evidence']}”" if kind in ("grounded", "filing") else item["evidence"]
        evidence = evidence.removeprefix("- ")  # the sign of a tag
        details = (_taxed(item, spell), " ".join(evidence.split()))
        yield Line((marked(item), spell(step, "+")), details=details, bar=bar(level, level + step))
        level += step
    if not items:
        none = "tagged" if kind == "xbrl" else "accepted" if core["rejected"] else "found"
        yield Line(("Non-recurring items", f"none {none}"))
    yield Line(("Core earnings", spell(core["core_earnings"])), True, bar=bar(0, core["core_earnings"]))
    eps = core["core_eps"]
    as_filed = [f"{cents(eps)} in the report's own shares"] if eps and split != 1 else []
    yield Line(("Core EPS, in dollars", UNKNOWN if eps is None else cents(eps / split)), True, as_filed)


def _taxed(item: Row, spell: Spell) -> str:
    amount, reason = spell(abs(item["amount"])), item["tax_reason"]
    what = "charge" if item["amount"] > 0 else "gain"
    if reason == IS_TAX:
        return f"A tax {'charge' if item['amount'] > 0 else 'benefit'} of {amount}."
    if reason == AFTER_TAX:
        return f"A {what} of {amount} after tax."
    if not item["tax_effect"]:
        return f"A {what} of {amount}, with no tax: {reason}."
    return f"A {what} of {amount}, taxed at {abs(item['tax_rate']):.1%}: {reason}."


def _beside_adjusted(core: Row) -> str:
    """How the company's own adjusted earnings differ from core earnings."""
    own = core["adjusted"]
    earnings, eps, core_eps = own["adjusted_earnings"], own["adjusted_eps"], core["core_eps"]
    stated = [f"earnings of {money(earnings)}"] if earnings is not None else []
    stated += [f"EPS of {eps:,.2f}"] if eps is not None else []
    words = f"The company reports adjusted {' and '.join(stated)}"
    if earnings is not None:
        gap = earnings - core["core_earnings"]
        words += f", {money(abs(gap))} {'below' if gap < 0 else 'above'} core earnings"
    elif core_eps is not None:
        words += f", {abs(eps - core_eps):,.2f} {'below' if eps < core_eps else 'above'} core EPS"
    kinds = {"amortisation": own["adjusted_amortization"], "stock pay": own["adjusted_stock_pay"]}
    added = " and ".join(f"{money(amount)} of {name}" for name, amount in kinds.items() if amount)
    return f"{words}." + (f" It adds back {added}, which core earnings bear." if added else "")
