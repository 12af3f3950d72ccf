"""Text and tables for the terminal."""

import logging
import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

# All control characters but the tab and the line feed, and those that reverse the direction of text.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text with spaces for control characters, so that a file's words never act as escape codes."""
    return CONTROL.sub(" ", text)


def printable(text: str) -> Text:
    """`plain` text that Rich will not read as markup."""
    return Text(plain(text))


class PlainLog(logging.Formatter):
    """A log formatter whose messages are `plain`."""

    def format(self, record: logging.LogRecord) -> str:
        return plain(super().format(record))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    """A table of plain text. The first `labels` columns align left, and the others right."""
    found = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        found.add_column(printable(header), justify="left" if position < labels else "right", overflow="fold")
    for row in rows:
        found.add_row(*map(printable, row))
    return found
