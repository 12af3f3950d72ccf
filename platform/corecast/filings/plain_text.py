"""From a plain-text filing to pages of lines: paragraphs are unwrapped, and tables keep their columns."""

import re

from corecast.filings.lines import is_prose

_PAGE = re.compile(r"<PAGE>[ \t]*\d*|\f", re.I)
_NUMBERED_PAGE = re.compile(r"\n *\n {20,}+-? ?\d{1,3} ?-? *(?=\n *\n)")
_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|F\d+|R)>", re.I)
_RULE = re.compile(r"[-=_*|\s]+")
_COLUMNS = re.compile(r"\S {3,}[$(\d-]|\S {6,}\S|\.{4}|(?:\. ){4}")
_LOOSE = re.compile(r"\$( +)(?=[\d(.])")
_HEADING = re.compile(r"(?:ITEMS?|Items?|NOTE|Note) +\d+[A-C]?(?:[.:]| +-+)? +[A-Z]|PART [IV]+\b")
_SIGNED = re.compile(r"signed +on +its +behalf|by +the +undersigned", re.I)  # the form's own words
_LONGEST_PAGE = 120  # lines
_FULL_LINE = 55  # a shorter line was ended by its author, not by the margin


def text_pages(source: str) -> list[list[str]]:
    marked = _PAGE.split(source)
    return [_lines(page) for part in marked for page in _unmarked_pages(part, len(marked) == 1)]


def seems_cut_short(lines: list[str]) -> bool:
    """Whether a plain-text filing looks truncated.

    It has no end mark, but every report is signed, and none stops in the middle of a paragraph.
    """
    if not _SIGNED.search(" ".join(lines)):
        return True
    return is_prose(lines[-1]) and (lines[-1][-1].islower() or lines[-1][-1] == ",")


def table_row(line: str) -> str:
    """The row with each dollar sign moved up to its amount. The columns stay where they are."""
    return _LOOSE.sub(r"\1$", line.rstrip())


def _unmarked_pages(part: str, is_whole: bool) -> list[str]:
    """Split text into pages at centred numbers, where the filer marked no page ends, or only some."""
    return _NUMBERED_PAGE.split(part) if is_whole or part.count("\n") > _LONGEST_PAGE else [part]


def _lines(page: str) -> list[str]:
    paragraphs: list[list[str]] = []
    wraps = False
    for raw in _TAG.sub(lambda tag: " " * len(tag[0]), page).expandtabs().splitlines():
        line = raw.strip()
        if not line or _RULE.fullmatch(line):
            wraps = False
        elif ("   " in line or ".." in line or ". . " in line) and _COLUMNS.search(line):
            paragraphs.append([table_row(raw)])
            wraps = False
        else:
            line = " ".join(line.split())
            if wraps and _continues(paragraphs[-1][-1], line):
                paragraphs[-1].append(line)
            else:
                paragraphs.append([line])
            wraps = len(line) >= _FULL_LINE / 2
    return [" ".join(paragraph) for paragraph in paragraphs]


def _continues(previous: str, line: str) -> bool:
    if _HEADING.match(line):
        return previous[-1].islower() and not _HEADING.match(previous)
    if line[0].islower():
        return True
    is_heading = (previous.isupper() or bool(_HEADING.match(previous))) and line[:20].split()[-1].islower()
    return len(previous) + len(line.split()[0]) >= _FULL_LINE and not is_heading
