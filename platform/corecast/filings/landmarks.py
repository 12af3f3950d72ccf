"""Find the statements and the discussion by their own headings, wherever in a report they are."""

import re
from collections.abc import Container
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise, takewhile

import polars as pl

from corecast.filings.forms import ANNUAL, Form
from corecast.filings.lines import PAGE_NUMBER, has_amount, is_prose, is_row, prose_follows, prose_length


class Kind(Enum):
    """The part of a report that a heading opens."""

    BALANCE_SHEET = auto()
    CASH_FLOWS = auto()
    STATEMENT = auto()  # any other
    NOTES = auto()
    FIRST_NOTE = auto()  # opens the notes, unless it is a footnote to a table
    POLICIES = auto()  # opens the notes only straight after the statements
    OPINION = auto()  # the auditor's report, or management's
    DISCUSSION = auto()
    RISKS = auto()
    APPENDIX = auto()  # ends what comes before it, unless it proves to be a subheading
    SIGNATURES = auto()
    END = auto()


STATEMENTS = frozenset({Kind.BALANCE_SHEET, Kind.CASH_FLOWS, Kind.STATEMENT})
_ENDS = frozenset({Kind.SIGNATURES, Kind.END})

_QUALIFIERS = r"(?:(?:consolidated|combined|audited|sector|comparative|carve-out|and) )*"
_HEADINGS = {
    Kind.BALANCE_SHEET: _QUALIFIERS
    + r"(?:balance sheets?|statements? of (?:\w+ )?(?:financial )?(?:position|condition))",
    Kind.CASH_FLOWS: _QUALIFIERS + r"(?:cash flows? statements?|statements? of (?:\w+ )?cash flows?)",
    Kind.STATEMENT: _QUALIFIERS
    + r"(?:(?:income|earnings) statements?|statements? of (?!financial accounting|management|resp))",
    Kind.NOTES: rf"{_QUALIFIERS}(?:foot)?notes to (?:the )?{_QUALIFIERS}"
    r"(?:(?:financial )?statements?|consolidated$)",
    Kind.FIRST_NOTE: r"note (?:1|a|one)\b(?![,)])"
    r"|\(?[1a][.)] .{0,60}(?:accounting policies|basis of presentation)",
    Kind.POLICIES: r"(?:summary of )?(?:significant )?accounting policies$",
    Kind.OPINION: r"reports? of (?:.{0,40})?independent"
    r"|independent (?:\w+ ){0,4}\S* ?report|report of management"
    r"|management\S* (?:annual )?(?:report|responsibilit|discussion of financial responsib)"
    r"|(?:statement of )?(?:management\S* )?responsibility for (?:consolidated )?financial",
    Kind.DISCUSSION: r"(?:(?:item )?7\W+)?(?:combined )?management\W*s?\W* "
    r"(?:discussion|narrative|review and analysis|financial (?:review|discussion|analysis))"
    r"|(?:\d{4} |operating and )?financial (?:review|discussion)(?: incorporating.*| and analysis)?$"
    r"|discussion and analysis(?:$| of (?:financial|results))",
    Kind.RISKS: r"risk factors$",
    Kind.APPENDIX: r"selected (?:\w+ ){0,2}financial (?:data|information)"
    r"|(?:five|six|ten|eleven|\d+)[- ]year"
    r"|glossary|(?:board of )?directors(?:,? .*officers.*)?$"
    r"|(?:corporate|(?:share|stock)\w+|investor) information$"
    r"|financial highlights",
    Kind.SIGNATURES: r"signatures?[.:]?$",
    Kind.END: r"exhibits? index|index (?:to|of) exhibits",
}
_COMPANY = (
    r"(?:(?!see )(?:[^.]|(?<=\b\w)\.|(?<=inc)\.|(?<=corp)\.|(?<=\bco)\.){0,70}\b"
    r"(?:(?:inc|co|corp|bancorp|ltd|l\.?p)\.?|company|corporation|subsidiar(?:y|ies)|companies|llc|plc"
    r"|trust|partnership) )??"
)
_HEADING = re.compile(
    rf"{_COMPANY}(?:" + "|".join(f"(?P<{kind.name}>{words})" for kind, words in _HEADINGS.items()) + ")",
    re.I,
)
_KEYWORDS = (  # every heading has one
    "statement|balance sh|note |report|respons|discussion|review|risk f|selected|-year| year|gloss|directors"
    "|analysis|policies|presentation|information|highlights|signature|exhibit"
)
_PAGED = re.compile(
    rf"(?<!(?i:note))(?<!(?i:mber|june|arch|uary))[ .]{PAGE_NUMBER}(?: ?[-–] ?{PAGE_NUMBER})?$"
)
_EXCERPT = re.compile(
    r"condensed|parent|\bdata\b|information|selected|analysis|review|summary|highlights|management", re.I
)
_INTERIM = re.compile(
    r"\(?\b(?:condensed|unaudited|interim)\b[),]? |^selected (?=notes)|^item 2\W+(?=management)", re.I
)
_INTERIM_WORDS = "condensed|unaudited|interim|selected|item 2"  # the quick test for `_INTERIM`
_FAR_WORDS = re.compile(r"(?: {4}| \| )[^\d|]*$")
_PARENT_ONLY = re.compile(r"parent (?:company|only)|condensed financial", re.I)
_VERB = re.compile(r" (?:is|are|was|were|should|includes?|contains?|appears?) (?!.*\))")
_SIGNED = re.compile(r"pursuant to|in accordance with|undersigned", re.I)
_TOPIC = re.compile(r"overview|results of operations|liquidity|critical accounting", re.I)
_OTHER_PART = re.compile(r"financial statements|notes to|independent", re.I)
_LONGEST = 200
_LONGEST_CONTENTS = 150  # lines
# Characters of prose that a statement's footnotes, an opinion and an appendix run to at most.
_STATEMENT_PROSE, _OPINION_PROSE, _APPENDIX_PROSE = 3_000, 20_000, 8_000


@dataclass(frozen=True)
class Landmark:
    """The line of a heading, and the kind of part that it opens."""

    line: int
    kind: Kind


@dataclass(frozen=True)
class Statements:
    """An unbroken run of opinions, statements and notes."""

    lines: range
    kinds: set[Kind]


def find_landmarks(lines: list[str], ends: list[int], form: Form = ANNUAL) -> list[Landmark]:
    """The headings of the report's parts, in order.

    `ends` are the lines known to start something else: Item headings and new documents.
    """
    if form.is_interim:
        lines = list(lines)
        for index in _short_lines_with(lines, _INTERIM_WORDS):
            lines[index] = _as_annual(lines[index])
    kinds = {index: kind for index in _short_lines_with(lines, _KEYWORDS) if (kind := _kind(lines[index]))}
    real = {index: kind for index, kind in kinds.items() if _opens_its_part(lines, index, kinds)}
    if form.is_interim:
        real = dict(sorted((real | _notes_after_statements(lines, kinds, real)).items()))
    listed = {i for at, kind in real.items() if kind is Kind.DISCUSSION for i in _topic_list(lines, at)}
    real = _resolve_note_headings({index: kind for index, kind in real.items() if index not in listed})
    real |= dict.fromkeys([*ends, len(lines)], Kind.END)
    return [Landmark(*mark) for mark in sorted(real.items())]


def _short_lines_with(lines: list[str], words: str) -> list[int]:
    """The lines that are short enough for a heading, and have one of the words, which `|` separates.

    This quick test spares most lines a slow one.
    """
    short = pl.Series([line if len(line) < _LONGEST else "" for line in lines], dtype=pl.String)
    return short.str.contains_any(words.split("|"), ascii_case_insensitive=True).arg_true().to_list()


def _as_annual(line: str) -> str:
    """A 10-Q's heading as a 10-K would word it. There, "condensed" marks an excerpt of the statements."""
    plain = _INTERIM.sub("", line)
    if not plain.strip():
        return line
    return plain[0].upper() + plain[1:] if line[:1].isupper() else plain


def _notes_after_statements(
    lines: list[str], kinds: dict[int, Kind], real: dict[int, Kind]
) -> dict[int, Kind]:
    """The notes' headings that follow a statement. A list of the notes may delay the prose."""
    found: dict[int, Kind] = {}
    previous: Kind | None = None
    for index, kind in kinds.items():
        line = lines[index]
        if kind is Kind.NOTES and previous in STATEMENTS and not (is_row(line) or _VERB.search(line)):
            found[index] = previous = kind
        previous = real.get(index, previous)
    return found


def _resolve_note_headings(kinds: dict[int, Kind]) -> dict[int, Kind]:
    """Keep a lesser sign of the notes, as their heading, only where the notes could begin."""
    last_heading = max((line for line, kind in kinds.items() if kind is Kind.NOTES), default=-1)
    settled: dict[int, Kind] = {}
    previous = None
    for line, kind in kinds.items():
        if kind not in (Kind.FIRST_NOTE, Kind.POLICIES):
            settled[line] = previous = kind
        elif previous in STATEMENTS or (
            kind is Kind.FIRST_NOTE and (previous is Kind.NOTES or line > last_heading)
        ):
            settled[line] = previous = Kind.NOTES
    return settled


@lru_cache(maxsize=2048)  # the statements are searched again for their notes
def _kind(line: str) -> Kind | None:
    title = _title(line)
    heading = _HEADING.match(title)
    is_title = title.lstrip("(0123456789.) ")[:1].isupper() or (
        title.islower() and len(title) < 50 and title[-1].isalpha()
    )
    return Kind[heading.lastgroup or ""] if heading and is_title else None


def _title(line: str) -> str:
    """A heading without the company's name that may stand at the other margin."""
    return _FAR_WORDS.sub("", line.lstrip("| "))


def _opens_its_part(lines: list[str], index: int, kinds: dict[int, Kind]) -> bool:
    """Whether what a heading promises follows it. In an index or a sentence it does not."""
    line, kind = _title(lines[index]), kinds[index]
    if kind in STATEMENTS:
        below = lines[index + 1 : index + 25]
        first = next((i for i, row in enumerate(below) if has_amount(row)), len(below))
        is_table = sum(map(has_amount, below)) >= 3 and not any(len(row) > 300 for row in below[:first])
        is_listed = is_row(line) and bool(_PAGED.search(line))
        above = [row for row in lines[max(index - 3, 0) : index + 2] if not is_prose(row) and not is_row(row)]
        is_excerpt = _EXCERPT.search(line.split("(")[0]) or any(map(_PARENT_ONLY.search, above))
        return is_table and not (is_listed or is_excerpt or has_amount(line))
    if is_row(line) or _PAGED.search(line) or _VERB.search(line):
        return False
    if kind is Kind.SIGNATURES:
        return not prose_follows(lines, index, 2) or bool(
            _SIGNED.search(" ".join(lines[index + 1 : index + 4]))
        )
    if kind in (Kind.END, Kind.APPENDIX):
        return len(line) < 80
    if kind is Kind.DISCUSSION and _topic_list(lines, index):
        return True
    below = lines[index + 1 : index + 2]
    if any(is_row(row) and _PAGED.search(row[-20:]) and not has_amount(row) for row in below):
        return False
    if kind in (Kind.NOTES, Kind.FIRST_NOTE, Kind.POLICIES):
        is_listed = kinds.get(index - 1) in STATEMENTS or kinds.get(index + 1) is Kind.OPINION
        return not is_listed and "condensed" not in line.lower() and prose_follows(lines, index, 8)
    is_listed = kinds.get(index + 1) not in (None, kind, Kind.APPENDIX, Kind.POLICIES)
    return not is_listed and prose_follows(lines, index, 30 if kind is Kind.DISCUSSION else 8)


def _topic_list(lines: list[str], heading: int) -> range:
    """The list of topics, if any, that leads from the discussion's heading to its prose.

    A list that names other parts is the whole report's, unless the prose opens under one of its entries.
    """
    below = lines[heading + 1 : heading + 1 + _LONGEST_CONTENTS]
    entries = list(takewhile(lambda line: not (is_prose(line) or line.endswith(".")), below))
    titles = [re.sub("[^a-z]", "", _PAGED.sub("", entry).lower()) for entry in entries]
    is_list = entries != below and any(map(_TOPIC.search, entries)) and not any(map(has_amount, entries))
    is_own = is_list and (titles[-1] in titles[:-1] or not any(map(_OTHER_PART.search, entries)))
    return range(heading + 1, heading + len(entries) * is_own)


def find_statements(lines: list[str], marks: list[Landmark]) -> list[Statements]:
    """Every run that has the notes, or two kinds of statement."""
    runs: list[Statements] = []
    start = floor = stop = 0
    kinds: set[Kind] = set()
    for position, (mark, following) in enumerate(pairwise([*marks, marks[-1]])):
        if mark.line < stop:
            continue
        if (
            mark.line > stop
            or Kind.NOTES in kinds
            or mark.kind not in {*STATEMENTS, Kind.OPINION, Kind.NOTES}
        ):
            if Kind.NOTES in kinds or len(kinds & STATEMENTS) > 1:
                runs.append(
                    Statements(
                        range(start if kinds >= STATEMENTS else _tables_above(lines, start, floor), stop),
                        kinds,
                    )
                )
            start, floor, kinds = mark.line, max(stop, marks[position - 1].line + 1 if position else 0), set()
        if mark.kind is Kind.NOTES:
            stop = _extent(lines, marks[position:], {Kind.DISCUSSION})
        elif mark.kind in STATEMENTS or mark.kind is Kind.OPINION:
            stop = following.line
            limit = _OPINION_PROSE if mark.kind is Kind.OPINION else _STATEMENT_PROSE
            if prose_length(lines[mark.line : stop]) > limit:
                stop = next(i for i in range(mark.line, stop) if is_prose(lines[i]))
        else:
            continue
        kinds.add(mark.kind)
    return runs


def find_parts(lines: list[str], marks: list[Landmark], kind: Kind, taken: Container[int]) -> list[range]:
    """The stretches under each heading of a kind, up to whatever else begins or is already `taken`."""
    parts: list[range] = []
    for position, mark in enumerate(marks):
        if mark.kind is kind and mark.line not in taken and not (parts and mark.line in parts[-1]):
            enders = {Kind.OPINION, Kind.NOTES, Kind.DISCUSSION} - {kind}
            parts.append(range(mark.line, _extent(lines, marks[position:], enders, taken)))
    return parts


def _extent(lines: list[str], marks: list[Landmark], enders: set[Kind], taken: Container[int] = ()) -> int:
    """Where the part that opens at the first mark stops, short of any appendices of tables."""
    stop = next(mark.line for mark in marks[1:] if mark.kind in enders or mark.kind in _ENDS)
    stop = next((line for line in range(marks[0].line, stop) if line in taken), stop)
    for mark in reversed([mark for mark in marks[1:] if mark.line < stop]):
        if mark.kind in (Kind.OPINION, Kind.NOTES):
            break
        if mark.kind is Kind.APPENDIX:
            rest = lines[mark.line : stop]
            limit = min(_APPENDIX_PROSE, prose_length(lines[marks[0].line : mark.line]))
            if prose_length(rest) > limit or any(re.match(r"note \d+\b", line, re.I) for line in rest):
                break
            stop = mark.line
    return stop


def _tables_above(lines: list[str], start: int, floor: int) -> int:
    """Take in the tables just above a run: statements whose titles are unusual, or are cells of the table."""
    line = start - 1
    while line >= floor and start - line <= 12 and not is_prose(lines[line]):
        if has_amount(lines[line]):
            start = line
        line -= 1
    return floor if start - floor <= 8 and lines[floor - 1].startswith("[") else start
