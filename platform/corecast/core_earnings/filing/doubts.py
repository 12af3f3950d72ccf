"""Why a candidate is no item at all, whatever the other candidates are."""

import re
from functools import cached_property

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.business import own_business
from corecast.core_earnings.filing.candidates import DISTINCT, Candidate, Source
from corecast.core_earnings.filing.kinds import family
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.filing.witnesses import Witnesses
from corecast.core_earnings.filing.wording import DISCONTINUED
from corecast.core_earnings.findings import Reported

_SECURITIES_SOLD = re.compile(r"sales? of .*securities|available.for.sale", re.I)
_RUNNING = re.compile(r":(?:AmortizationOfIntangible|(?:Allocated)?ShareBasedCompensation(?:Expense)?$)")


class Doubts:
    """The checks that each candidate of a document must pass."""

    def __init__(self, document: Document, reported: Reported, candidates: list[Candidate]) -> None:
        self._document, self._reported = document, reported
        self._business, self._witnesses = own_business(document), Witnesses(document, reported)
        self._stopped = sum(each.amount for each in candidates if each.kinds[0] == "discontinued_operations")

    def about(self, item: Candidate) -> str | None:
        """Why a candidate is no item, or None if it may be one."""
        category = CATEGORIES[item.kinds[0]]
        # A bank that sells securities far beyond its habit is repositioning its portfolio, and not trading.
        if item.kinds[0] in self._business and not (
            item.is_new and _SECURITIES_SOLD.search(item.description)
        ):
            return self._business[item.kinds[0]]
        if len(item.kinds) == 1 and category.sign * item.amount < 0:
            return "its sign does not fit its kind"
        if self._reported.is_implausible(item.amount):
            return "it dwarfs the company, so its unit is in doubt"
        if item.kinds == ("inventory_write_down",) and not item.is_new and item.source > Source.OWN_TABLE:
            return "nothing shows that it is more than the yearly provision for inventory"
        if item.source >= Source.TAG and (reason := self._witnesses.against(item)):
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

    @cached_property
    def _running(self) -> list[float]:
        facts = self._document.facts.own
        return [value for concept, dimensions, value in facts if not dimensions and _RUNNING.search(concept)]

    def _is_discontinued(self, item: Candidate) -> bool:
        before = self._document.lines[item.line].partition(item.evidence)[0]
        context = [*self._document.titles_above(item.line, 5), before, item.evidence]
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
