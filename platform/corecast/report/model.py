"""What a page is made of. Every word and figure is decided here; the terminal and the report only lay it out.

A link is a web address, or `#CIK` or `#CIK/period` within the report.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from msgspec import Struct


class Part(Struct, tag_field="kind", tag=True, omit_defaults=True, gc=False):
    """A part of a page."""


class Text(Part):
    words: str  # Backticks mark a command.
    tone: Literal["plain", "heading", "note", "warning", "point"] = "plain"
    link: str | None = None  # of the filing that it is about
    after: date | None = None  # It shows only to a reader of the report, once this day has passed.


class Figures(Part):
    """A few headline figures."""

    items: Sequence[tuple[str, str, str]]  # label, figure, remark


class Line(Struct, omit_defaults=True, gc=False):
    cells: Sequence[str]  # With only one, it heads the lines that follow.
    strong: bool = False
    details: Sequence[str] = ()
    link: str | None = None
    bar: tuple[float, float] | None = None  # where its bar starts and ends, in a waterfall


class Grid(Part):
    """A table of words. A line break in a cell starts its smaller second line."""

    headers: Sequence[str]
    lines: Sequence[Line]
    links: Sequence[str | None] = ()  # of the headers
    across: bool = False  # Its columns are periods, of which the earliest may be left out.


class Chart(Part):
    name: str  # of its specification
    about: str
    datasets: dict[str, Any] | None = None


class Terms(Part):
    items: Sequence[tuple[str, str]]  # term, definition


class Beside(Part):
    """Two columns, where there is room."""

    left: Sequence["Block"]
    right: Sequence["Block"]


class Section(Part):
    title: str
    blocks: Sequence["Block"]
    key: str = ""  # for a link, such as 2024 or 2025Q1


class Choice(Part):
    """Sections of which the report shows one at a time, and the terminal the `usual` ones."""

    options: Sequence[Section]
    usual: Sequence[str]


Block = Text | Figures | Grid | Chart | Terms | Beside | Section | Choice


class Page(Struct, gc=False):
    title: str
    blocks: Sequence[Block]
