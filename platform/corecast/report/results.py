"""A company's quarters and years, and the history of its adjustments."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.methods import XBRL
from corecast.report.bridges import after_tax
from corecast.report.company import QUARTERS, YEARS, Company
from corecast.report.model import Block, Grid, Line, Section, Text
from corecast.report.wording import DASH, Row, Spell, cell, cents, in_millions, key, label, money, month

share, growth, whole = (partial(cell, spec=spec) for spec in ("z,.1%", "+z,.1%", "z,.0%"))
LINES: tuple[tuple[str, str, Spell | None], ...] = (  # None is millions of dollars
    ("Revenue", "revenue", None),
    ("  on a year before", "revenue_growth", growth),
    ("Net interest income", "net_interest_income", None),
    ("Gross margin", "gross_margin", share),
    ("Operating margin", "operating_margin", share),
    ("Net margin", "net_margin", share),
    ("Net income", "net_income", None),
    ("Core earnings", "core_earnings", None),
    ("  by method", "method", partial(cell, spec="")),
    ("Funds from operations", "ffo", None),
    ("Reported EPS", "eps_diluted", cents),
    ("Core EPS", "core_eps", cents),
    ("Its own adjusted EPS", "adjusted_eps", cents),
    ("Operating cash flow", "operating_cash_flow", None),
    ("Free cash flow", "free_cash_flow", None),
    ("Cash conversion", "cash_conversion", whole),
    ("Accruals", "accruals", share),
)
STRONG = ("revenue", "net_income", "core_earnings")
ABOUT = {
    "quarter": "In millions of dollars, as first reported; EPS is diluted, in dollars. A fourth quarter that "
    "the 10-K does not give is the year less nine months. A dash is unknown.",
    "year": "In millions of dollars, as first reported.",
}
TERMS = {
    "cash_conversion": "Cash conversion is operating cash flow over net income.",
    "accruals": "Accruals are net income less operating cash flow, over assets: high ones tend to reverse.",
    "adjusted_eps": "Its own adjusted EPS shows where a report that was read states it.",
}
RECURS = 0.6  # of the years
LENDS = 0.1  # of revenue


def results_section(company: Company, span: str) -> Iterator[Section]:
    """The last quarters or years, if it has any."""
    periods = [each for each in company.spans(span) if each["net_income"] is not None or each["revenue"]]
    if not (periods := periods[-(YEARS if span == "year" else QUARTERS) :]):
        return
    dollars, lines = in_millions(each["net_income"] for each in periods), []
    for name, column, spell in LINES:
        values = [each[column] for each in periods]
        if set(values) - {None, XBRL} and (column != "net_interest_income" or _lends(periods)):
            lines.append(Line([name, *map(spell or dollars, values)], column in STRONG))
    gaps = (f"{label(p)} has no core earnings: {p['why_no_core']}." for p in periods if p["why_no_core"])
    terms = (words for column, words in TERMS.items() if any(each[column] for each in periods))
    about = Text(" ".join([ABOUT[span], *terms, *gaps]), "note")
    yield Section(f"{span.title()}s", [_across(company, periods, lines), about])


def _lends(periods: list[Row]) -> bool:
    """Whether interest is its business. Other companies tag their net interest too."""
    return any((each["net_interest_income"] or 0) > LENDS * (each["revenue"] or 0) for each in periods)


def adjustments_section(company: Company) -> Iterator[Section]:
    """Each kind of item by year, which shows a company whose one-off charges come every year."""
    years = [each for each in company.spans("year") if company.bridges_of[each["accession"]]][-YEARS:]
    kinds: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(years))
    for n, year in enumerate(years):
        for item in company.bridges_of[year["accession"]][0]["items"] or []:
            kinds[CATEGORIES.get(item["category"], CATEGORIES["other"]).description][n] += after_tax(item)
    if not kinds:
        return
    ranked = sorted(kinds.items(), key=lambda each: -sum(map(abs, each[1])))
    dollars = in_millions((amount for amounts in kinds.values() for amount in amounts), "+")
    totals = [sum(amounts) for amounts in zip(*kinds.values(), strict=True)]
    incomes = [abs(year["net_income"] or 0) for year in years]
    lines = [Line([name, *(dollars(each) if each else "" for each in amounts)]) for name, amounts in ranked]
    lines += [
        Line(["All items", *(dollars(each) if each else "none" for each in totals)], True),
        Line(
            [
                "  over net income",
                *(
                    "" if not t else f"{t / i:+z,.0%}" if i else DASH
                    for t, i in zip(totals, incomes, strict=True)
                ),
            ]
        ),
    ]
    blocks: list[Block] = []
    for name, amounts in ranked:
        charged = sum(each > 0 for each in amounts)
        if charged >= max(3, RECURS * len(years)) and sum(amounts) > 0.01 * sum(incomes):
            words = (
                f"{name}: a charge in {charged} of the last {len(years)} years, {money(sum(amounts))} in all."
            )
            blocks.append(Text(f"{words} What comes so often may be a running cost.", "point"))
    about = (
        "In millions of dollars after tax, by each year's best method. A plus is a charge that is added back."
    )
    yield Section("History of adjustments", [*blocks, _across(company, years, lines), Text(about, "note")])


def _across(company: Company, periods: list[Row], lines: list[Line]) -> Grid:
    """A table with a column a period, which leads to its report's bridge."""
    headers = [f"{label(each)}\n{month(each['period_end'])}" for each in periods]
    links = [
        f"#{each['cik']}/{key(each)}" if company.bridges_of[each["accession"]] else each["url"]
        for each in periods
    ]
    return Grid(["", *headers], lines, [None, *links], across=True)
