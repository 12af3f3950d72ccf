"""Which rows were asked for. A name or value that matches nothing is refused, as it is likely a slip."""

from collections.abc import Collection, Iterable
from datetime import date
from difflib import get_close_matches
from typing import Any, NamedTuple

import polars as pl
from pydantic import TypeAdapter, ValidationError

from corecast.base.errors import CorecastError
from corecast.store.schema import Column
from corecast.store.warehouse import Warehouse

Value = str | int | float | date | None
Values = Value | Iterable[Value]
SHOWN = 60  # names in a message


class Condition(NamedTuple):
    sql: str
    parameters: list[Any]


def as_list(values: Values) -> list[Any]:
    """One value or several, as a list."""
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def declared_name(name: str, names: Collection[str], kind: str) -> str:
    """The name as it is declared, whatever its letter case."""
    if found := next((each for each in names if each.lower() == name.strip().lower()), None):
        return found
    raise _unknown(name, names, kind)


def _unknown(name: str, names: Collection[str], kind: str) -> CorecastError:
    nearest = get_close_matches(name.lower(), names, 1)
    advice = f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(list(names)[:SHOWN])}."
    return CorecastError(f"There is no {kind} {name!r}. {advice}")


def condition(
    warehouse: Warehouse, source: str, name: str, sql: str, column: Column, values: list[Any]
) -> Condition:
    """The condition that a column has one of these values. No value becomes part of the SQL."""
    given = [value for value in values if value is not None and str(value).lower() != "null"]
    or_null = f" OR {sql} IS NULL" * (len(given) < len(values))
    if column.kind is pl.String:
        held = warehouse.query(f"SELECT DISTINCT {sql} FROM {source} ORDER BY 1").to_series().drop_nulls()
        found = [match for value in given for match in _matches(str(value), held, name)]
    else:
        try:
            found = list(map(TypeAdapter(column.kind.to_python()).validate_python, given))
        except ValidationError as error:
            first = error.errors()[0]
            raise CorecastError(f"{name} cannot be {first['input']!r}. {first['msg']}.") from None
    return Condition(f"({sql} IN (SELECT try_cast(unnest(?) AS {column.sql_type})){or_null})", [found])


def _matches(value: str, held: pl.Series, name: str) -> pl.Series:
    """The stored values that match, in any letter case and with `*` for any characters."""
    pattern = ".*".join(map(pl.escape_regex, value.strip().split("*")))
    if (found := held.filter(held.str.contains(f"(?is)^{pattern}$"))).is_empty():
        raise _unknown(value, held.str.head(80).to_list(), name)
    return found
