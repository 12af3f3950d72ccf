"""Find a table's header among its first rows, and make sure that no data is above it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.userfiles.sheet import Field, places

Fields = Mapping[str, Field]
Row = Sequence[str]


def best_header(rows: Iterable[Row], fields: Fields, keys: Row) -> tuple[int, list[Row]]:
    """How many fields the best header names, and the rows down to it."""
    rows, most, end = list(rows), 0, 0
    for count, row in enumerate(rows, 1):
        if len(found := _named(row, fields, keys)) > most:
            most, end = len(found), count
    return most, rows[:end]


def refuse_data_above(path: Path, top: Sequence[Row], fields: Fields, keys: Row) -> None:
    """Raise if a row above the header, which is the last of `top`, is data and not a title.

    That happens where tables are stacked, or where a sort has moved the header. One value shows a row to be
    data under an earlier header. Otherwise it takes two, as a title may hold a date or a count.
    """
    columns = _named(top[-1], fields, keys)
    enough = min(2, sum(fields[name].parse is not str for name in columns))
    for line, row in enumerate(top[:-1], 1):
        if earlier := _named(row, fields, keys):
            columns, enough = earlier, 1
            continue
        cells = [(fields[name], row[at].strip()) for name, at in columns.items() if "".join(row[at : at + 1])]
        if len(cells) >= min(2, len(columns)) and sum(_is_value(*each) for each in cells) >= max(enough, 1):
            raise CorecastError(
                f"{path}, line {line}: this row is above the header in line {len(top)}. "
                "Put all rows below one header, or remove that line."
            )


def _named(row: Row, fields: Fields, keys: Row) -> dict[str, int]:
    """Where a row names each field, if it could be a header. A comment of one cell could not."""
    is_comment = bool(row) and row[0].startswith("#") and not any(row[1:])
    found = places(row, fields) if any(map(str.isalpha, "".join(row))) and not is_comment else {}
    return found if found.keys() & keys else {}


def _is_value(field: Field, cell: str) -> bool:
    """Whether a cell has the form that its field asks for. Free text has no form."""
    try:
        field.parse(cell)
    except ValueError:
        return False
    return field.parse is not str
