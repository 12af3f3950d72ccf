"""A filing's rows and sentences, ranked by how likely they are to report an item, and what each needs."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import polars as pl

from corecast.core_earnings.grounded import cues
from corecast.core_earnings.printed.amounts import figures
from corecast.core_earnings.printed.layout import Layout, is_cell, sentences
from corecast.core_earnings.printed.rows import AMOUNT_CELL, column_years, declared_scale, is_heading, is_row
from corecast.filings.lines import is_title

_REFERS_BACK = re.compile(
    r"(?:These|This|Such|The (?:charge|gain|loss|amount)|Of th\w+|Included|As a result|In connection)"
)
_MARKER = re.compile(r"\((\w{1,2})\)")
LONGEST_ROW = 350  # characters; a longer one is a paragraph that is set as a table
LEAST_SCORE = 0.5
SHORT_TABLE, SHORT_PARAGRAPH = 15, 1500  # lines; characters


class Piece(NamedTuple):
    """A row or a sentence."""

    line: int
    start: int  # in its line
    text: str


def ranked(layout: Layout, lines: list[int]) -> list[tuple[float, Piece]]:
    """The rows and sentences of these lines that may tell of an item, with their words' score, best first."""
    pieces: list[Piece] = []
    headings, heading, title = [], "", ""
    for index in lines:
        line = layout.lines[index]
        if _is_table_row(line):
            found = [Piece(index, 0, line)] if AMOUNT_CELL.search(line) else []
        else:
            found = (
                [each for each in _pieces(layout, index) if _may_tell(each.text)] if _may_tell(line) else []
            )
            if line.endswith(":") and len(line) > 60:
                heading = f"{title} {line[-200:]}"
            elif is_title(line) or line.endswith(":"):
                heading = title = line
        pieces += found
        headings += [heading] * len(found)
    texts = [each.text for each in pieces]
    frame = pl.DataFrame(
        {"text": texts, "heading": headings, "is_row": list(map(_is_table_row, texts))},
        {"text": pl.String, "heading": pl.String, "is_row": pl.Boolean},
    )
    scores = frame.lazy().select(cues.score()).collect().to_series()
    scored = (
        (score / max(1.0, len(piece.text) / 250) ** 0.5, piece)
        for score, piece in zip(scores, pieces, strict=True)
        if score >= LEAST_SCORE
    )
    return sorted(scored, key=lambda each: -each[0])


def own_amounts(layout: Layout, piece: Piece) -> Iterator[float]:
    """A piece's dollar amounts that may be of the report's own period. Of a row, only the first."""
    for figure in figures(piece.text):
        figure = figure._replace(start=piece.start + figure.start)
        in_cell = is_cell(layout.lines[piece.line], figure)
        is_amount = figure.has_dollar_sign or figure.scale or (in_cell and not figure.is_year)
        if is_amount and not layout.other_period(piece.line, figure):
            yield figure.times(layout.scale(piece.line, figure))
            if in_cell and layout.years_above(piece.line):
                return


def context(layout: Layout, piece: Piece) -> Iterator[Piece]:
    """What a reader needs beside a piece: its title and lead sentence, and a row's headings and footnotes."""
    if _is_table_row(piece.text):
        yield from _headings(layout, piece.line)
        yield from _footnotes(layout, piece.line)
        return
    earlier = [each for each in _pieces(layout, piece.line) if each.start < piece.start]
    if not layout.periods.is_named(piece.text):
        yield from [each for each in earlier if layout.periods.is_named(each.text)][-1:] or earlier[:1]
    if _REFERS_BACK.match(piece.text):
        yield from earlier[-1:]
    if not layout.lines[piece.line][0].isalpha() or layout.lines[piece.line][0].islower():  # a list's entry
        above = range(piece.line - 1, max(piece.line - 15, -1), -1)
        leads = (each for each in above if layout.lines[each].endswith(":"))
        yield from (_pieces(layout, each)[-1] for each in islice(leads, 1))
    yield from _title(layout, piece.line, 12)


def surroundings(layout: Layout, piece: Piece) -> list[Piece]:
    """The whole of a piece's table or paragraph, if that is short."""
    if not _is_table_row(piece.text):
        return _pieces(layout, piece.line) if len(layout.lines[piece.line]) <= SHORT_PARAGRAPH else []
    rows = [index for index in layout.table(piece.line) if _is_table_row(layout.lines[index])]
    return [Piece(index, 0, layout.lines[index]) for index in rows] if len(rows) <= SHORT_TABLE else []


def _headings(layout: Layout, row: int) -> Iterator[Piece]:
    """The row's own subheading, the lines that head its table's columns, and the table's lead and title."""
    lines = layout.lines
    above = [each for each in layout.above(row) if is_heading(lines[each])]
    top = list(takewhile(lambda each: not column_years(lines[each]), above))
    years = above[len(top) : len(top) + 3]
    units = [each for each in above if declared_scale(lines[each])][:1]
    columns = [each for each in top if is_row(lines[each])][:2]
    chosen = {*above[:1], *columns, *years, *units, *(each for each in above[-1:] if row - each < 40)}
    yield from (_pieces(layout, each)[-1] for each in chosen)
    yield from _title(layout, min(chosen, default=row), 3)


def _footnotes(layout: Layout, row: int) -> Iterator[Piece]:
    """The opening of each footnote that a row's label refers to."""
    for marker in _MARKER.findall(layout.lines[row].partition("|")[0]):
        below = range(row + 1, min(row + 50, len(layout.lines)))
        notes = (each for each in below if layout.lines[each].startswith((f"({marker})", f"| ({marker})")))
        for note in islice(notes, 1):
            yield from _pieces(layout, note)[:2]


def _title(layout: Layout, index: int, within: int) -> Iterator[Piece]:
    above = range(index - 1, max(index - 1 - within, -1), -1)
    return islice((Piece(each, 0, layout.lines[each]) for each in above if is_title(layout.lines[each])), 1)


def _pieces(layout: Layout, index: int) -> list[Piece]:
    line = layout.lines[index]
    return (
        [Piece(index, 0, line)] if _is_table_row(line) else [Piece(index, *each) for each in sentences(line)]
    )


def _is_table_row(line: str) -> bool:
    return is_row(line) and len(line) <= LONGEST_ROW


def _may_tell(text: str) -> bool:
    """Whether prose may give an amount, explain one, or say how it is taxed."""
    return "$" in text or "illion" in text or " due to " in text or "deductible" in text or "tax rate" in text
