"""The non-recurring items with their switches, and the bridge whose formulas add them up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import isclose

from corecast.core_earnings.categories import CATEGORIES
from corecast.report.bridges import after_tax
from corecast.report.company import Company
from corecast.report.wording import Row, label
from corecast.workbook.sheets import (
    CENTS,
    MILLION,
    PLAIN,
    SHARE,
    TEXT,
    Cell,
    Line,
    Sheet,
    in_millions,
    known,
    section,
)
from corecast.workbook.statements import PER_SHARE, stated

# The columns of the sheet Items from B on, which the formulas below name by letter
COLUMNS = {
    "On": 6,
    "Kind": 34,
    "Item": 44,
    "Amount": 11,
    "Tax rate": 9,
    "Added back": 12,
    "Why that rate": 26,
    "Method": 10,
    "Basis": 10,
    "Evidence": 90,
}
FIGURES = ("On", "Amount", "Tax rate", "Added back")
ADDED_BACK = "B{row}*SUMIFS(Kinds!$B:$B,Kinds!$A:$A,C{row})*E{row}*(1-F{row})"
OF_KIND = 'SUMIFS(Items!$G:$G,Items!$A:$A,"{report}",Items!$C:$C,$A{{row}})'
SHARED = ("minority_interest", "discontinued_operations")  # kinds that a minority's share is not taken of
Terms = Counter[str]  # the reports whose items make a period's: 1 for each that is added, -1 if taken away


class Items:
    """The items of each of a company's reports, by the best method that it has."""

    def __init__(self, company: Company) -> None:
        self._company = company
        self._bridges = {
            report: held[0] for report in company.reports if (held := company.bridges_of[report])
        }

    def sheets(self) -> list[Sheet]:
        headings = [Cell(name, format=PLAIN if name in FIGURES else TEXT) for name in COLUMNS]
        lines = [line for report in reversed(self._bridges) for line in self._lines(report)]
        items = Sheet(
            "Items",
            "Put 0 under On to leave an item in core earnings. In millions of dollars; a charge is positive.",
            [16, *COLUMNS.values()],
            [Line("Report", headings)],
            lines,
            switches=1,
            notes=[] if lines else ["No non-recurring item was found."],
        )
        kinds = Sheet(
            "Kinds",
            "Put 0 under On to leave every item of a kind in core earnings.",
            [52, 6],
            [Line("Kind", [Cell("On")])],
            [Line(kind, [Cell(1.0)], format=PLAIN) for kind in self._kinds],
            switches=1,
        )
        return [items, kinds]

    def bridge(self, periods: Sequence[Row]) -> tuple[list[Line], Line]:
        """The lines from net income to core earnings and core EPS; and, apart, that of core earnings."""
        terms = [self._terms(each) if _gap(each) is not None else Terms() for each in periods]
        steps = [
            Line(kind, [self._of_kind(kind, each) for each in terms], f"kind_{n}")
            for n, kind in enumerate(self._kinds)
        ]
        unlisted = [
            (_gap(period) or 0) - self._sum(each) for period, each in zip(periods, terms, strict=True)
        ]
        cells = [Cell(left / MILLION if abs(left) >= 1 else None) for left in unlisted]
        steps = known([*steps, Line("Items with no switch: see About", cells, "unlisted")])
        total = f"SUM({{{steps[0].name}}}:{{{steps[-1].name}}})" if steps else "0"

        def line(words: str, cells: Iterator[Cell], name: str, is_total: bool = False) -> Line:
            shown = [Cell() if _gap(p) is None else cell for p, cell in zip(periods, cells, strict=True)]
            return Line(words, shown, name, is_total=is_total)

        cores = (Cell(in_millions(p["core_earnings"]), "{net_income}+{items}", p["url"]) for p in periods)
        core = line("Core earnings", cores, "core", is_total=True)
        lines = [
            line(
                "Net income", (Cell(in_millions(p["net_income"]), "{net_income}") for p in periods), "start"
            ),
            *steps,
            line("All items, after tax", (Cell(in_millions(_gap(p)), total) for p in periods), "items"),
            core,
            Line(
                "Method", [Cell(p["method"] or "none", tip=p["why_no_core"]) for p in periods], format=PLAIN
            ),
        ]
        return section("From net income to core earnings", lines), core

    @cached_property
    def _kinds(self) -> list[str]:
        held = {_kind(item) for report in self._bridges for item in self._items(report)}
        return [each.description for each in CATEGORIES.values() if each.description in held]

    @cached_property
    def _names(self) -> dict[str, str]:
        """Each report's label. After a change of fiscal year two can share one, and get their dates too."""
        reports = self._company.reports
        counts = Counter(map(label, reports.values()))
        return {
            report: label(each) + f" to {each['period_end']}" * (counts[label(each)] > 1)
            for report, each in reports.items()
        }

    def _items(self, report: str) -> list[Row]:
        return self._bridges.get(report, {}).get("items") or []

    def _lines(self, report: str) -> Iterator[Line]:
        for n, item in enumerate(self._items(report)):
            bridge = self._bridges[report]
            amount = Cell(in_millions(item["amount"]), self._minority(report, item), bridge["url"], report)
            cells = (
                Cell(1.0, format=PLAIN),
                Cell(_kind(item), format=TEXT),
                Cell(item["description"], format=TEXT),
                amount,
                Cell(item["tax_effect"] / (item["amount"] or 1), format=SHARE),
                Cell(after_tax(item) / MILLION, ADDED_BACK),
                *(Cell(text, format=TEXT) for text in (item["tax_reason"], bridge["method"], item["basis"])),
                Cell(" ".join((item["evidence"] or "").split()), format=TEXT),
            )
            yield Line(self._names[report], cells, f"{report} {n}")

    def _minority(self, report: str, item: Row) -> str | None:
        """The formula of a minority's inferred share, which follows the report's other items."""
        others = {n: each for n, each in enumerate(self._items(report)) if each["category"] not in SHARED}
        total = sum(map(after_tax, others.values()))
        if (item["category"], item["basis"]) != (SHARED[0], "inferred") or not total:
            return None
        cells = (f"G{{rows[{report} {n}]}}" for n in others)
        return f"{item['amount'] / total!r}*SUM({','.join(cells)})"

    def _of_kind(self, kind: str, terms: Terms) -> Cell:
        held = {r: sign for r, sign in terms.items() if sign and kind in map(_kind, self._items(r))}
        parts = (
            ("+" if sign > 0 else "-") + OF_KIND.format(report=self._names[r]) for r, sign in held.items()
        )
        return Cell(self._sum(terms, kind) / MILLION, "".join(parts).removeprefix("+")) if held else Cell()

    def _sum(self, terms: Terms, kind: str | None = None) -> float:
        return sum(
            sign * after_tax(item)
            for report, sign in terms.items()
            for item in self._items(report)
            if kind in (None, _kind(item))
        )

    def _terms(self, period: Row) -> Terms:
        """A fourth quarter is the year less three quarters, if they give it. Twelve months are four."""
        own = Terms([period["accession"]])
        if period["span"] == "year" or (period["span"] == "quarter" and period["fiscal_quarter"] < 4):
            return own
        quarters = [q for q in self._company.spans("quarter") if q["period_end"] <= period["period_end"]][-4:]
        if period["span"] == "ttm":
            total = Terms()
            for quarter in quarters:
                total.update(self._terms(quarter))
            return total
        own.subtract(q["accession"] for q in quarters[:-1] if q["fiscal_year"] == period["fiscal_year"])
        gap = _gap(period)
        return own if gap is not None and abs(self._sum(own) - gap) < 1 else Terms()


def per_share(periods: Sequence[Row]) -> list[Line]:
    """The figures per share as they were filed and, after a split, in today's shares too."""
    core = Line("Core EPS", list(map(_core_eps, periods)), "core_eps", CENTS, is_total=True)
    own = [Cell(p["adjusted_eps"] and p["adjusted_eps"] * p["split"], url=p["url"]) for p in periods]
    lines = [*(stated(periods, name) for name in PER_SHARE), core]
    lines.append(Line("The company's own adjusted EPS", own, format=CENTS))
    if any(each["split"] != 1 for each in periods):
        lines.append(
            Line("Today's shares for each share then", [Cell(p["split"]) for p in periods], "split", CENTS)
        )
        for line in (stated(periods, "eps_diluted"), core):
            cells = [
                Cell(value / each["split"], f"{{{line.name}}}/{{split}}")
                if isinstance(value, float)
                else Cell()
                for (value, *_), each in zip(line.cells, periods, strict=True)
            ]
            lines.append(Line(f"{line.label}, in today's shares", cells, format=CENTS))
    return section("Per share, as filed", lines)


def _core_eps(period: Row) -> Cell:
    """Reported EPS plus the items per share. Where a document gave those, the statements have no formula."""
    if period["core_eps"] is None:
        return Cell()
    core, eps, shares = period["core_eps"] * period["split"], period["eps_diluted"], period["diluted_shares"]
    is_live = eps is not None and shares and isclose(eps + (_gap(period) or 0) / shares, core, abs_tol=1e-6)
    return Cell(core, "{eps_diluted}+{items}/{diluted_shares}" if is_live else None, period["url"])


def _gap(period: Row) -> float | None:
    """Core earnings less net income."""
    core, income = period["core_earnings"], period["net_income"]
    return None if core is None or income is None else core - income


def _kind(item: Row) -> str:
    return CATEGORIES.get(item["category"], CATEGORIES["other"]).description
