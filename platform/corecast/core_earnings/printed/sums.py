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
    """The nearest rows above that give a total, to within one step of rounding if it has digits enough."""
    wanted, step = total.number, total.cell.step
    slack = step * (1.01 if abs(wanted) > 30 * step else 0.01)
    below = 0.0  # the sum of the rows between this one and the total
    for count, row in enumerate(above[: -LONGEST_SUM - 1 : -1] if wanted else []):
        number = row.cell.number
        if count and abs(abs(wanted - number) - abs(below)) <= slack:
            for sign in (
                (-1, 1) if below else (1, -1)
            ):  # Rows of nil are added, unless a period shows otherwise.
                is_equal = abs(number + sign * below - wanted) <= slack and (number or sign > 0)
                if is_equal and _holds_earlier(row, rest := above[-count:], sign, total, slack):
                    return Sum([row, *rest], total) if sign > 0 else Sum(rest, total, True)
        below += number
    return None


def _holds_earlier(first: Row, rest: list[Row], sign: int, total: Row, slack: float) -> bool:
    """Whether a sum holds for an earlier period too. One of many digits need not, as it is no chance."""
    if abs(total.number) > 2000 * total.cell.step or not total.earlier:
        return True
    earlier = first.earlier[0] + sign * sum(row.earlier[0] for row in rest)
    return abs(earlier - total.earlier[0]) <= (2 if total.words.startswith("total") else 1) * slack
