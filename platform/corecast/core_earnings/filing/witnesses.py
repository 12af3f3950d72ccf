"""What the statements say of an amount that only a tag or a sentence gives."""

import re
from functools import cached_property

from corecast.core_earnings.filing.candidates import Candidate, Source
from corecast.core_earnings.filing.face import non_cash_rows
from corecast.core_earnings.filing.kinds import COSTS, NETTED, kinds_of
from corecast.core_earnings.filing.statements import Document
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.printed.grids import Grid, Row

# Kinds that bring no cash from operations, and so are among the steps from net income to that cash.
_NON_CASH = {*NETTED, "asset_impairment", "goodwill_impairment", "bargain_purchase", "warrants"}
_ROUTINE = re.compile(r"^(?!.*(?:impair|writ)).*(?:depreciation|amortization|compensation|\btax)")
_NO_HOLDER = re.compile(r"\btax|per |shares|comprehensive|^net \(?(?:income|loss|earnings)")
LARGE = 0.25  # of income
SHOWS = 0.4  # of an amount: the least by which a row shows it, as other things in the row may offset it


class Witnesses:
    """The rows of a document's statements, which must bear out whatever is large."""

    def __init__(self, document: Document, reported: Reported) -> None:
        self._document = document
        self._large = LARGE * max(abs(reported.net_income or 0), abs(reported.pretax_income or 0))

    def against(self, item: Candidate) -> str | None:
        """Why the statements do not bear out a tag or a sentence, or None if they do."""
        kind = item.kinds[0]
        if item.source == Source.SENTENCE and kind not in COSTS and self._is_shown_as_nil(kind):
            return "the statements show none in this period"
        if item.size <= self._large or item.is_tax:
            return None
        if not any(_holds(grid, row, item) for grid, row in self._lines):
            return "it is large, and no line of the income statement holds it"
        if kind in _NON_CASH and self._steps and not self._is_a_step(item):
            return "it is large and brings no cash from operations, yet the cash flows do not show it"
        return None

    @cached_property
    def _lines(self) -> list[tuple[Grid, Row]]:
        grid = self._document.income
        return [(grid, row) for row in grid.rows if not _NO_HOLDER.search(row.words)] if grid else []

    @cached_property
    def _steps(self) -> list[tuple[Grid, Row]]:
        flows = self._document.cash_flows
        return [(flows[0], row) for row in non_cash_rows(flows[1])] if flows else []

    def _is_shown_as_nil(self, kind: str) -> bool:
        named = [row for _, row in self._lines + self._steps if kind in kinds_of(row.words)]
        return bool(named) and not any(row.number for row in named)

    def _is_a_step(self, item: Candidate) -> bool:
        """Whether a step of the cash flows has the item's sign and enough of its size.

        A step that is there every year, such as depreciation, counts only by its growth.
        """
        for grid, row in self._steps:
            usual = row.earlier[0] if row.earlier and _ROUTINE.search(row.words) else 0
            if (row.number - usual) * grid.scale / item.amount >= SHOWS:
                return True
        return False


def _holds(grid: Grid, row: Row, item: Candidate) -> bool:
    """Whether a line names an item and is large enough, or has moved enough since an earlier period."""
    is_named = item.kinds[0] in kinds_of(row.words)
    bases = (0,) if is_named or not row.earlier else row.earlier
    return any(abs(row.number - each) * grid.scale >= SHOWS * item.size for each in bases)
