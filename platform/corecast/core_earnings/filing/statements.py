"""Find a report's period, its tables, and among them the income statement and the statement of cash flows."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import product, takewhile

import polars as pl

from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.filing.wording import STEMS
from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.grids import Grid, Row, find_grids
from corecast.core_earnings.printed.layout import is_cell, layout_of
from corecast.core_earnings.printed.rows import is_row
from corecast.filings.reader import Filing

NET_INCOME = re.compile(
    r"^(?:consolidated |total )?\(?net\W+(?:income|earnings|loss|profit)"
    r"|^\(?(?:income|earnings|loss|profit)\W+(?:\w+\) )?(?:attributable|applicable|available|for the"
    r"|of consol)"
    r"|^profit(?: \(loss\))?$"
)
_INCOME_TITLE = re.compile(
    r"^[^|\n]{0,70}(?:statements? of (?:consolidated )?(?:comprehensive )?\(?(?:income|earnings|operations"
    r"|loss|net)"
    r"|(?:income|earnings) statements?|consolidated results of operations)[^\n]{0,90}$",
    re.M,
)
_EXTRACT = re.compile(r"\bdata\b(?! ?\))|selected|summar|parent|pro forma|percent|quarterly|consolidating")
_COSTS = re.compile(r"expense|cost of|costs|administrative")
_CASH_FLOWS = re.compile(
    r"operating activities(?: ?\(\w\))?:?$|to reconcile|^cash .*operations:?$|^operations$", re.M
)
_RESULT = re.compile(r"income|earnings|loss|profit")
_LATER = re.compile(
    r"\n.*(?:cash.*(?:by|in|from|for) (?:continuing )?operat|operating activities)|(?:investing"
    r"|financing) activ"
)
MOST_PRINTINGS = 25  # lines that are tried for one number
QUARTER_DAYS = (80, 115)  # of 12 to 16 weeks


@lru_cache(maxsize=1)
def document_of(filing: Filing) -> "Document":
    """A filing, cut up. The latest is kept, so that two methods share the work."""
    return Document(filing)


class Document:
    """A filing, cut up once for all the readers of its items."""

    def __init__(self, filing: Filing) -> None:
        self.filing, self.layout = filing, layout_of(filing)
        self.lines, self.periods = self.layout.lines, self.layout.periods
        self.grids = list(find_grids(self.layout, filing.identity.period_end))

    @cached_property
    def facts(self) -> pl.DataFrame:
        """The dollar facts of the report's own period."""
        return self.filing.facts.filter(
            pl.col("unit") == "USD",
            pl.col("value") != 0,
            days("period_end", pl.lit(self.filing.identity.period_end, pl.Date)).abs() <= 7,
            days("period_start", "period_end").is_between(
                *QUARTER_DAYS if self.periods.is_quarter else YEAR_DAYS
            ),
        )

    @cached_property
    def income(self) -> Grid | None:
        """The income statement: the first table with its title, or else the first with its rows."""
        found = [
            grid
            for grid in self.grids
            if len(grid.body) > 3
            and _COSTS.search(grid.text)
            and "operating activities" not in grid.text
            and not re.search(r"parent (?:company|only)", grid.title)
            and any(NET_INCOME.match(row.words) and not row.cell.is_percent for row in grid.rows)
        ]

        def rank(grid: Grid) -> tuple[bool, ...]:
            title = _INCOME_TITLE.search(grid.title)
            is_whole = bool(title) and not _EXTRACT.search(
                re.sub(r"(?:share|unit) data", "", title[0] if title else "")
            )
            return is_whole, self._is_in_statements(grid), "per " in grid.text

        best = max(found, key=rank, default=None)
        return best if best and sum(rank(best)) > 1 - rank(best)[0] else None

    @cached_property
    def cash_flows(self) -> tuple[Grid, list[Row]] | None:
        """The statement of cash flows, and its rows from net income to the cash from operations."""
        found = []
        for grid in self.grids:
            if (
                len(grid.body) < 5
                or "ebitda" in grid.text
                or not _CASH_FLOWS.search(f"{grid.title}\n{grid.text}")
            ):
                continue
            start = next((at for at, row in enumerate(grid.rows[:3]) if _RESULT.search(row.words)), None)
            rows = grid.rows[start + 1 :] if start is not None else []
            rows = list(takewhile(lambda row: not _LATER.search(f"{row.heading}\n{row.words}"), rows))
            if len(rows) > 1 and "parent" not in grid.title:
                found.append((grid, rows))
        return max(found, key=lambda each: self._is_in_statements(each[0]), default=None)

    @cached_property
    def tagged_sizes(self) -> set[float]:
        return set(self.facts["value"].abs())

    @cached_property
    def tagged_earlier(self) -> set[float]:
        """The sizes of the facts of any period."""
        return set(self.filing.facts.filter(pl.col("period_start").is_not_null())["value"].drop_nulls().abs())

    @cached_property
    def discussed(self) -> list[int]:
        """The lines of MD&A and of the statements, or every line if either is missing."""
        parts = self.filing.discussion, self.filing.statements
        wanted = {line for part in parts for line in (part or "").split("\n")}
        return [index for index, line in enumerate(self.lines) if line in wanted or not all(parts)]

    def mentions(self, lines: Iterable[int]) -> bool:
        """Whether any of these lines may name an item."""
        return not self._mentioning.isdisjoint(lines)

    @cached_property
    def _mentioning(self) -> set[int]:
        return set(pl.Series(self.lines).str.to_lowercase().str.contains(STEMS).arg_true())

    def grid_at(self, index: int) -> Grid | None:
        return next((grid for grid in self.grids if index in grid.body), None)

    def printings(self, size: float, or_rounded: bool = False) -> Iterator[tuple[int, Figure, float]]:
        """Each line and figure that prints this many dollars of the report's period, and its rounding.

        With `or_rounded`, those that print it more roughly, in two digits or more, count too.
        """
        for scale, places in product((1, 1e3, 1e6, 1e9), (3, 2, 1, 0)):
            digits, rounding = f"{size / scale:,.{places}f}", scale / 10**places
            is_exact = abs(float(digits.replace(",", "")) * scale - size) < 0.5
            if not is_exact and not (or_rounded and size >= 10 * rounding):
                continue
            for index in self._numbers.get(digits, [])[:MOST_PRINTINGS]:
                line = self.lines[index]
                for figure in figures(line) if is_row(line) or f"${digits}" in line else ():
                    if (
                        figure.digits == digits
                        and figure.is_money
                        and (figure.has_dollar_sign or is_cell(line, figure))
                        and self.layout.scale(index, figure) == scale
                        and not self.layout.other_period(index, figure)
                        and not self._is_a_change(index, figure)
                    ):
                        yield index, figure, rounding

    def _is_a_change(self, index: int, figure: Figure) -> bool:
        """Whether a cell is beside the period's own in a table of years, as a change from last year is."""
        rows = grid.rows if (grid := self.grid_at(index)) else []
        return any(
            row.index_ == index and row.earlier and abs(row.number) != float(figure.number) for row in rows
        )

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        found = (
            pl.DataFrame({"line": self.lines})
            .with_row_index()
            .select(
                "index",
                digits=pl.col("line").str.extract_all(r"[0-9][0-9,]*[0-9](?:\.[0-9]+)?|[0-9](?:\.[0-9]+)?"),
            )
        )
        return dict(
            found.explode("digits").unique(maintain_order=True).group_by("digits").agg("index").iter_rows()
        )

    def _is_in_statements(self, grid: Grid) -> bool:
        lines = self.lines[grid.body.start : grid.body.start + 3]
        return "\n".join(lines) in (self.filing.statements or "")
