"""Why a candidate is no item at all, whatever the other candidates are."""

import re
from functools import cached_property

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.business import own_business
from corecast.core_earnings.filing.candidates import DISTINCT, Candidate, Source
from corecast.core_earnings.filing.kinds import COSTS, family, kinds_of
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.filing.wording import DISCONTINUED
from corecast.core_earnings.findings import Reported
from corecast.filings.lines import is_title

_BOOKED = re.compile(r"\b(?:recorded|recognized|incurred|included)\b")
_RUNNING = re.compile(r":(?:AmortizationOfIntangible|(?:Allocated)?ShareBasedCompensation(?:Expense)?$)")
LARGE = 0.25  # of income


class Doubts:
    """The checks that each candidate of a document must pass."""

    def __init__(self, document: Document, reported: Reported, candidates: list[Candidate]) -> None:
        self._document, self._reported = document, reported
        self._business = own_business(document)
        self._stopped = sum(each.amount for each in candidates if each.kinds[0] == "discontinued_operations")

    def about(self, item: Candidate) -> str | None:
        """Why a candidate is no item, or None if it may be one."""
        category = CATEGORIES[item.kinds[0]]
        if item.kinds[0] in self._business:
            return self._business[item.kinds[0]]
        if len(item.kinds) == 1 and category.sign * item.amount < 0:
            return "its sign does not fit its kind"
        if self._reported.is_implausible(item.amount):
            return "it dwarfs the company, so its unit is in doubt"
        if item.kinds == ("inventory_write_down",) and not item.is_new and item.source > Source.OWN_TABLE:
            return "nothing shows that it is more than the yearly provision for inventory"
        if item.source == Source.SENTENCE and (reason := self._about_sentence(item)):
            return reason
        if item.is_tax:
            return None
        if (
            item.source > Source.FACE
            and item.size > 10 * DISTINCT * item.step
            and any(map(item.prints, self._running))
        ):
            return "the filing tags this amount as amortisation or stock pay"
        if item.source > Source.FACE and self._stopped and self._is_discontinued(item):
            return "it is a part of discontinued operations, which come out as a whole"
        return None

    def _about_sentence(self, item: Candidate) -> str | None:
        """The statements must not deny a sentence, and a large one must be plain or repeated."""
        document = self._document
        rows = [*(document.income.rows if document.income else []), *(document.cash_flows or (0, []))[1]]
        named = [row for row in rows if item.kinds[0] in kinds_of(row.words)]
        if named and not any(row.number for row in named) and item.kinds[0] not in COSTS:
            return "the statements show none in this period"
        if item.size > LARGE * max(
            abs(self._reported.net_income or 0), abs(self._reported.pretax_income or 0)
        ):
            lines = {index for index, _, _ in document.printings.of(item.size)} | {item.line}
            is_plain = str(document.periods.year) in item.evidence and _BOOKED.search(item.evidence)
            if len(lines) < 2 and item.size not in document.facts.own_sizes and not is_plain:
                return "it is large, and only one sentence gives it"
        return None

    @cached_property
    def _running(self) -> list[float]:
        facts = self._document.facts.own
        return [value for concept, dimensions, value in facts if not dimensions and _RUNNING.search(concept)]

    def _is_discontinued(self, item: Candidate) -> bool:
        *above, line = self._document.lines[max(item.line - 5, 0) : item.line + 1]
        context = [*filter(is_title, above), line.partition(item.evidence)[0], item.evidence]
        if item.source >= Source.TAG and "discontinued operation" in " ".join(context).lower():
            return True
        # The cash flows of a whole company hold the disposals and impairments of what it has discontinued.
        flows = self._document.cash_flows
        is_apart = not flows or re.search("discontinued|continuing", flows[0].text.partition("investing")[0])
        may_be = family(item.kinds[0]) in ("business_sale", "asset_impairment", "other") and not is_apart
        if may_be and item.source != Source.OWN_TABLE and 0 < item.amount / self._stopped <= 3:
            return True
        return any(item.prints(size) for size in self._discontinued)

    @cached_property
    def _discontinued(self) -> set[float]:
        """The amounts that the tags and tables of discontinued operations give."""
        document = self._document
        sizes = {
            value
            for concept, dimensions, value in document.facts.own
            if DISCONTINUED.search(f"{concept} {dimensions}")
        }
        for grid in document.grids:
            if "discontinued" in grid.title:
                sizes |= {row.number * grid.scale for row in grid.rows}
        return sizes
