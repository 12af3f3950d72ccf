"""Parse HTML and inline XBRL as a browser does, within a limit on nesting."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from corecast.errors import CorecastError

MAX_DEPTH = 2_000

_STRETCH = 100_000
_TAG = re.compile(r"<(/?[a-zA-Z][^\s/>]*+)")
_NEEDS_NO_END = frozenset(
    "area br col dd dt hr img input li link meta option p page tbody td th tr wbr".split()
)  # noqa: SIM905
_ENDS_WITH_CELL = ("a", "b", "font", "i", "u")
# XHTML closes any element with "/>". An HTML parser would leave it open, around all that follows.
_SELF_CLOSED = re.compile(r"<(?!/|br\b)([\w:-]++)([^<>]*+)(?<=/)>")


def parse_html(source: str) -> LexborHTMLParser:
    source = _SELF_CLOSED.sub(lambda tag: f"{tag[0]}</{tag[1]}>", source)
    _refuse_deep_nesting(source)
    return LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)


def _refuse_deep_nesting(source: str) -> None:
    """The parser's time is quadratic in depth, so tally the open elements first, a stretch at a time."""
    still_open: Counter[str] = Counter()
    for start in range(0, len(source), _STRETCH):
        tags = Counter(_TAG.findall(source, start, start + _STRETCH))
        for tag, count in tags.items():
            if (name := tag.lstrip("/").lower()) not in _NEEDS_NO_END:
                still_open[name] += -count if tag[0] == "/" else count
        if tags["td"] or tags["TD"]:
            for name in _ENDS_WITH_CELL:
                del still_open[name]
        still_open = +still_open
        if still_open.total() > MAX_DEPTH:
            raise CorecastError(
                f"its elements nest more than {MAX_DEPTH:,} deep, which is the limit. Download it again from EDGAR."
            )
