"""Text and tables for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text


def printable(text: str) -> Text:
    """Words from a filing stay words: neither Rich's markup nor the terminal's escape codes."""
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in text))


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> Table:
    found = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        found.add_column(header, justify="left" if position < labels else "right", overflow="fold")
    for row in rows:
        found.add_row(*map(printable, row))
    return found
