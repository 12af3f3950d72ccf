"""Cut a report into its Items, following an Item that only points elsewhere to its real text."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from corecast.filings.cross_reference import indexed_items
from corecast.filings.items import Heading, choose_headings, find_bare_titles, find_labels
from corecast.filings.landmarks import Kind, find_landmarks, find_parts, find_statements
from corecast.filings.lines import has_amount, prose_length
from corecast.filings.pages import Text

MAIN_ITEMS = ("1", "1A", "7", "8")

_POINTS = re.compile(
    r"incorporated\b.{0,40}\breference|\bpages?\s+(?:[A-Z]{1,2}-)?\d|exhibit\s+(?:13|99)|\bF-1\b|reference is made"
    r"|\b(?:see|refer to|set forth|included|appears?|listed|filed|found|contained|presented|submitted|attached)\b"
    r".{0,200}(?:annual report|item\s+\d|index|section|elsewhere|signature|part IV|hereto)",
    re.I,
)
_POINTS_OUTSIDE = re.compile(r"incorporated\b.{0,40}\breference|annual report(?! on form)|exhibit\s+13", re.I)
_PART = re.compile(r"part [iv]+\W*(?:other information|financial information)?", re.I)
_OPENING = 1_500  # characters in which a pointer says so
_SUBSTANCE = 10  # sums of money; a discussion that cites this many is no pointer
_PART_PROSE = 1_000  # characters; a part with fewer is a mention


@dataclass(frozen=True)
class Report:
    text: str
    sections: dict[str, str]
    missing: dict[str, str]
    problems: list[str]


def find_sections(main: Text, exhibits: list[tuple[str, Text]], form: str | None) -> Report:
    outline = _Outline(main, form)
    outline.attach(exhibits)
    outline.place_statements()
    outline.place("7", Kind.DISCUSSION)
    outline.place("1A", Kind.RISKS)
    return outline.report()


class _Outline:
    """The lines of the main document and its exhibits, and which of them each Item has."""

    def __init__(self, main: Text, form: str | None) -> None:
        self.lines = list(main.lines)
        self.main_length = len(self.lines)
        self.exhibits: dict[int, str] = {}  # first line -> the line that names the exhibit
        self.missing: dict[str, str] = {}
        self.problems: list[str] = []
        self.items: dict[str, list[int]] = {}
        labels = find_labels(self.lines, form)
        self.headings = choose_headings(self.lines, labels)
        if sum(item in MAIN_ITEMS for heading in self.headings for item in heading.items) < 2:
            self.items = indexed_items(main, labels)
            titles = (
                [] if self.items else choose_headings(self.lines, find_bare_titles(self.lines), in_order=True)
            )
            if self.items or len(titles) > max(len(self.headings), 5):
                self.headings = titles
        self._cut(self.headings)

    def _cut(self, headings: list[Heading]) -> None:
        ends = [heading.line for heading in headings[1:]] + [self.main_length]
        following: list[int] = []
        for heading, end in reversed(list(zip(headings, ends, strict=False))):
            while _PART.fullmatch(self.lines[end - 1]):
                end -= 1
            lines = list(range(heading.line, end))
            if len(lines) == 1 and heading.items[0] in ("1", "7") and len(self.lines[heading.line]) < 120:
                lines += following  # two headings over one text
            self.items = dict.fromkeys(heading.items, lines) | self.items
            following = [] if "8" in heading.items else lines

    def attach(self, exhibits: list[tuple[str, Text]]) -> None:
        """Exhibit 13 is the annual report to shareholders. An Exhibit 99 counts only if Item 7 or 8 cites it."""
        cited = re.search(r"exhibit\s+99", self._opening("7") + self._opening("8"), re.I)
        for kind, text in exhibits:
            if text.lines and (cited or not kind.startswith("EX-99")):
                self.exhibits[len(self.lines)] = f"[{kind}]"
                self.lines += [f"[{kind}]", *text.lines]
        self.marks = find_landmarks(
            self.lines, [*(heading.line for heading in self.headings), *self.exhibits]
        )
        self.runs = find_statements(self.lines, self.marks)
        signatures = [
            m.line
            for m in self.marks
            if m.kind is Kind.END
            and m.line < self.main_length
            and self.lines[m.line].lower().startswith("sign")
        ]
        for item, lines in self.items.items():
            if self.headings and item != "8":
                stop = next((line for line in signatures if line > lines[0]), len(self.lines))
                self.items[item] = [line for line in lines if line < stop]

    def place_statements(self) -> None:
        own = set(self.items.get("8", ()))
        runs = self.runs
        noted = [run for run in runs if Kind.NOTES in run.kinds]
        best = max(noted or runs, key=lambda run: len(run.lines), default=None)
        if best and any(
            run.lines[-1] in own and 3 * len(run.lines) > len(best.lines) for run in noted or runs
        ):
            return
        if best and self._has_balance_sheet([line for run in runs for line in run.lines]):
            hosts = {line for item in ("1", "1A", "7") for line in self.items.get(item, ())}
            lacks_statements = Kind.STATEMENT not in best.kinds
            self._move("8", [
                run.lines
                for run in runs
                if run is best
                or (lacks_statements and Kind.NOTES not in run.kinds)
                or (run.lines.start not in hosts and self._document(run.lines.start) == self._document(best.lines.start))
            ])  # fmt: skip
        elif _POINTS.search(self._opening("8")) and not self._has_balance_sheet(sorted(own)):
            self._give_up("8")

    def place(self, item: str, kind: Kind) -> None:
        """Find an Item that has no heading, or only a pointer, under a heading of its own."""
        if not (self._is_pointer(item) or (item == "7" and item not in self.items)):
            return
        own, eighth = self.items.get(item, []), set(self.items.get("8", ()))
        statements = {line for run in self.runs if run.lines[-1] in eighth for line in run.lines}
        taken = statements | set(range(own[-1] + 1 if own else 0))  # before a pointer, a title is a mention
        parts = [
            part
            for part in find_parts(self.lines, self.marks, kind, taken)
            if prose_length(self.lines[part.start : part.stop]) > _PART_PROSE
        ]
        rest = [line for line in range(self.main_length, len(self.lines)) if line not in statements]
        if parts:
            self._move(item, parts)
        elif own and item == "7" and set(rest) - set(self.exhibits):
            self.items[item] = own + rest
            self.problems.append(
                "Item 7 has all of the exhibit but the statements: no heading marks its part."
            )
        elif own and (item == "7" or _POINTS_OUTSIDE.search(self._opening(item))):
            self._give_up(item)

    def report(self) -> Report:
        absent = {item: "no heading for it was found" for item in MAIN_ITEMS if item not in self.items}
        sections = {item: self._text(lines) for item, lines in self.items.items()}
        return Report("\n".join(self.lines), sections, absent | self.missing, self.problems)

    def _opening(self, item: str) -> str:
        return " ".join(self.lines[line] for line in self.items.get(item, [])[:30])[:_OPENING]

    def _is_pointer(self, item: str) -> bool:
        """Length alone is no test: a long caution about forward-looking statements can follow a pointer."""
        opening = self._opening(item)
        if not _POINTS.search(opening):
            return False
        lines = [self.lines[line] for line in self.items[item]]
        length = sum(map(len, lines))
        if item != "7":
            return length < _OPENING * 2
        sums = sum(line.count("$") or has_amount(line) for line in lines)
        return (
            sums < _SUBSTANCE
            if _POINTS_OUTSIDE.search(opening) and length < 15_000
            else not sums and length < _OPENING
        )

    def _has_balance_sheet(self, lines: list[int]) -> bool:
        rows = (self.lines[line] for line in lines)
        return any(
            has_amount(row) and re.search("assets|liabilities|net (?:income|loss|earnings)", row, re.I)
            for row in rows
        )

    def _document(self, line: int) -> int:
        return bisect_right(list(self.exhibits), line)

    def _move(self, item: str, parts: list[range]) -> None:
        moved = {line for part in parts for line in part}
        for other, lines in self.items.items():
            if self.headings and (other, item) != ("7", "1A"):
                self.items[other] = [line for line in lines if line not in moved]
        self.items[item] = self.items.get(item, []) + sorted(moved - set(self.items.get(item, ())))

    def _give_up(self, item: str) -> None:
        self.missing[item] = f'it only points to text that is not in this file: "{self._opening(item)[:400]}"'
        del self.items[item]

    def _text(self, lines: list[int]) -> str:
        """An Item's text, which says so where it passes into an exhibit."""
        if not lines or lines[-1] < self.main_length:
            return "\n".join(self.lines[line] for line in lines)
        names = ["", *self.exhibits.values()]
        text, document = [], 0
        for line in lines:
            if document != (document := self._document(line)) and document:
                text.append(names[document])
            if line not in self.exhibits:
                text.append(self.lines[line])
        return "\n".join(text)
