"""From a table's cells to typed columns, or to a message that names the line at fault."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import polars as pl

from corecast.base.errors import CorecastError
from corecast.userfiles import values
from corecast.userfiles.values import BLANK, day, day_or_month, number, tidy, whole_number

Parser = Callable[..., Any]
KINDS: dict[Parser, type[pl.DataType]] = {day: pl.Date, day_or_month: pl.Date, whole_number: pl.Int64}
TIME = r"[ T]\d\d?:\d\d.*"
ISO_DAY = rf"^(1[89]|[2-9]\d)\d\d-\d\d-\d\d({TIME})?$"
SURPLUS = "surplus"  # the cell after the last that the header has a place for
UNSAVED = "=?"  # stands for a workbook's formula that has no saved value


class Field(NamedTuple):
    """A column: how to read a cell, and the other headings that it goes by."""

    parse: Parser
    aliases: tuple[str, ...] = ()


def places(header: Sequence[str], fields: Mapping[str, Field]) -> dict[str, int]:
    """Where each field is in a header: under its own name, or else under the first alias that is there."""
    known: dict[str, int] = {}
    # `Close %` is not `Close`.
    shortest_last = sorted(enumerate(header), key=lambda it: len(it[1].strip()))[::-1]
    for spell in (_normalised, str.strip):  # an exact heading wins, as A+ is not A-
        known |= {spell(name): place for place, name in shortest_last if spell(name)}
    if header and not header[0].strip():
        known[""] = 0
    return {
        name: known[spelling]
        for name, field in fields.items()
        for alias in reversed((name, *field.aliases))
        for spelling in (_normalised(alias), alias)
        if spelling in known
    }


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table whose cells are not yet read. Readers of odd layouts pick its rows and columns first."""

    path: Path
    cells: pl.DataFrame  # `line`, and a column for each place in the header: "0", "1" and so on
    header: Sequence[str]
    positions: Mapping[str, int]  # of the fields that the header names
    titles: Sequence[Sequence[str]] = ()  # the rows above the header
    mark: str | None = "."  # the decimal mark, unless the cells show another

    def text(self, name: str) -> pl.Expr:
        """A field's cells, as text."""
        return pl.col(str(self.positions[name])).cast(pl.String)

    def filter(self, keep: pl.Expr) -> "Sheet":
        return replace(self, cells=self.cells.filter(keep))

    def without(self, name: str, codes: str) -> "Sheet":
        """Blank the cells of a field that match a pattern, such as a vendor's codes for what is missing."""
        if name not in self.positions:
            return self
        column = pl.col(str(self.positions[name]))
        kept = pl.when(~self.text(name).str.contains(codes)).then(column)
        return replace(self, cells=self.cells.with_columns(kept))

    def is_words(self, place: int) -> bool:
        """Whether a column holds something, and no number."""
        if (cells := self.cells[str(place)]).dtype.is_numeric():
            return False
        some = tidy(cells.drop_nulls().head(1000).cast(pl.String), BLANK)
        return some.count() > 0 and not any(values.numbers(some, mark).count() for mark in ".,")

    def parse(self, fields: Mapping[str, Field], required: str) -> pl.DataFrame:
        """A typed column for each of the fields that the file has.

        The file as a whole may settle what one cell cannot: `1,234`, or `03/01/2024`.
        """
        raw = {name: self._cells(name, fields[name].parse) for name in fields if name in self.positions}
        self._check_rows(fields)
        texts = {name: cells for name, cells in raw.items() if cells.dtype == pl.String}
        figures = {name: cells for name, cells in texts.items() if fields[name].parse is number}
        dates = [cells for name, cells in texts.items() if KINDS.get(fields[name].parse) is pl.Date]
        orders = cache(lambda: values.date_orders(pl.concat(cells.unique() for cells in dates)))
        raw |= {
            name: self._parse_column(texts[name], fields[name].parse, orders)
            for name in texts
            if name not in figures
        }
        raw |= {name: self._numbers(figures[name], mark) for name, mark in self._marks(figures).items()}
        if raw[required].has_nulls():
            self._refuse_cell(required, raw[required].is_null(), "gives no value")
        return pl.DataFrame(raw)

    def _cells(self, name: str, parse: Parser) -> pl.Series:
        """A field's cells: as text, unless a typed file has the values already."""
        place = self.positions[name]
        cells, heading = self.cells[str(place)].alias(name), self.header[place]
        for twin in range(place + 1, len(self.header)) if heading else ():
            if self.header[twin] == heading and not cells.equals(self.cells[str(twin)]):
                raise CorecastError(f"{self.path} has two columns named {heading!r}. Rename or remove one.")
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
            raise CorecastError(f"{self.path} holds {cells.dtype} under {heading!r}. Give plain values.")
        if cells.dtype == pl.String and (cells == UNSAVED).any():
            fix = "open the workbook in a spreadsheet and save it, or type the value"
            self._refuse(cells == UNSAVED, f"the {heading} is a formula with no saved value; {fix}")
        if cells.dtype.is_float():
            cells = cells.set(~cells.is_finite(), None)
        if parse is number and cells.dtype.is_numeric():
            return cells.cast(pl.Float64)
        if cells.dtype in (pl.Date, pl.Datetime):
            cells = cells.dt.date()
        return cells if cells.dtype == pl.Date == KINDS.get(parse) else cells.cast(pl.String)

    def _check_rows(self, fields: Mapping[str, Field]) -> None:
        if SURPLUS in self.cells and (surplus := self.cells[SURPLUS].str.contains(r"\S")).any():
            fix = "put decimal commas and text with commas in quotes, or separate the cells with semicolons"
            self._refuse(surplus, f"it has more cells than the header; {fix}")
        # A row of totals holds only figures beside its label. One with a date or a name is about TOTAL.
        labels = [
            at
            for name, at in self.positions.items()
            if at and name in fields and fields[name].parse not in (number, whole_number)
        ]
        for line, *row in self.cells.tail(1).rows():
            is_total = re.fullmatch(r"\s*(grand )?totals?:?\s*", str(row[0]), re.I)
            if is_total and not any(re.search(r"\w", str(row[at] or "")) for at in labels):
                self._refuse(self.cells["line"] == line, f"{row[0]!r} seems to sum up the other rows")

    def _marks(self, figures: Mapping[str, pl.Series]) -> dict[str, str | None]:
        """Each column's decimal mark: its own, or else the other columns'."""
        if self.mark and not any(cells.str.contains(",", literal=True).any() for cells in figures.values()):
            return dict.fromkeys(figures, self.mark)
        own = {name: values.decimal_mark(cells) for name, cells in figures.items()}
        shown = set(own.values()) - {None} or {self.mark}
        return {name: mark or (next(iter(shown)) if len(shown) == 1 else None) for name, mark in own.items()}

    def _numbers(self, cells: pl.Series, mark: str | None) -> pl.Series:
        found = values.numbers(cells, mark)
        if found.null_count() > cells.null_count():
            unread = cells.filter(found.is_null()).unique(maintain_order=True)
            for cell in unread.filter(tidy(unread, BLANK).is_not_null()).head(1):
                self._refuse_cell(cells.name, cells == cell, values.why_no_number(cell))
        return found

    def _parse_column(
        self, cells: pl.Series, parse: Parser, orders: Callable[[], tuple[bool, ...]]
    ) -> pl.Series:
        """Parse a column that is not of numbers. Each distinct cell is read once."""
        kind = KINDS.get(parse)
        if kind is pl.Date and cells.str.contains(ISO_DAY).all():
            with suppress(pl.exceptions.PolarsError):
                return cells.str.head(10).str.to_date("%F")
        distinct = cells.drop_nulls().unique(maintain_order=True)
        if parse is str:  # NA and NAN are real tickers, so text is blank only when it is empty
            found = tidy(distinct)
            return cells if found.equals(distinct) else cells.replace_strict(distinct, found)
        words = tidy(distinct, BLANK)
        if kind is pl.Date:
            words, parse = words.str.replace(TIME, ""), partial(parse, orders=orders())
        read = []
        for cell, word in zip(distinct, words, strict=True):
            try:
                read.append(word and parse(word))
            except ValueError as error:
                self._refuse_cell(cells.name, cells == cell, str(error))
        order = cells.replace_strict(distinct, range(len(distinct)), default=None).cast(pl.UInt32)
        return pl.Series(cells.name, read, kind, strict=False).gather(order)

    def _refuse_cell(self, name: str, faulty: pl.Series, fault: str) -> NoReturn:
        cell = (self.cells.filter(faulty).select(self.text(name))[0, 0] or "").strip()
        heading = self.header[self.positions[name]][:40] or name
        self._refuse(faulty, f"the {heading} {cell[:40]!r} {fault}" if cell else f"the {heading} is empty")

    def _refuse(self, faulty: pl.Series, fault: str) -> NoReturn:
        line = self.cells["line"].filter(faulty)[0]
        raise CorecastError(f"{self.path}, line {line}: {fault}. Correct or remove that line.")


@lru_cache(maxsize=10_000)
def _normalised(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()
