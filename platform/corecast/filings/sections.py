"""Cut a report into its Items, following an Item that only points elsewhere to its real text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from corecast.filings.forms import form_of
from corecast.filings.landmarks import (
    STATEMENTS,
    Kind,
    Statements,
    find_landmarks,
    find_parts,
    find_statements,
)
from corecast.filings.lines import has_amount, prose_length
from corecast.filings.outline import outline
from corecast.filings.pages import Text

_FAR = (
    r"incorporated\b.{0,40}\breference|exhibit\s+(?:13|99)|reference is made"
    r"|annual report to (?:\w+ ){0,3}(?:\w*holders|\w*owners|members|partners|investors)"
    r"|\bpages?\s+(?:[A-Z]{1,2}-)?\d"
)
_POINTS_FAR = re.compile(_FAR, re.I)
_POINTS = re.compile(
    rf"{_FAR}|\bF-1\b"
    r"|\b(?:see|refer to|set forth|included|appears?|listed|filed"
    r"|found|contained|presented|submitted|attached|follows?|begins?|located|is in|are in)\b"
    r".{0,200}(?:annual report|item\s+\d|index|section|elsewhere|signature|part IV|hereto"
    r"|appendix|supplement\b|proxy statement)",
    re.I,
)
_READ_BESIDE = re.compile(r"\bread\b[^.]{0,200}?(?:in conjunction|together|along) with[^.]*", re.I)
_CITES_STATEMENTS = re.compile(
    r"\b(?:statements|notes?)\b[^.]{0,80}?\bpages? F-\d|reference is made to (?:the )?notes?\b", re.I
)
_CITES_ANNUAL = re.compile(r"(?:^|(?<=\.))[^.]*(?:annual report|10-K)[^.]*", re.I)
_STATEMENT = re.compile(
    r"(?:consolidated )?(?:balance sheet|statements? of|(?:income|financial) statement)", re.I
)
_BRIEF = 1_500  # characters
_LONGEST_POINTER = 15_000  # with a caution about forward-looking statements
_MANY_AMOUNTS = 10  # a discussion that cites this many sums of money is no pointer
_PART_PROSE = 1_000  # characters; a part with fewer is only a mention
_NEARBY = 60  # lines


@dataclass(frozen=True)
class Contents:
    """A report's text, each Item's text, why any main Item is missing, and other problems."""

    text: str
    sections: dict[str, str]
    missing: dict[str, str]
    problems: list[str]


def find_sections(main: Text, exhibits: list[tuple[str, Text]], kind: str | None) -> Contents:
    """Cut a report by the outline of its form. `kind` is EDGAR's type for it."""
    draft = _Draft(main, exhibits, kind)
    form = draft.form
    draft.place_statements()
    for item, heading in (
        (form.discussion, Kind.DISCUSSION),
        (form.risks, Kind.RISKS),
        (form.business, None),
    ):
        if item:
            draft.place(item, heading)
    if form.is_interim:
        draft.tidy()
    absent = {item: "no heading for it was found" for item in form.main_items if item not in draft.items}
    sections = {item: draft.text(lines) for item, lines in draft.items.items()}
    return Contents("\n".join(draft.lines), sections, absent | draft.missing, draft.problems)


class _Draft:
    """The lines of the main document and its exhibits, and which of them each Item has so far."""

    def __init__(self, main: Text, exhibits: list[tuple[str, Text]], kind: str | None) -> None:
        self.form = form = form_of(kind)
        self.lines = list(main.lines)
        self.items, self.headings = outline(main, form, kind)
        self.missing: dict[str, str] = {}
        self.problems: list[str] = []
        self.exhibits: list[int] = []  # the line that names each one

        # Exhibit 13 is the report to shareholders. Others count only if MD&A or the statements cite them.
        openings = self._opening(form.discussion)[:_BRIEF] + self._opening(form.statements)[:_BRIEF]
        uncited = tuple(
            f"EX-{n}" for n in form.cited_exhibits if not re.search(rf"exhibit\s+{n}", openings, re.I)
        )
        for name, text in exhibits:
            if text.lines and not name.startswith(uncited):
                self.exhibits.append(len(self.lines))
                self.lines += [f"[{name}]", *text.lines]

        heading = min(self.items.get(form.discussion, []), default=len(main.lines))
        self.marks = [  # a label above MD&A's heading was passed over, as a row of an index
            mark
            for mark in find_landmarks(self.lines, self.headings + self.exhibits, form)
            if not (mark.kind is Kind.DISCUSSION and mark.line < heading and self._is_label(mark.line))
        ]
        self.runs = find_statements(self.lines, self.marks)
        signatures = [mark.line for mark in self.marks if mark.kind is Kind.SIGNATURES]
        for item, lines in self.items.items():
            stop = next((line for line in signatures if line > lines[0]), len(self.lines))
            self.items[item] = lines[: bisect_right(lines, stop - 1)]

    def place_statements(self) -> None:
        """Give the statements' Item the fullest run of statements, unless it has them already."""
        item = self.form.statements
        noted = [run for run in self.runs if Kind.NOTES in run.kinds and self._has_figures(run.lines)]
        best = max(noted or self.runs, key=lambda run: len(run.lines), default=None)
        if best is None:
            if _POINTS.search(self._opening(item)[:_BRIEF]) and not self._has_balance_sheet(self.items[item]):
                exhibits = self._exhibit_lines()
                first = next(
                    (line for line in exhibits if _STATEMENT.match(self.lines[line])), len(self.lines)
                )
                self._use_exhibit_or_drop(item, [line for line in exhibits if line >= first])
            return
        is_placed = any(
            3 * len(run.lines) > len(best.lines) and self._is_placed(run) for run in noted or [best]
        )
        if self.form.is_interim:  # its label may stand between the statements and their notes
            is_placed = self._has_balance_sheet(self.items.get(item, [])) and (is_placed or not noted)
        moved = [run for run in noted if self._is_another_registrants(run, best) and not self._is_placed(run)]
        if not is_placed:
            prose = (self.form.business, self.form.risks, "6", self.form.discussion)
            earlier = {line for other in prose if other for line in self.items.get(other, ())}
            moved = [run for run in self.runs if run is best or self._belongs(run, best, earlier)]
        if moved:
            self._move(item, [run.lines for run in moved])

    def place(self, item: str, kind: Kind | None) -> None:
        """Look under a heading of its own for an Item that says little, or an MD&A with no label."""
        own = self.items.get(item, [])
        is_discussion = item == self.form.discussion
        if not (self._is_short(item) if own else is_discussion):
            return
        statements = {line for run in self.runs if self._is_placed(run) for line in run.lines}
        mentions = range(min(self.headings or own), own[-1] + 1) if own else ()  # titles in earlier Items
        parts = find_parts(self.lines, self.marks, kind, statements.union(mentions)) if kind else []
        parts = [part for part in parts if prose_length(self.lines[part.start : part.stop]) > _PART_PROSE]
        if parts and (is_discussion or self._is_pointer(item)):
            self._move(item, parts)
        elif own and self._is_pointer(item):
            rest = [line for line in self._exhibit_lines() if line not in statements]
            self._use_exhibit_or_drop(
                item, rest if is_discussion and any(self.lines[i].endswith(".") for i in rest) else []
            )

    def tidy(self) -> None:
        """Put the Items in the form's order, each without the last lines that lead to the next heading."""
        self.items = {item: list(self.items[item]) for item in self.form.order if self.items.get(item)}
        for lines in self.items.values():
            while len(lines) > 1 and self.form.divider.fullmatch(self.lines[lines[-1]]):
                lines.pop()

    def text(self, lines: list[int]) -> str:
        """An Item's text, which names the exhibit where it passes into one."""
        entered = {self.exhibits[document - 1] for document in set(map(self._document, lines)) if document}
        heading = set(lines[:1]).intersection(self.headings)  # first, wherever its text was found
        return "\n".join(self.lines[line] for line in [*heading, *sorted(entered.union(lines) - heading)])

    def _is_label(self, line: int) -> bool:
        return self.lines[line].lstrip("| ").lower().startswith("item")

    def _opening(self, item: str) -> str:
        return " ".join(self.lines[line] for line in self.items.get(item, [])[:60])[:_LONGEST_POINTER]

    def _amount_count(self, item: str) -> int:
        return sum(self.lines[line].count("$") or has_amount(self.lines[line]) for line in self.items[item])

    def _is_short(self, item: str) -> bool:
        length = sum(len(self.lines[line]) for line in self.items[item])
        return (
            length < _LONGEST_POINTER and self._amount_count(item) < _MANY_AMOUNTS
            if item == self.form.discussion
            else length < _BRIEF
        )

    def _is_pointer(self, item: str) -> bool:
        """Whether an Item only refers to text elsewhere.

        Length alone is no test. Advice to read the Item beside the statements is no pointer either.
        """
        text = _READ_BESIDE.sub("", self._opening(item))
        if self.form.is_interim:  # it cites the annual report for background, never for its own text
            text = _CITES_ANNUAL.sub(lambda found: " " * len(found[0]), text)
        if len(text) > _BRIEF:
            text = _CITES_STATEMENTS.sub(lambda found: " " * len(found[0]), text)
        if _POINTS_FAR.search(text):
            return self._amount_count(item) < _MANY_AMOUNTS / 2
        return (
            item == self.form.discussion
            and len(text) < _BRIEF
            and not self._amount_count(item)
            and bool(_POINTS.search(text))
        )

    def _has_figures(self, lines: Iterable[int]) -> bool:
        return any(has_amount(self.lines[line]) for line in lines)

    def _has_balance_sheet(self, lines: list[int]) -> bool:
        return self._has_figures(
            line for line in lines if re.search("total (?:assets|liab)", self.lines[line], re.I)
        )

    def _is_placed(self, run: Statements) -> bool:
        return 2 * len(set(self.items.get(self.form.statements, ())).intersection(run.lines)) > len(run.lines)

    def _is_another_registrants(self, run: Statements, best: Statements) -> bool:
        """Whether a run is a full set of statements in a 10-Q, which has them only for its registrants."""
        is_alongside = self._document(run.lines.start) == self._document(best.lines.start)
        return self.form.is_interim and is_alongside and run.kinds >= STATEMENTS

    def _belongs(self, run: Statements, best: Statements, earlier: set[int]) -> bool:
        """Whether a run goes with the best one: another registrant's statements, or its own set apart."""
        if self._is_another_registrants(run, best):
            return True
        if Kind.NOTES in run.kinds:
            is_alongside = self._document(run.lines.start) == self._document(best.lines.start)
            return is_alongside and run.lines.start not in earlier and self._has_figures(run.lines)
        return not best.kinds & STATEMENTS or 0 <= best.lines.start - run.lines.stop < _NEARBY

    def _document(self, line: int) -> int:
        return bisect_right(self.exhibits, line)

    def _move(self, item: str, parts: list[range]) -> None:
        moved = {line for part in parts for line in part}
        for other, lines in self.items.items():
            if self.headings and other != item and (other, item) != (self.form.discussion, self.form.risks):
                self.items[other] = [line for line in lines if line not in moved]
        self.items[item] = list(dict.fromkeys(self.items.get(item, []) + sorted(moved)))

    def _exhibit_lines(self) -> range:
        return range(min(self.exhibits, default=len(self.lines)), len(self.lines))

    def _use_exhibit_or_drop(self, item: str, exhibit: list[int]) -> None:
        """Give a pointer with no clear target the exhibit's lines that may hold it, or mark it missing."""
        if exhibit:
            self.items[item] = self.items[item] + exhibit
            self.problems.append(f"Item {item} may hold more of the exhibit than its own part.")
        else:
            opening = self._opening(item)[:400]
            self.missing[item] = f'it only points to text that was not found in this file: "{opening}"'
            del self.items[item]
