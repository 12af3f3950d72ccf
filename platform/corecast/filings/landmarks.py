"""Find the statements and the discussion by their own headings, wherever in a document they are."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from corecast.filings.lines import PAGE_NUMBER, has_amount, is_prose, is_row, prose_follows, prose_length


class Kind(Enum):
    STATEMENT = auto()
    NOTES = auto()
    OPINION = auto()  # the auditor's report, or management's
    DISCUSSION = auto()
    RISKS = auto()
    APPENDIX = auto()  # ends what comes before it, unless it proves to be a subheading
    END = auto()


_OWNER = r"(?:.{0,70}(?:inc\.?|company|corporation|corp\.|subsidiaries|companies|llc|l\.p\.) )?"
_HEADINGS = {
    Kind.STATEMENT: _OWNER
    + r"(?:(?:consolidated|combined|sector|and) )*(?:balance sheets?|(?:income|cash flows?) statements?"
    r"|statements? of (?!financial accounting))",
    Kind.NOTES: _OWNER
    + r"notes to (?:the )?(?:(?:consolidated|combined|audited|and) )*(?:financial )?statements"
    r"|note (?:1|a|one)\b(?![,)])",
    Kind.OPINION: r"reports? of (?:.{0,40})?independent|independent (?:\w+ ){0,4}\S*report|report of management"
    r"|management\S* (?:annual )?(?:report|responsibilit|discussion of financial responsib)"
    r"|(?:statement of )?(?:management\S* )?responsibility for (?:consolidated )?financial",
    Kind.DISCUSSION: _OWNER + r"management\W*s? discussion|financial review(?: incorporating.*)?$",
    Kind.RISKS: r"risk factors$",
    Kind.APPENDIX: r"selected (?:\w+ ){0,2}financial (?:data|information)|(?:five|six|ten|eleven|\d+)[- ]year"
    r"|glossary|(?:board of )?directors(?: and .*)?$|(?:corporate|(?:share|stock)\w+|investor) information$"
    r"|financial highlights",
    Kind.END: r"signatures?\.?$|exhibits? index|index (?:to|of) exhibits",
}
_HEADING = re.compile(r"[\s|]*(?:" + "|".join(f"(?P<{k.name}>{p})" for k, p in _HEADINGS.items()) + ")", re.I)
_KEYWORDS = re.compile(
    "statement|balance|note|report|respons|discussion|review|risk f|selected|year|gloss|directors|information"
    "|highlights|signature|exhibit"
)
_LISTED = re.compile(rf"(?:\||\.\.| )\s*{PAGE_NUMBER}(?: ?[-–] ?{PAGE_NUMBER})?$")
_LONGEST = 200
_STATEMENT_PROSE = 3_000  # characters of footnotes that a statement may carry
_OPINION_PROSE = 20_000
_APPENDIX_PROSE = 8_000


@dataclass(frozen=True)
class Landmark:
    line: int
    kind: Kind


@dataclass(frozen=True)
class Statements:
    """An unbroken run of opinions, statements and notes."""

    lines: range
    kinds: list[Kind]


def find_landmarks(lines: list[str], ends: list[int]) -> list[Landmark]:
    """`ends` are the lines known to start something else: Item headings and new documents."""
    marks = [Landmark(line, Kind.END) for line in [*ends, len(lines)]]
    for index, line in enumerate(lines):
        if len(line) < _LONGEST and _KEYWORDS.search(line.lower()) and (heading := _HEADING.match(line)):
            kind = Kind[heading.lastgroup or ""]
            if line.lstrip("| ")[0].isupper() and _is_real(kind, lines, index):
                marks.append(Landmark(index, kind))
    return sorted(marks, key=lambda mark: mark.line)


def _is_real(kind: Kind, lines: list[str], index: int) -> bool:
    """Whether what a heading promises follows it. In an index or a sentence it does not."""
    line = lines[index].lstrip("| ")
    if kind is Kind.STATEMENT:
        below = lines[index + 1 : index + 25]
        first = next((i for i, row in enumerate(below) if has_amount(row)), len(below))
        is_table = sum(map(has_amount, below)) >= 3 and not any(len(row) > 300 for row in below[:first])
        return is_table and not has_amount(line) and not re.search(rf"(?:\||\.\.) ?{PAGE_NUMBER}$", line)
    if is_row(line) or (_LISTED.search(line) and not line.lower().startswith("note ")):
        return False
    if kind in (Kind.END, Kind.APPENDIX):
        return len(line) < 80
    if kind is Kind.NOTES and "condensed" in line.lower():
        return False
    return prose_follows(lines, index, 8) and not any(
        map(_LISTED.search, (s[-20:] for s in lines[index + 1 : index + 2] if is_row(s)))
    )


def find_statements(lines: list[str], marks: list[Landmark]) -> list[Statements]:
    """Every run that has the notes, or at least two statements."""
    runs = []
    position = 0
    while position < len(marks) - 1:
        first = position
        kinds, stop = [], marks[first].line
        while (kind := marks[position].kind) in (Kind.STATEMENT, Kind.OPINION, Kind.NOTES):
            kinds.append(kind)
            if kind is Kind.NOTES:
                stop = _extent(lines, marks, position, {Kind.END, Kind.DISCUSSION})
                position = next(i for i in range(position, len(marks)) if marks[i].line >= stop)
                break
            start, following = marks[position].line, marks[position + 1].line
            position += 1
            limit = _STATEMENT_PROSE if kind is Kind.STATEMENT else _OPINION_PROSE
            if prose_length(lines[start:following]) > limit:
                stop = next(i for i in range(start, following) if is_prose(lines[i]))
                break
            stop = following
        if Kind.NOTES in kinds or kinds.count(Kind.STATEMENT) > 1:
            floor = max(marks[first - 1].line + 1 if first else 0, runs[-1].lines.stop if runs else 0)
            runs.append(Statements(range(_tables_above(lines, marks[first].line, floor), stop), kinds))
        position = max(position, first + 1)
    return runs


def find_parts(lines: list[str], marks: list[Landmark], kind: Kind, taken: set[int]) -> list[range]:
    """The stretches under each heading of a kind, up to whatever else begins or is already `taken`."""
    parts: list[range] = []
    for position, mark in enumerate(marks):
        if mark.kind is kind and mark.line not in taken and not (parts and mark.line in parts[-1]):
            stop = _extent(
                lines, marks, position, {Kind.END, Kind.OPINION, Kind.NOTES, Kind.DISCUSSION} - {kind}, taken
            )
            parts.append(range(mark.line, stop))
    return parts


def _extent(
    lines: list[str], marks: list[Landmark], position: int, enders: set[Kind], taken: set[int] | None = None
) -> int:
    start = marks[position].line
    later = marks[position + 1 :]
    stop = next(mark.line for mark in later if mark.kind in enders and mark.line > start)
    stop = next((line for line in range(start, stop) if line in taken), stop) if taken else stop
    for mark in reversed(later):
        if mark.kind is Kind.APPENDIX and mark.line < stop:
            rest = lines[mark.line : stop]
            if prose_length(rest) > _APPENDIX_PROSE or any(
                _HEADING.match(r) and _is_opinion(r) for r in rest
            ):
                break
            stop = mark.line
    return stop


def _is_opinion(line: str) -> bool:
    return re.match(_HEADINGS[Kind.OPINION], line, re.I) is not None


def _tables_above(lines: list[str], start: int, floor: int) -> int:
    """Take in the tables just above a run: statements whose titles are unusual, or are cells of the table."""
    line = start - 1
    while line >= floor and start - line <= 12 and not is_prose(lines[line]):
        if has_amount(lines[line]):
            start = line
        line -= 1
    return start
