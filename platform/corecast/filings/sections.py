"""Cut a report into its Items, following an Item that only points elsewhere to its real text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from corecast.filings.landmarks import (
    STATEMENTS,
    Kind,
    Statements,
    find_landmarks,
    find_parts,
    find_statements,
)
from corecast.filings.lines import has_amount, prose_length
from corecast.filings.outline import MAIN_ITEMS, outline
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


def find_sections(main: Text, exhibits: list[tuple[str, Text]], form: str | None) -> Contents:
    draft = _Draft(main, exhibits, form)
    draft.place_statements()
    draft.place("7", Kind.DISCUSSION)
    draft.place("1A", Kind.RISKS)
    draft.place("1", None)
    absent = {item: "no heading for it was found" for item in MAIN_ITEMS if item not in draft.items}
    sections = {item: draft.text(lines) for item, lines in draft.items.items()}
    return Contents("\n".join(draft.lines), sections, absent | draft.missing, draft.problems)


class _Draft:
    """The lines of the main document and its exhibits, and which of them each Item has so far."""

    def __init__(self, main: Text, exhibits: list[tuple[str, Text]], form: str | None) -> None:
        self.lines = list(main.lines)
        self.items, self.headings = outline(main, form)
        self.missing: dict[str, str] = {}
        self.problems: list[str] = []
        self.exhibits: list[int] = []  # the line that names each one

        # Exhibit 13 is the annual report to shareholders. An Exhibit 99 counts only if Item 7 or 8 cites it.
        cites_99 = re.search(r"exhibit\s+99", self._opening("7")[:_BRIEF] + self._opening("8")[:_BRIEF], re.I)
        for kind, text in exhibits:
            if text.lines and (cites_99 or not kind.startswith("EX-99")):
                self.exhibits.append(len(self.lines))
                self.lines += [f"[{kind}]", *text.lines]

        heading = min(self.items.get("7", []), default=len(main.lines))
        self.marks = [  # a label above Item 7's heading was passed over, as a row of an index
            mark
            for mark in find_landmarks(self.lines, self.headings + self.exhibits)
            if not (mark.kind is Kind.DISCUSSION and mark.line < heading and self._is_label(mark.line))
        ]
        self.runs = find_statements(self.lines, self.marks)
        signatures = [mark.line for mark in self.marks if mark.kind is Kind.SIGNATURES]
        for item, lines in self.items.items():
            stop = next((line for line in signatures if line > lines[0]), len(self.lines))
            self.items[item] = lines[: bisect_right(lines, stop - 1)]

    def place_statements(self) -> None:
        """Give Item 8 the fullest run of statements, unless it has them already."""
        noted = [run for run in self.runs if Kind.NOTES in run.kinds and self._has_figures(run.lines)]
        best = max(noted or self.runs, key=lambda run: len(run.lines), default=None)
        if best is None:
            if _POINTS.search(self._opening("8")[:_BRIEF]) and not self._has_balance_sheet(self.items["8"]):
                exhibits = self._exhibit_lines()
                first = next(
                    (line for line in exhibits if _STATEMENT.match(self.lines[line])), len(self.lines)
                )
                self._use_exhibit_or_drop("8", [line for line in exhibits if line >= first])
        elif not any(
            3 * len(run.lines) > len(best.lines) and self._in_item_8(run) for run in noted or [best]
        ):
            earlier = {line for item in ("1", "1A", "6", "7") for line in self.items.get(item, ())}
            self._move(
                "8", [run.lines for run in self.runs if run is best or self._belongs(run, best, earlier)]
            )

    def place(self, item: str, kind: Kind | None) -> None:
        """Look under a heading of its own for an Item that says little, or an Item 7 with no label."""
        own = self.items.get(item, [])
        if not (self._is_short(item) if own else item == "7"):
            return
        statements = {line for run in self.runs if self._in_item_8(run) for line in run.lines}
        mentions = range(min(self.headings or own), own[-1] + 1) if own else ()  # titles in earlier Items
        parts = find_parts(self.lines, self.marks, kind, statements.union(mentions)) if kind else []
        parts = [part for part in parts if prose_length(self.lines[part.start : part.stop]) > _PART_PROSE]
        if parts and (item == "7" or self._is_pointer(item)):
            self._move(item, parts)
        elif own and self._is_pointer(item):
            rest = [line for line in self._exhibit_lines() if line not in statements]
            self._use_exhibit_or_drop(
                item, rest if item == "7" and any(self.lines[i].endswith(".") for i in rest) else []
            )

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
            if item == "7"
            else length < _BRIEF
        )

    def _is_pointer(self, item: str) -> bool:
        """Whether an Item only refers to text elsewhere.

        Length alone is no test. Advice to read the Item beside the statements is no pointer either.
        """
        text = _READ_BESIDE.sub("", self._opening(item))
        if len(text) > _BRIEF:
            text = _CITES_STATEMENTS.sub(lambda found: " " * len(found[0]), text)
        if _POINTS_FAR.search(text):
            return self._amount_count(item) < _MANY_AMOUNTS / 2
        return (
            item == "7" and len(text) < _BRIEF and not self._amount_count(item) and bool(_POINTS.search(text))
        )

    def _has_figures(self, lines: Iterable[int]) -> bool:
        return any(has_amount(self.lines[line]) for line in lines)

    def _has_balance_sheet(self, lines: list[int]) -> bool:
        return self._has_figures(
            line for line in lines if re.search("total (?:assets|liab)", self.lines[line], re.I)
        )

    def _in_item_8(self, run: Statements) -> bool:
        return 2 * len(set(self.items.get("8", ())).intersection(run.lines)) > len(run.lines)

    def _belongs(self, run: Statements, best: Statements, earlier: set[int]) -> bool:
        """Whether a run goes with the best one: another registrant's statements, or its own set apart."""
        if Kind.NOTES in run.kinds:
            is_alongside = self._document(run.lines.start) == self._document(best.lines.start)
            return is_alongside and run.lines.start not in earlier and self._has_figures(run.lines)
        return not best.kinds & STATEMENTS or 0 <= best.lines.start - run.lines.stop < _NEARBY

    def _document(self, line: int) -> int:
        return bisect_right(self.exhibits, line)

    def _move(self, item: str, parts: list[range]) -> None:
        moved = {line for part in parts for line in part}
        for other, lines in self.items.items():
            if self.headings and other != item and (other, item) != ("7", "1A"):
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
