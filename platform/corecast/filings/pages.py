"""Join pages into running text, without page numbers, running headers and footers."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from corecast.filings.lines import PAGE_NUMBER, is_row

_EDGE = 5  # lines at the top and at the bottom of a page that may be furniture
_REPEATS = 3
_LONGEST = 160

_BARE_NUMBER = re.compile(rf"(?:page )?[-–—(\[]? ?({PAGE_NUMBER}|[ivx]{{1,4}}) ?[-–—)\].]?(?: of \d+)?", re.I)
_NUMBERED = re.compile(rf"^(?:\[ )?({PAGE_NUMBER})\b(?![.,)%])|(?<![\w,.$(-])({PAGE_NUMBER})(?: \])?$")
_LINK = re.compile(
    r"(?:(?:back|return) to )?(?:(?:financial )?table of contents?|contents|index(?: to [a-z ]*statements)?)"
    r"|\(continued\)",
    re.I,
)
_BARE_LABEL = re.compile(r"part [iv]+|item \d+[a-c]?(?:, \d+[a-c]?)*", re.I)
_LABEL = re.compile(r"item\b|(?:note|part)\b(?!.*\|)", re.I)
_BULLET = re.compile(r"[b-z] |[a-z]{1,4}[.)] ")
_CONTINUED = re.compile(r"\W*(?:continued|cont'd|cont’d)\W*$")
_FIGURES = re.compile(r"\$|\d,\d{3}|\d{4}(?: \|)* \d{4}|\d \| \d+ \| \d")
_ENDS_IN_DAY = re.compile(
    r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December) \d\d?,?$",
    re.I,
)
_UNITS = re.compile(r"(?:in|of) (?:thousands|millions|billions|dollars)")


@dataclass(frozen=True)
class Text:
    """One document as it reads."""

    lines: list[str]
    pages: list[tuple[str | None, int]]  # each page's printed number, and the index of its first line


class _Shape(NamedTuple):
    """A line reduced to what a running header or footer would repeat, with its page number."""

    pattern: str  # what would stay the same from page to page; empty for a line that cannot be furniture
    number: str | None = None


def join_pages(pages: list[list[str]]) -> Text:
    pages = [page for page in pages if page]
    shapes = {line: _shape(line) for page in pages for line in page[:_EDGE] + page[-_EDGE:]}
    edges = [{shapes[line].pattern for line in page[:_EDGE] + page[-_EDGE:]} for page in pages]
    counts = Counter(pattern for edge in edges for pattern in edge)
    running = {"#"} | {pattern for pattern, count in counts.items() if pattern and count >= _REPEATS}
    running |= _numbered_footers([shapes[page[-1]] for page in pages])
    # A page that lists Items is an index: what it says is not yet a running title.
    titles = [edge if sum(p.startswith("item") for p in edge) < _REPEATS else set() for edge in edges]

    lines: list[str] = []
    starts = []
    for index, page in enumerate(pages):
        seen = set().union(*titles[max(index - 2, 0) : index])  # odd and even pages may have different ones
        number = None
        if len(pages) > 1:
            page, top_number = _strip_edge(page, shapes, running, seen)
            page, number = _strip_edge(page[::-1], shapes, running, seen)
            page, number = page[::-1], number or top_number
        starts.append((number, len(lines)))
        lines += page
    opens = [index for index, line in enumerate(lines) if not (index and _continues(lines[index - 1], line))]
    return Text(
        [" ".join(lines[first:stop]) for first, stop in pairwise([*opens, len(lines)])],
        [(number, bisect_left(opens, start)) for number, start in starts],
    )


def _shape(line: str) -> _Shape:
    line = " ".join(line.split()).lstrip("| ") if len(line) <= _LONGEST else "$"
    if number := _BARE_NUMBER.fullmatch(line):
        return _Shape("#", number[1].replace(" ", "").replace("–", "-").upper())
    if _FIGURES.search(line):
        return _Shape("")
    if _ENDS_IN_DAY.search(line[-14:]):  # a table's heading, and no page number
        return _Shape("")
    if not _LABEL.match(line) and (number := _NUMBERED.search(line)):
        return _Shape(_NUMBERED.sub("#", line, count=1).lower(), number[1] or number[2])
    if _UNITS.search(line := line.lower()):
        return _Shape("")
    return _Shape(_CONTINUED.sub("", line) if "cont" in line else line)


def _numbered_footers(footers: list[_Shape]) -> set[str]:
    """The patterns of footers whose numbers count the pages.

    That finds those whose words change with the chapter.
    """
    offsets = [
        int(f.number) - page if f.number and f.number.isdecimal() else None for page, f in enumerate(footers)
    ]
    counts = Counter(offsets)
    return {
        f.pattern
        for f, at in zip(footers, offsets, strict=True)
        if at is not None and counts[at] >= 2 * _REPEATS
    }


def _strip_edge(
    lines: list[str], shapes: dict[str, _Shape], running: set[str], seen: set[str]
) -> tuple[list[str], str | None]:
    """Drop headers, footers and page numbers from one edge inwards.

    Gives the rest, and the page's number. A running title stays where it first appears: it is a heading.
    """
    kept, page_number, peeled = [], None, 0
    for line in lines[:_EDGE]:
        pattern, number = shapes.get(line, _Shape(""))
        if pattern not in running and not _LINK.fullmatch(line):
            break
        if not (number or pattern in seen or _LINK.fullmatch(line) or _BARE_LABEL.fullmatch(line)):
            kept.append(line)
        page_number = page_number or number
        peeled += 1
    return kept + lines[peeled:], page_number


def _continues(previous: str, line: str) -> bool:
    """Whether a sentence runs on over the end of a page, or of a line that the filer made a paragraph."""
    if not (line[0].islower() and len(previous) > 60 and (previous[-1].isalnum() or previous[-1] == ",")):
        return False
    return not (is_row(previous) or is_row(line) or _BULLET.match(line) or previous[:4].lower() == "item")
