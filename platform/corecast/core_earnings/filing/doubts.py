"""Why a candidate is no item at all, whatever the other candidates are."""

import re
from functools import cached_property

from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.business import own_business
from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.findings import Reported

USUAL_RATE = 0.21
TAX_SLACK = 0.1  # of pre-tax income


class Doubts:
    def __init__(self, document: Document, reported: Reported, candidates: list[Candidate]) -> None:
        self._document, self._reported = document, reported
        self._business = own_business(document)
        self._has_discontinued = any(each.kinds[0] == "discontinued_operations" for each in candidates)

    def about(self, item: Candidate) -> str | None:
        category = CATEGORIES[item.kinds[0]]
        if item.kinds[0] in self._business:
            return self._business[item.kinds[0]]
        if len(item.kinds) == 1 and category.sign * item.amount < 0:
            return "its sign does not fit its kind"
        if self._reported.is_implausible(item.amount):
            return "it dwarfs the company, so its unit is in doubt"
        if item.kinds == ("inventory_write_down",) and not item.is_new and item.source > Source.OWN_TABLE:
            return "nothing shows that it is more than the yearly provision for inventory"
        if item.is_tax:
            return self._about_tax(item)
        if item.source > Source.FACE and self._has_discontinued and self._is_discontinued(item):
            return "it is a part of discontinued operations, which come out as a whole"
        return None

    def _about_tax(self, item: Candidate) -> str | None:
        """A tax item must explain the tax: without it, the tax is not much further from a usual one."""
        pretax, tax = self._reported.pretax_income, self._reported.income_tax
        if pretax is None or tax is None:
            return "the statement shows no tax for it to be a part of"
        excess = tax - USUAL_RATE * max(pretax, 0)
        if abs(excess - item.amount) > abs(excess) + TAX_SLACK * max(pretax, 0):
            return "other rows of the tax reconciliation offset it, so the tax does not show it"
        return None

    def _is_discontinued(self, item: Candidate) -> bool:
        above = self._document.lines[max(item.line - 4, 0) : item.line + 1]
        if item.source >= Source.TAG and "discontinued operation" in " ".join(above).lower():
            return True
        return any(item.prints(size) for size in self._discontinued)

    @cached_property
    def _discontinued(self) -> set[float]:
        """The amounts that the tags, tables and paragraphs about discontinued operations give."""
        document = self._document
        sizes = {
            value
            for concept, dimensions, value in document.facts.select("concept", "dimensions", "value").rows()
            if re.search(r"(?<!Not)Discontinued", f"{concept} {dimensions}")
        }
        for grid in document.grids:
            if "discontinued" in grid.title:
                sizes |= {row.number * grid.scale for row in grid.rows}
        return sizes
