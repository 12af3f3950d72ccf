"""Where a document prints a given amount of dollars."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import product

import polars as pl

from corecast.core_earnings.printed.amounts import Figure, figures
from corecast.core_earnings.printed.grids import Grid
from corecast.core_earnings.printed.layout import Layout, is_cell
from corecast.core_earnings.printed.rows import is_row

_DIGITS = r"[0-9](?:[0-9,]*[0-9])?(?:\.[0-9]+)?"
MOST_LINES = 25  # that are tried for one number


class Printings:
    """An index of a document's numbers."""

    def __init__(self, layout: Layout, grids: list[Grid]) -> None:
        self._layout, self._amounts = layout, cache(self._find_amounts)
        self.grids = {index: grid for grid in grids for index in grid.body}  # by line

    def of(self, size: float, or_rounded: bool = False) -> Iterator[tuple[int, Figure, float]]:
        """Each line and figure that prints this many dollars of the report's period, and its rounding.

        With `or_rounded`, those that print it more roughly, in two digits or more, count too.
        """
        for scale, places in product((1, 1e3, 1e6, 1e9), (3, 2, 1, 0)):
            digits, rounding = f"{size / scale:,.{places}f}", scale / 10**places
            is_exact = abs(float(digits.replace(",", "")) * scale - size) < 0.5
            if not is_exact and not (or_rounded and size >= 10 * rounding):
                continue
            for index in self._lines.get(digits, [])[:MOST_LINES]:
                for figure in self._amounts(index).get(digits, ()):
                    if self._layout.scale(index, figure) == scale and self._is_own(index, figure):
                        yield index, figure, rounding

    def _is_own(self, index: int, figure: Figure) -> bool:
        """Whether a figure is of the report's period. In a table of years, a column of changes is not."""
        rows = self.grids[index].rows if index in self.grids else []
        own = [abs(row.number) for row in rows if row.index_ == index and row.earlier]
        return own in ([], [float(figure.number)]) and not self._layout.other_period(index, figure)

    def _find_amounts(self, index: int) -> dict[str, list[Figure]]:
        """A line's cells and amounts of dollars, by their digits."""
        line, found = self._layout.lines[index], defaultdict(list)
        for figure in figures(line) if "$" in line or is_row(line) else ():
            if figure.is_money and (figure.has_dollar_sign or is_cell(line, figure)):
                found[figure.digits].append(figure)
        return found

    @cached_property
    def _lines(self) -> dict[str, list[int]]:
        """The lines in which each run of digits occurs."""
        runs = pl.DataFrame({"digits": pl.Series(self._layout.lines).str.extract_all(_DIGITS)})
        pairs = runs.with_row_index().explode("digits").unique(maintain_order=True)
        return dict(pairs.group_by("digits").agg("index").iter_rows())
