"""Text and tables for the terminal."""

import logging
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text


def plain(text: str) -> str:
    """Words from a file stay words, and never become the terminal's escape codes."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def printable(text: str) -> Text:
    """Nor do they become Rich's markup."""
    return Text(plain(text))


class PlainLog(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return plain(super().format(record))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    found = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        found.add_column(printable(header), justify="left" if position < labels else "right", overflow="fold")
    for row in rows:
        found.add_row(*map(printable, row))
    return found
