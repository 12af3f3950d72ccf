"""Which rows of a table add up to which."""

from collections.abc import Iterator
from typing import NamedTuple

from corecast.core_earnings.printed.grids import Row

LONGEST_SUM = 25  # rows


class Sum(NamedTuple):
    """Rows that make a total: by adding up, or by being taken from the row above them."""

    parts: list[Row]
    total: Row
    is_deducted: bool = False


def find_sums(rows: list[Row]) -> Iterator[Sum]:
    """Each total with its parts, from the top down. A subtotal then stands for its parts in later sums."""
    above: list[Row] = []
    for row in rows:
        if found := _sum_to(row, above):
            yield found
            del above[len(above) - len(found.parts) - found.is_deducted :]
        above.append(row)


def _sum_to(total: Row, above: list[Row]) -> Sum | None:
    if not total.number:
        return None
    parts: list[Row] = []
    for row in above[: -LONGEST_SUM - 1 : -1]:
        if parts and row.number and _adds_up([row], parts, total):
            return Sum(parts, total, is_deducted=True)
        parts = [row, *parts]
        if len(parts) > 1 and _adds_up(parts, [], total):
            return Sum(parts, total)
    return None


def _adds_up(added: list[Row], deducted: list[Row], total: Row) -> bool:
    """Whether the rows give the total, within rounding. One of few digits must do so in another
    column too.
    """
    slack = total.cell.step * (1.01 if abs(total.number) > 30 * total.cell.step else 0.01)
    if abs(sum(row.number for row in added) - sum(row.number for row in deducted) - total.number) > slack:
        return False
    if abs(total.number) > 2000 * total.cell.step or not total.earlier:
        return True
    earlier = sum(row.earlier[0] for row in added) - sum(row.earlier[0] for row in deducted)
    return abs(earlier - total.earlier[0]) <= 2.01 * total.cell.step
