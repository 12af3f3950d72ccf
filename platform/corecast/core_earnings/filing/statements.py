"""A report's tables, and among them the income statement and the statement of cash flows."""

import re
from functools import cache, cached_property, lru_cache
from itertools import takewhile

import polars as pl

from corecast.core_earnings.filing.facts import Facts
from corecast.core_earnings.filing.printings import Printings
from corecast.core_earnings.printed.grids import Grid, Row, find_grids
from corecast.core_earnings.printed.layout import layout_of
from corecast.core_earnings.printed.sums import find_sums
from corecast.filings.lines import is_title
from corecast.filings.reader import Filing

NET_INCOME = re.compile(
    r"^(?:consolidated |total )?\(?net\W+(?:income|earnings|loss|profit)"
    r"|^\(?(?:income|earnings|loss|profit)\W+(?:\w+\) )?(?:attributable|applicable|available|for the"
    r"|of consol)"
    r"|^profit(?: \(loss\))?$"
)
_INCOME_TITLE = re.compile(
    r"^\|? ?[^|\n]{0,70}(?:statements? of (?:consolidated )?(?:comprehensive )?\(?(?:income|earnings"
    r"|operations"
    r"|loss|net)"
    r"|(?:income|earnings) statements?|consolidated results of operations)[^\n]{0,90}$",
    re.M,
)
_EXTRACT = re.compile(
    r"(?<!share )(?<!unit )\bdata\b(?! ?\))|selected|summar|parent|pro forma|percent|quarterly|consolidating"
)
_COSTS = re.compile(r"expense|cost of|costs|administrative")
_CASH_FLOWS = r"operating activities(?: ?\(\w\))?:?$|to reconcile|^cash .*operations:?$|^operations$"
_RESULT = re.compile(r"income|earnings|loss|profit")
_LATER = re.compile(
    r"\n.*(?:cash.*(?:by|in|from|for) (?:continuing )?operat|operating activities)|(?:investing"
    r"|financing) activ"
)


@lru_cache(maxsize=1)
def document_of(filing: Filing) -> "Document":
    """A filing, cut up. The latest is kept, so that two methods share the work."""
    return Document(filing)


class Document:
    """A filing, cut up once for all the readers of its items."""

    def __init__(self, filing: Filing) -> None:
        self.filing, self.layout = filing, layout_of(filing)
        self.lines, self.periods = self.layout.lines, self.layout.periods
        self.as_printed = filing.text.split("\n")  # `lines` has bars between the cells of plain text too
        self.grids = list(find_grids(self.layout, filing.identity.period_end))
        self.lines_with = cache(self._find_lines)
        self.sums = cache(lambda grid: list(find_sums(grid.rows)))

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.filing.facts, self.periods)

    @cached_property
    def printings(self) -> Printings:
        return Printings(self.layout, self.grids)

    @cached_property
    def income(self) -> Grid | None:
        """The income statement: the first table with its title, or else one among the statements with EPS."""
        found = [
            grid
            for grid in self.grids
            if len(grid.body) > 3
            and _COSTS.search(grid.text)
            and "operating activities" not in grid.text
            and not re.search(r"parent (?:company|only)", grid.title)
            and any(NET_INCOME.match(row.words) and not row.cell.is_percent for row in grid.rows)
        ]

        def rank(grid: Grid) -> tuple[bool, bool, bool]:
            title = _INCOME_TITLE.search(grid.title)
            return (
                bool(title and not _EXTRACT.search(title[0])),
                self._is_in_statements(grid),
                "per " in grid.text,
            )

        return max((grid for grid in found if rank(grid) >= (False, True, True)), key=rank, default=None)

    @cached_property
    def cash_flows(self) -> tuple[Grid, list[Row]] | None:
        """The statement of cash flows, and its rows from net income to the cash from operations."""
        found = []
        opening = self.lines_with(_CASH_FLOWS)
        for grid in self.grids:
            if len(grid.body) < 5 or "ebitda" in grid.text or opening.isdisjoint([*grid.lead, *grid.body]):
                continue
            start = next((at for at, row in enumerate(grid.rows[:3]) if _RESULT.search(row.words)), None)
            rows = grid.rows[start + 1 :] if start is not None else []
            rows = list(takewhile(lambda row: not _LATER.search(f"{row.heading}\n{row.words}"), rows))
            if len(rows) > 1 and "parent" not in grid.title:
                found.append((grid, rows))
        return max(found, key=lambda each: self._is_in_statements(each[0]), default=None)

    @cached_property
    def discussed(self) -> list[int]:
        """The lines of MD&A and of the statements, or every line if either is missing."""
        parts = self.filing.discussion, self.filing.statements
        wanted = {line for part in parts for line in (part or "").split("\n")}
        return [index for index, line in enumerate(self.as_printed) if line in wanted or not all(parts)]

    def titles_above(self, index: int, reach: int) -> list[str]:
        """The titles among the few lines above one, in lower case and without a note's number."""
        lines = (line.lstrip("0123456789.()- ") for line in self.lines[max(index - reach, 0) : index])
        return [line.lower() for line in lines if is_title(line)]

    def grids_with(self, pattern: str) -> list[Grid]:
        """The tables with a row that matches a pattern in lower case."""
        lines = self.lines_with(pattern)
        return [grid for grid in self.grids if not lines.isdisjoint(grid.body)]

    def _find_lines(self, pattern: str) -> set[int]:
        # Polars is many times quicker where a word's edge is ASCII's.
        return set(self._lower.str.contains(pattern.replace(r"\b", r"(?-u:\b)")).arg_true())

    @cached_property
    def _lower(self) -> pl.Series:
        return pl.Series(self.lines).str.to_lowercase()

    def _is_in_statements(self, grid: Grid) -> bool:
        lines = self.as_printed[grid.body.start : grid.body.start + 3]
        return "\n".join(lines) in (self.filing.statements or "")
