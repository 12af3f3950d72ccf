"""Find the headings of a 10-K's Items, and tell them from its table of contents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from corecast.filings.lines import PAGE_NUMBER, is_title, prose_follows

# Each Item in order, with the opening words that its title has had over the years.
TITLES = {
    "1": r"(?:description of |our |the )?business",
    "1A": r"risk factors",
    "1B": r"unresolved",
    "1C": r"cyber",
    "2": r"(?:description of )?propert",
    "3": r"legal proceedings",
    "4": r"mine safety|submission of|\W*(?:removed|reserved)",
    "4A": r"(?:information about our )?executive officers",
    "5": r"market (?:for|price)",
    "6": r"selected (?:\w+ ){0,2}financial|\W*(?:removed|reserved)",
    "7": r"(?:combined )?(?:management|trustee)\W*s?\W* (?:discussion|narrative)|plan of operation|md&a",
    "7A": r"qua[ln]\w+ (?:and|&) qua[ln]",
    "8": r"(?:consolidated |audited )?financial statements",
    "9": r"changes in and disagree|disagreements",
    "9A": r"controls and procedures",
    "9B": r"other information",
    "9C": r"disclosures? regarding foreign",
    "10": r"directors",
    "11": r"executive compensation",
    "12": r"security ownership",
    "13": r"certain relationships",
    "14": r"principal account|exhibits|controls and procedures",
    "15": r"exhibits?|financial statements",
    "16": r"(?:form )?10-k summary|principal account",
}
TITLE = {item: re.compile(words.replace(" ", r"\s*"), re.I) for item, words in TITLES.items()}
_ORDER = {item: place for place, item in enumerate(TITLES)}
# Form 10-KSB numbers the same subjects differently. They get the numbers of Form 10-K.
_SMALL_BUSINESS = {str(n): str(n + 1) for n in range(6, 13)} | {"8A": "9A", "8B": "9B", "13": "15"}

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv"
_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SPELLED = {"l": "1"} | {word: str(n) for row in (_ROMAN, _WORDS) for n, word in enumerate(row.split(), 1)}
_MISTYPED = ("1A", "7", "7A", "8", "9")  # their titles outweigh a number that is a little off

_LABEL = re.compile(
    r"[\s|]*(?:table of contents\W*)?(?:\d\. )?(?:part\s*(?:[iv]+|\d)\W*)?"
    r"i ?t ?e ?ms?\W{0,3}(?:(?:no\.?|number) ?)?"
    rf"(?P<number>\d{{1,2}}(?!\d)|(?<![a-z])(?:{'|'.join(_SPELLED)})(?=[a-c]?\b))(?:\.0\d?\b)?"
    r"(?:[ .-]?(?P<letter>[a-c])(?:\b|(?=risk|unres|qua))|\.? ?(?:\(| (?=[a-c]\.))(?P<bracketed>[a-c])[).])?"
    r"(?:\.? ?\(t\))?"
    r"(?P<others>(?:\.?\s*(?:,|and|&|/|, and)\s*(?:items? )?\d{1,2}(?:[a-c]?\b))*)(?:\([a-c]\))?"
    r"(?P<mark>[\s|.:,)•·_\u2010-\u2015\u2212-]*[“\"]?)",
    re.I,
)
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
_TITLE_LENGTH = 250
_INDEX_GAP = 1_500  # characters; no index has more between two labels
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
    number: str
    letter: str
    is_bracketed: bool  # "Item 1(a)" may be the first part of Item 1
    others: list[str]
    title: str
    after: str  # the line after the title
    needs_title: bool  # so unusual that only the Item's own title makes it a heading
    is_quoted: bool  # punctuated as a sentence would cite it


def find_labels(lines: list[str], form: str | None) -> list[Heading]:
    """Every line that starts like an Item's heading."""
    labels = list(_read_labels(lines))
    renumbered = _SMALL_BUSINESS if _is_small_business(labels, form) else {}
    headings = []
    for label in labels:
        item, title = _item(label, renumbered), label.title
        if item not in TITLE or not title or (label.body == label.line + 1 and _CITATION.match(title)):
            continue
        titled = bool(TITLE[item].match(title))
        if titled or (not label.needs_title and _OPENS_TITLE.match(title)):
            is_clean = len(title) < _TITLE_LENGTH and not _SENTENCE.search(title)
            page = is_clean and (_ENDS_IN_PAGE.search(title) or _ENDS_IN_PAGE.fullmatch(f" {label.after}"))
            weight = 1 + 2 * titled + (is_clean and not page)
            if page and page["leader"]:
                weight = 0
            elif _is_in_sentence(lines, label) or "continued" in title[-12:].lower():
                weight = min(weight, 2)
            headings.append(
                Heading(label.line, (item, *label.others), weight, label.body, titled, bool(page))
            )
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
                number=_SPELLED.get(found["number"].lower(), found["number"].lstrip("0")),
                letter=(found["letter"] or found["bracketed"] or "").upper(),
                is_bracketed=bool(found["bracketed"]),
                others=[item for item in re.findall(r"\d+[A-C]?", found["others"].upper()) if item in TITLE],
                title=title.strip(),
                after=after,
                needs_title=not found["number"].isdigit() or not set(found["mark"]).isdisjoint(',)“"'),
                is_quoted=not set(found["mark"]).isdisjoint(',“"'),
            )


def _is_small_business(labels: list[_Label], form: str | None) -> bool:
    """Whether the Items are numbered as on Form 10-KSB.

    The titles decide: many filers kept their numbers when they changed from one form to the other.
    """
    votes = sum(
        (label.number == number) - (label.number == _SMALL_BUSINESS[number])
        for label in labels
        for number in ("6", "7", "8")
        if TITLE[_SMALL_BUSINESS[number]].match(label.title)
    )
    return votes + 2 * ("KSB" in (form or "")) > 1


def _item(label: _Label, renumbered: dict[str, str]) -> str:
    """The Form 10-K Item that a label stands for. Its title can correct a mistyped number."""
    item = renumbered.get(label.number + label.letter, label.number + label.letter)
    if item not in TITLE or (label.is_bracketed and not TITLE[item].match(label.title)):
        item = renumbered.get(label.number, label.number)
    if item not in TITLE or label.others or TITLE[item].match(label.title):
        return item
    near = (other for other in _MISTYPED if abs(_ORDER[other] - _ORDER[item]) <= 2)
    return next((other for other in near if TITLE[other].match(label.title)), item)


def _is_in_sentence(lines: list[str], label: _Label) -> bool:
    """Whether a label is only a citation within a sentence.

    A citation in bold, or a link, often gets a line of its own.
    """
    before = lines[label.line - 1][-10:] if label.line else ""
    is_cut = bool(_LEADS_IN.search(before)) or label.after.startswith((",", ";", "”"))
    return is_cut or label.is_quoted or bool(_GOES_ON.match(label.title))


def find_bare_titles(lines: list[str], start: int = 0, stop: int | None = None) -> list[Heading]:
    """The headings that give an Item's title without the word "Item"."""
    titles = []
    for index, line in enumerate(lines[start:stop], start):
        title = line.lstrip("0123456789. ").rstrip(".:")
        if is_title(title) and prose_follows(lines, index):
            for item, pattern in TITLE.items():
                if (words := pattern.match(title)) and (
                    len(words[0]) > 15 or len(title) < len(words[0]) + 10
                ):
                    titles.append(Heading(index, (item,), 1 + title.isupper(), index + 1))
                    break
    return titles


def choose_headings(lines: list[str], labels: list[Heading], in_order: bool = False) -> list[Heading]:
    """The labels that open their Items: outside any index, and the weightiest run in the form's order."""
    ends = [label.line for label in labels[1:]] + [len(lines)]
    sizes = {
        label: sum(map(len, lines[label.body : end])) + max(len(lines[label.line]) - 2 * _TITLE_LENGTH, 0)
        for label, end in zip(labels, ends, strict=False)
    }
    listed = _index_entries(sizes)
    candidates = [label for label in labels if label.weight and label not in listed]
    best: dict[int, tuple[int, list[Heading]]] = {-1: (0, [])}  # the last Item's place -> the best run to it
    for label in candidates:
        place = _ORDER[label.items[0]]
        score, run = max((entry for last, entry in best.items() if last < place), key=lambda entry: entry[0])
        score += label.weight + (sizes[label] > _BODY)
        if score > best.get(place, (0,))[0]:
            best[place] = (score, [*run, label])
    chosen = {label.items[0]: label for label in max(best.values(), key=lambda entry: entry[0])[1]}
    for label in [] if in_order else sorted(candidates, key=lambda label: -sizes[label]):
        if label.titled and not label.paged:  # some filers put an Item out of order
            chosen.setdefault(label.items[0], label)
    return sorted(chosen.values(), key=lambda label: label.line)


def add_unlabelled(lines: list[str], headings: list[Heading], labels: list[Heading]) -> list[Heading]:
    """Add the headings of Item 1, and of others that the index lists, that are only a title."""
    listed = {"1"} | {label.items[0] for label in labels if label.items[0] in ("1A", "7", "7A")}
    for item in sorted(listed.difference(*(heading.items for heading in headings))):
        at = sum(_ORDER[heading.items[0]] < _ORDER[item] for heading in headings)
        if at < len(headings) and _ORDER[headings[at].items[0]] - _ORDER[item] <= _ORDER["3"]:
            titles = find_bare_titles(lines, headings[at - 1].body if at else 0, headings[at].line)
            own = sorted((title for title in titles if item in title.items), key=lambda title: -title.weight)
            headings = [*headings[:at], *own[:1], *headings[at:]]
    return headings


def _index_entries(sizes: dict[Heading, int]) -> set[Heading]:
    """The labels of any index: a rising run of them, close together, with page numbers or with no text."""
    runs: list[list[Heading]] = []
    for label in sizes:
        last = runs[-1][-1] if runs else None
        if last and sizes[last] < _INDEX_GAP and _ORDER[last.items[0]] <= _ORDER[label.items[0]]:
            runs[-1].append(label)
        else:
            runs.append([label])
    listed = set()
    for run in runs:
        is_paged = sum(label.paged for label in run) > max(len(run) / 3, 1)
        items = {label.items[0] for label in run}
        empty = items - {label.items[0] for label in run if sizes[label]}
        is_bare = len(empty) > max(len(items) / 2, 1) and not empty.isdisjoint(("1", "7"))
        if is_paged or is_bare:
            listed.update(run)
    return listed
