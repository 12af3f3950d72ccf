"""Find the headings of a report's Items, and tell them from its table of contents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from corecast.filings.forms import ANNUAL, Form, part_of
from corecast.filings.lines import PAGE_NUMBER, is_title, prose_follows

# Form 10-KSB numbers the same subjects differently. They get the numbers of Form 10-K.
_SMALL_BUSINESS = {str(n): str(n + 1) for n in range(6, 13)} | {"8A": "9A", "8B": "9B", "13": "15"}

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv"
_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SPELLED = {"l": "1"} | {word: str(n) for row in (_ROMAN, _WORDS) for n, word in enumerate(row.split(), 1)}
_MISTYPED = ("1A", "7", "7A", "8", "9")  # their titles outweigh a number that is a little off

_LABEL = re.compile(
    r"[\s|]*(?:table of contents\W*)?(?:\d\. )?(?:part\s*(?P<part>[iv]+|\d)\W*)?"
    r"i ?t ?e ?ms?\W{0,3}(?:(?:no\.?|number) ?)?"
    rf"(?P<number>\d{{1,2}}(?!\d)|(?<![a-z])(?:{'|'.join(_SPELLED)})(?=[a-c]?\b))(?:\.0\d?\b)?"
    r"(?:[ .-]?(?P<letter>[a-c])(?:\b|(?=risk|unres|qua))|\.? ?(?:\(| (?=[a-c]\.))(?P<bracketed>[a-c])[).])?"
    r"(?:\.? ?\(t\))?"
    r"(?P<others>(?:\.?\s*(?:,|and|&|/|, and)\s*(?:items? )?\d{1,2}(?:[a-c]?\b))*)(?:\([a-c]\))?"
    r"(?P<mark>[\s|.:,)•·_\u2010-\u2015\u2212-]*[“\"]?)",
    re.I,
)
_PART = re.compile(r"[\s|]*part\s*(ii?|[12])\W*(?:(?:other|financial) information.{0,30})?", re.I)
_ENDS_IN_PAGE = re.compile(
    rf"(?P<leader>\||\.\.|\. \.)?[ .](?:[Pp]ages? )?{PAGE_NUMBER}(?: ?[-–] ?{PAGE_NUMBER})?$"
)
_SENTENCE = re.compile(r"\b(?:see|refer|herein|annual report|this report|this form)\b|[”\"]", re.I)
_CITATION = re.compile(r"(?:(?!See|Refer|The)[^.:]){0,120} (?:of|in) this (?i:annual report|report|form)")
_LEADS_IN = re.compile(r"(?:\b(?:[Ss]ee|in|under|to|and|of|also)|Part I+,|[“(])$")
_GOES_ON = re.compile(
    r"[^.:]{0,150} (?:describes|discusses|contains|includes|provides|for (?:a|more|further)) "
)
_OPENS_TITLE = re.compile(r"\d?[A-Z]|[\[(]")
_OTHER_REPORT = re.compile(r"10-K|annual report|[”\"]", re.I)
_PLAIN_TITLE = 120  # characters; a longer one does not outweigh its number
_TITLE_LENGTH = 250
_BODY = 150  # characters; with fewer, a label has nothing of its own to say


@dataclass(frozen=True)
class Heading:
    """A line that may be an Item's heading."""

    line: int
    items: tuple[str, ...]  # "Items 1 and 2" names two
    weight: int  # how much it looks like a heading; 0 for a row of an index
    body: int  # the first line after its title
    titled: bool = True  # the Item's usual title follows the label
    paged: bool = False  # a page number follows the title


class _Label(NamedTuple):
    """A line's label, as printed."""

    line: int
    body: int
    part: str  # as in "Part II, Item 1"; mostly empty
    number: str
    letter: str
    is_bracketed: bool  # "Item 1(a)" may be the first part of Item 1
    others: list[str]
    title: str
    after: str  # the line after the title
    needs_title: bool  # so unusual that only the Item's own title makes it a heading
    is_quoted: bool  # punctuated as a sentence would cite it


def find_labels(lines: list[str], form: Form, kind: str | None) -> list[Heading]:
    """Every line that starts like an Item's heading. `kind` is EDGAR's type for the document."""
    labels = list(_read_labels(lines))
    keys = _keys_by_part(lines, labels, form) if form.numbers_repeat else _annual_keys(labels, kind)
    headings = []
    for label, (item, *others) in zip(labels, keys, strict=True):
        title = label.title
        if item not in form.order or not title or (label.body == label.line + 1 and _CITATION.match(title)):
            continue
        titled = bool(form.titles[item].match(title))
        if titled or (not label.needs_title and _OPENS_TITLE.match(title)):
            is_clean = len(title) < _TITLE_LENGTH and not _SENTENCE.search(title)
            page = is_clean and (_ENDS_IN_PAGE.search(title) or _ENDS_IN_PAGE.fullmatch(f" {label.after}"))
            weight = 1 + 2 * titled + (is_clean and not page)
            if page and page["leader"]:
                weight = 0
            elif _is_in_sentence(lines, label) or "continued" in title[-12:].lower():
                weight = min(weight, 2)
            headings.append(Heading(label.line, (item, *others), weight, label.body, titled, bool(page)))
    return headings


def _read_labels(lines: list[str]) -> Iterator[_Label]:
    for index, line in enumerate(lines):
        body = index + 1
        if len(line) == 4 and line.lower() == "item":  # its number is on the next line
            line, body = " ".join(lines[index : index + 2]), body + 1
        if found := _LABEL.match(line):
            rest = line[found.end() :]
            title, after = [*filter(None, [rest, *lines[body : body + 2]]), "", ""][:2]
            yield _Label(
                line=index,
                body=body + (not rest),
                part=roman_part(found["part"] or ""),
                number=_SPELLED.get(found["number"].lower(), found["number"].lstrip("0")),
                letter=(found["letter"] or found["bracketed"] or "").upper(),
                is_bracketed=bool(found["bracketed"]),
                others=re.findall(r"\d+[A-C]?", found["others"].upper()),
                title=title.strip(),
                after=after,
                needs_title=not found["number"].isdigit() or not set(found["mark"]).isdisjoint(',)“"'),
                is_quoted=not set(found["mark"]).isdisjoint(',“"'),
            )


def roman_part(printed: str) -> str:
    return {"1": "I", "2": "II"}.get(printed, printed.upper())


def opened_part(line: str) -> str | None:
    """The Part whose heading a line is, of the first two."""
    found = _PART.fullmatch(line)
    return roman_part(found[1]) if found else None


def _keys_by_part(lines: list[str], labels: list[_Label], form: Form) -> Iterator[list[str]]:
    """Each label's Items, on a form whose Parts count from 1 again.

    The title decides. Without a known one, the Part that was last named does, or else the Item before.
    """
    place = start = 0
    for label in labels:
        named = label.part or next(filter(None, map(opened_part, lines[start : label.line][::-1])), None)
        numbered = form.numbered(label.number + label.letter) or form.numbered(label.number)
        is_plain = len(label.title) < _PLAIN_TITLE and not _OTHER_REPORT.search(label.title)
        by_title = [*numbered, *form.order] if is_plain and not _is_in_sentence(lines, label) else numbered
        fitting = (
            [item for item in by_title if form.titles[item].match(label.title)]
            or [item for item in numbered if part_of(item) == named]
            or [item for item in numbered if form.order[item] >= place]
            or numbered[-1:]
        )
        item = fitting[0] if fitting else ""
        if item and not _is_in_sentence(lines, label):
            place, start = form.order[item], label.line
        others = (f"{part_of(item)}-{number}" for number in label.others)
        yield [item, *(other for other in others if other in form.order)]


def _annual_keys(labels: list[_Label], kind: str | None) -> Iterator[list[str]]:
    """Each label's Items, as Form 10-K numbers them."""
    renumbered = _SMALL_BUSINESS if _is_small_business(labels, kind) else {}
    for label in labels:
        others = [item for item in label.others if item in ANNUAL.order]
        yield [_item(label._replace(others=others), renumbered), *others]


def _is_small_business(labels: list[_Label], kind: str | None) -> bool:
    """Whether the Items are numbered as on Form 10-KSB.

    The titles decide: many filers kept their numbers when they changed from one form to the other.
    """
    votes = sum(
        (label.number == number) - (label.number == _SMALL_BUSINESS[number])
        for label in labels
        for number in ("6", "7", "8")
        if ANNUAL.titles[_SMALL_BUSINESS[number]].match(label.title)
    )
    return votes + 2 * ("KSB" in (kind or "")) > 1


def _item(label: _Label, renumbered: dict[str, str]) -> str:
    """The Form 10-K Item that a label stands for. Its title can correct a mistyped number."""
    titles, order = ANNUAL.titles, ANNUAL.order
    item = renumbered.get(label.number + label.letter, label.number + label.letter)
    if item not in titles or (label.is_bracketed and not titles[item].match(label.title)):
        item = renumbered.get(label.number, label.number)
    if item not in titles or label.others or titles[item].match(label.title):
        return item
    near = (other for other in _MISTYPED if abs(order[other] - order[item]) <= 2)
    return next((other for other in near if titles[other].match(label.title)), item)


def _is_in_sentence(lines: list[str], label: _Label) -> bool:
    """Whether a label is only a citation within a sentence.

    A citation in bold, or a link, often gets a line of its own.
    """
    before = lines[label.line - 1][-10:] if label.line else ""
    is_cut = bool(_LEADS_IN.search(before)) or label.after.startswith((",", ";", "”"))
    return is_cut or label.is_quoted or bool(_GOES_ON.match(label.title))


def find_bare_titles(lines: list[str], form: Form, start: int = 0, stop: int | None = None) -> list[Heading]:
    """The headings that give an Item's title without the word "Item"."""
    titles = []
    for index, line in enumerate(lines[start:stop], start):
        title = line.lstrip("0123456789. ").rstrip(".:")
        if is_title(title) and prose_follows(lines, index):
            for item, pattern in form.titles.items():
                if (words := pattern.match(title)) and (
                    len(words[0]) > 15 or len(title) < len(words[0]) + 10
                ):
                    titles.append(Heading(index, (item,), 1 + title.isupper(), index + 1))
                    break
    return titles


def choose_headings(
    lines: list[str], labels: list[Heading], form: Form, in_order: bool = False
) -> list[Heading]:
    """The labels that open their Items: outside any index, and the weightiest run in the form's order."""
    ends = [label.line for label in labels[1:]] + [len(lines)]
    sizes = {
        label: sum(map(len, lines[label.body : end])) + max(len(lines[label.line]) - 2 * _TITLE_LENGTH, 0)
        for label, end in zip(labels, ends, strict=False)
    }
    listed = _index_entries(sizes, form)
    candidates = [label for label in labels if label.weight and label not in listed]
    best: dict[int, tuple[int, list[Heading]]] = {-1: (0, [])}  # the last Item's place -> the best run to it
    for label in candidates:
        place = form.order[label.items[0]]
        score, run = max((entry for last, entry in best.items() if last < place), key=lambda entry: entry[0])
        score += label.weight + (sizes[label] > _BODY)
        score += form.is_interim and sizes[label] > 0  # a 10-Q's Item is often one short sentence
        if score > best.get(place, (0,))[0]:
            best[place] = (score, [*run, label])
    chosen = {label.items[0]: label for label in max(best.values(), key=lambda entry: entry[0])[1]}
    for label in [] if in_order else sorted(candidates, key=lambda label: -sizes[label]):
        if label.titled and not label.paged:  # some filers put an Item out of order
            chosen.setdefault(label.items[0], label)
    return sorted(chosen.values(), key=lambda label: label.line)


def add_unlabelled(
    lines: list[str], headings: list[Heading], labels: list[Heading], form: Form
) -> list[Heading]:
    """Add the headings of a 10-K's Item 1, and of others that the index lists, that are only a title."""
    listed = {"1"} | {label.items[0] for label in labels if label.items[0] in ("1A", "7", "7A")}
    for item in sorted(listed.difference(*(heading.items for heading in headings))):
        at = sum(form.order[heading.items[0]] < form.order[item] for heading in headings)
        if at < len(headings) and form.order[headings[at].items[0]] - form.order[item] <= form.order["3"]:
            titles = find_bare_titles(lines, form, headings[at - 1].body if at else 0, headings[at].line)
            own = sorted((title for title in titles if item in title.items), key=lambda title: -title.weight)
            headings = [*headings[:at], *own[:1], *headings[at:]]
    return headings


def _index_entries(sizes: dict[Heading, int], form: Form) -> set[Heading]:
    """The labels of any index: a rising run of them, close together, with page numbers or with no text."""
    runs: list[list[Heading]] = []
    for label in sizes:
        last = runs[-1][-1] if runs else None
        if last and sizes[last] < form.index_gap and form.order[last.items[0]] <= form.order[label.items[0]]:
            runs[-1].append(label)
        else:
            runs.append([label])
    listed = set()
    for run in runs:
        is_paged = sum(label.paged for label in run) > max(len(run) / 3, 1)
        items = {label.items[0] for label in run}
        empty = items - {label.items[0] for label in run if sizes[label]}
        is_bare = len(empty) > max(len(items) / 2, 1) and not empty.isdisjoint(
            (next(iter(form.order)), form.discussion)
        )
        if is_paged or is_bare:
            listed.update(run)
    return listed
