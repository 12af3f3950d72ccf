"""Parse HTML and inline XBRL as a browser does, within a limit on nesting.

A few things must be known of the tags before the parse. A regular expression would take as long over them
as the parser does, so they are found with numpy.
"""

import re
from typing import Literal

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from corecast.base.errors import CorecastError

MAX_DEPTH = 2_000
MAX_TABLES = 200  # within one another

# What an open element adds to the depth, by the first two characters of its tag. Those that need no end tag
# add nothing. Old filings leave thousands of formatting tags open, which the end of a cell closes.
# A table adds most, since the text of inner tables is read again for each one around them.
_NEEDS_NO_END = b"td,tr,th,tb,p>,p ,li,dd,dt,br,hr,im".split(b",")
_LEFT_OPEN = b"fo,a ,a>,b>,i>,u>,s>,c>,co,pa".split(b",")
_DEPTH = dict.fromkeys(_NEEDS_NO_END, 0.0) | dict.fromkeys(_LEFT_OPEN, 0.1) | {b"ta": MAX_DEPTH / MAX_TABLES}
_NAME = re.compile(rb"[\w:-]*")

Edit = tuple[int, int, bytes]  # from, to, what goes there instead


def parse_html(source: str, part: Literal["ix", "page"] = "page") -> LexborHTMLParser:
    """Parse one part of a document, refusing one that nests too deep.

    "page" leaves out inline XBRL's header, which holds a third of the elements. "ix" leaves out what lies
    outside the `ix:` elements, which halves the work for facts.
    """
    return LexborHTMLParser(_markup(source, part), options=LexborDocumentOptions.WO_EVENTS)


def _markup(source: str, part: Literal["ix", "page"]) -> bytes:
    tags = _Tags(data := source.encode())
    if tags.depth() > MAX_DEPTH:
        raise CorecastError(
            f"its elements nest more than {MAX_DEPTH:,} deep (tables {MAX_TABLES}), which is the limit. "
            "Download it again from EDGAR."
        )
    cuts = tags.outside_ix() if part == "ix" else tags.ix_header()
    pieces: list[bytes | memoryview] = []
    view, done = memoryview(data), 0
    for start, stop, replacement in sorted(tags.end_tags() + cuts):
        if start >= done:
            pieces += [view[done:start], replacement]
            done = stop
    return b"".join([*pieces, view[done:]])


class _Tags:
    """Where each tag starts and stops, how it changes the depth, and the first two characters of its name."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        text = np.frombuffer(data, np.uint8)
        brackets = np.flatnonzero((text | 2) == ord(">"))  # and "<"
        opens = np.flatnonzero(text[brackets[:-1]] == ord("<"))
        self._starts, self._stops = brackets[opens], brackets[opens + 1] + 1
        is_end = text[self._starts + 1] == ord("/")
        self._steps = np.where(is_end, -1, text[self._stops - 2] != ord("/"))
        first, second = (text.take(self._starts + is_end + offset, mode="clip") for offset in (1, 2))
        self._names = (first.astype(np.uint16) << 8 | second) | 0x2020  # in lower case

    def depth(self) -> float:
        """The most that start tags outrun end tags. The parser's time is quadratic in this."""
        depth = 0.0
        for name in np.flatnonzero(np.bincount(self._names) > MAX_DEPTH // 20):
            prefix = int(name).to_bytes(2)
            if prefix[:1].isalpha() and (weight := _DEPTH.get(prefix, 1.0)):
                level = np.cumsum(self._steps[self._names == name])
                depth += weight * (level - np.minimum.accumulate(np.minimum(level, 0))).max()
        return depth

    def end_tags(self) -> list[Edit]:
        """The edits that give self-closed elements an end tag.

        XHTML closes any element with "/>". An HTML parser would leave it open, around all that follows.
        """
        closed = (self._steps == 0) & ~self._named(b"td") & ~self._named(b"br")
        return [
            (stop, stop, b"</%s>" % name[0])
            for start, stop in zip(self._starts[closed].tolist(), self._stops[closed].tolist(), strict=True)
            if (name := _NAME.match(self._data, start + 1)) and name[0]
        ]

    def ix_header(self) -> list[Edit]:
        """The edit that deletes inline XBRL's header."""
        start, end = self._data.find(b"<ix:header>"), self._data.find(b"</ix:header>")
        return [(start, end, b"")] if 0 <= start < end else []

    def outside_ix(self) -> list[Edit]:
        """The edits that delete all that lies outside the `ix:` elements."""
        is_ix = self._named(b"ix")
        after = np.cumsum(steps := self._steps[is_ix])
        if not len(after) or after.min() < 0:
            return []
        gaps = self._stops[is_ix][after == 0].tolist(), self._starts[is_ix][after == steps].tolist()
        return [(*gap, b"") for gap in zip([0, *gaps[0]], [*gaps[1], len(self._data)], strict=False)]

    def _named(self, prefix: bytes) -> np.ndarray:
        return self._names == int.from_bytes(prefix)
