"""From a table's grid to rows that read well: `Plant closure | $(1,730) | $415`."""

import re
from bisect import bisect_right

Cell = tuple[int, int, str]  # first column, column after the last, text

_OPENERS = frozenset(["$", "(", "$(", "($", "$ (", "US$", "€", "£", "¥"])
_CLOSERS = frozenset([")", "%", ")%", "%)", ") %", "% )"])
_FOOTNOTE = re.compile(r"[)%]+ ?(?:\(\w\)|\*+)")
_LOOSE = re.compile(
    r" (?:(?<=[$(] )(?=[\d(.—–-])|(?<=[\d)] )(?=[)%]))"
)  # the space first, which is quick to find
_MARKER = re.compile(r"\W{1,3}|o|\(?\w{1,3}[.)]|(?:item|note) ?\d+\w?\W*", re.I)  # of a list item or heading


def table_lines(rows: list[list[Cell]]) -> list[str]:
    """A table's text, one line a row.

    Spacer columns go; an empty cell stays where a later one needs its place.
    """
    rows = [_join_symbols(row) for row in rows]
    edges = _column_edges(rows)
    lines = []
    for row in rows:
        if len(row) == 2 and _MARKER.fullmatch(row[0][2]) and row[1][2][0].isalpha():
            lines.append(f"{row[0][2]} {row[1][2]}")
        elif len(row) == 1:
            lines.append(row[0][2])
        else:
            texts: list[str] = []
            for start, _, text in row:
                texts += [""] * (bisect_right(edges, start) - len(texts))
                texts.append(text)
            lines.append(_LOOSE.sub("", " | ".join(texts)))
    return lines


def _join_symbols(row: list[Cell]) -> list[Cell]:
    """Merge cells that hold only a currency sign, bracket or percent sign into their amounts."""
    joined = row[:1]
    for start, end, text in row[1:]:
        first, last, previous = joined[-1]
        if previous in _OPENERS and text not in _OPENERS - {"("} and not text[0].isalpha():
            joined[-1] = (first, end, previous + text)
        elif text[0] in ")%" and (text in _CLOSERS or _FOOTNOTE.fullmatch(text)) and _is_amount(previous):
            joined[-1] = (first, last, previous + text)
        else:
            joined.append((start, end, text))
    return joined


def _is_amount(text: str) -> bool:
    return not text[-1].isalpha() and text[-1] != "%"


def _column_edges(rows: list[list[Cell]]) -> list[int]:
    """The right edges of the fewest columns such that every cell covers one.

    A cell belongs to the first that it covers.
    """
    edges: list[int] = []
    for end, start in sorted({(end, start) for row in rows if len(row) > 1 for start, end, _ in row}):
        if not edges or start >= edges[-1]:
            edges.append(end)
    return edges
