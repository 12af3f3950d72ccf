"""Join pages into running text, without page numbers, running headers and footers."""

import re
from collections import Counter
from dataclasses import dataclass

from corecast.filings.lines import PAGE_NUMBER, is_row

_EDGE = 5  # lines at the top and bottom of a page that may be furniture
_REPEATS = 3
_LONGEST = 160

_BARE_NUMBER = re.compile(rf"(?:page )?[-–—(\[]? ?({PAGE_NUMBER}|[ivx]{{1,4}}) ?[-–—)\].]?(?: of \d+)?", re.I)
_NUMBERED = re.compile(rf"^({PAGE_NUMBER})\b(?![.,)])|(?<![\w,.$(-])({PAGE_NUMBER})$")
_LINK = re.compile(
    r"(?:(?:back|return) to )?(?:(?:financial )?table of contents?|contents|index(?: to financial statements)?)",
    re.I,
)
_BARE_LABEL = re.compile(r"part [iv]+|item \d+[a-c]?(?:, \d+[a-c]?)*", re.I)
_LABEL = re.compile(r"(?:item|note|part)\b(?!.*\|)", re.I)
_CONTINUED = re.compile(r"\W*\(?(?:continued|cont'd|cont’d)\.?\)?$", re.I)
_FIGURES = re.compile(r"\$|\d,\d{3}|\d{4}(?: \|)* \d{4}|^\||\d \| \d+ \| \d")
_UNITS = re.compile(r"(?:in|of) (?:thousands|millions|billions|dollars)", re.I)


@dataclass(frozen=True)
class Text:
    """One document as it reads."""

    lines: list[str]
    pages: list[tuple[str | None, int]]  # each page's printed number, and the index of its first line


def join_pages(pages: list[list[str]]) -> Text:
    pages = [page for page in pages if page]
    edges = [{_pattern(line)[0] for line in page[:_EDGE] + page[-_EDGE:]} for page in pages]
    repeats = Counter(pattern for edge in edges for pattern in edge)
    lines: list[str] = []
    starts = []
    for index, page in enumerate(pages):
        recent = set().union(*edges[max(index - 2, 0) : index])
        top, top_number = _peel(page, repeats, recent) if len(pages) > 1 else (page, None)
        bottom, number = _peel(top[::-1], repeats, recent) if len(pages) > 1 else (top[::-1], None)
        body = bottom[::-1]
        if body and lines and body[0][0].islower() and _breaks_off(lines[-1]):
            lines[-1] += " " + body.pop(0)
        starts.append((number or top_number, len(lines)))
        lines += body
    return Text(lines, starts)


def _pattern(line: str) -> tuple[str, str | None]:
    """What stays the same from page to page (empty where the line cannot be furniture), and its page number."""
    if len(line) > _LONGEST:
        return "", None
    line = " ".join(line.split())
    if number := _BARE_NUMBER.fullmatch(line):
        return "#", number[1].replace(" ", "").replace("–", "-").upper()
    line = line.removeprefix("| ")
    if _FIGURES.search(line):
        return "", None
    if not _LABEL.match(line) and (number := _NUMBERED.search(line)):
        return _NUMBERED.sub("#", line, count=1).lower(), number[1] or number[2]
    return "" if _UNITS.search(line) else _CONTINUED.sub("", line).lower(), None


def _peel(lines: list[str], repeats: Counter[str], recent: set[str]) -> tuple[list[str], str | None]:
    """Drop furniture from one edge inwards. A running title stays where it first appears: it is a heading."""
    kept, page_number, peeled = [], None, 0
    for line in lines[:_EDGE]:
        pattern, number = _pattern(line)
        runs = bool(pattern) and repeats[pattern] >= _REPEATS
        if number and (runs or pattern == "#") and not page_number:
            page_number = number
        elif not (
            _LINK.fullmatch(line)
            or (runs and not number and (pattern in recent or _BARE_LABEL.fullmatch(line)))
        ):
            if not runs:
                break
            kept.append(line)
        peeled += 1
    return kept + lines[peeled:], page_number


def _breaks_off(line: str) -> bool:
    return len(line) > 60 and (line[-1].isalnum() or line[-1] == ",") and not is_row(line)
