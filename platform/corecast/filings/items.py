"""Find the headings of a 10-K's Items, and tell them from its table of contents."""

import re
from dataclasses import dataclass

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
    "7": r"(?:combined )?management\W*s? discussion",
    "7A": r"qua[ln]\w+ and qua[ln]",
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

_LABEL = re.compile(
    r"[\s|]*(?:\d\. )?(?:part\s*[iv]+\W*)?i ?t ?e ?ms?\W{0,3}(?:no\. )?(?P<number>\d{1,2}(?!\d)|[il](?=[.a]))"
    r"(?:[ .-]?(?P<letter>[a-c])\b|\.? ?\((?P<bracketed>[a-c])\))?(?:\.? ?\(t\))?"
    r"(?P<others>(?:\.?\s*(?:,|and|&|, and)\s*(?:items? )?\d{1,2}[a-c]?\b)*)[\s|.:–—-]*",
    re.I,
)
_ENDS_IN_PAGE = re.compile(
    rf"(?P<leader>\||\.\.|\. \.)?[ .](?:[Pp]ages? )?{PAGE_NUMBER}(?: ?[-–] ?{PAGE_NUMBER})?$"
)
_SENTENCE = re.compile(r"\b(?:see|refer|herein|annual report|this report|this form)\b|[”\"]", re.I)
_CITATION = re.compile(r"(?:(?!See|Refer|The)[^.:]){0,120} (?:of|in) this (?i:annual report|report|form)")
_TITLE_LENGTH = 250
_INDEX_GAP = 1_500  # characters; no index has more between two labels
_BODY = 150  # characters; with fewer, a label has nothing of its own to say


@dataclass(frozen=True)
class Heading:
    line: int
    items: tuple[str, ...]  # "Items 1 and 2" names two
    weight: int  # how much it looks like a heading; 0 for a row of an index
    body: int  # the first line after its title
    titled: bool = True  # the Item's usual title follows the label
    paged: bool = False  # a page number follows the title


def find_labels(lines: list[str], form: str | None) -> list[Heading]:
    """Every line that starts like an Item's heading."""
    renumbered = _SMALL_BUSINESS if "KSB" in (form or "") else {}
    labels = []
    for index, line in enumerate(lines):
        if not (label := _LABEL.match(line)):
            continue
        title, after = [*filter(None, [line[label.end() :], *lines[index + 1 : index + 3]]), "", ""][:2]
        title = title.strip()
        number = label["number"].lstrip("0") if label["number"].isdigit() else "1"
        item = number + (label["letter"] or label["bracketed"] or "").upper()
        item = renumbered.get(item, item)
        if item not in TITLE or (label["bracketed"] and not TITLE[item].match(title)):
            item = item.rstrip("ABC")
        if item not in TITLE or not title or _CITATION.match(title):
            continue
        titled = bool(TITLE[item].match(title))
        if titled or title[0].isupper() or title[0] in "[(":
            others = [other for other in re.findall(r"\d+[A-C]?", label["others"].upper()) if other in TITLE]
            is_clean = len(title) < _TITLE_LENGTH and not _SENTENCE.search(title)
            page = is_clean and (_ENDS_IN_PAGE.search(title) or _ENDS_IN_PAGE.fullmatch(f" {after}"))
            body = index + 1 + (label.end() == len(line))
            weight = 0 if page and page["leader"] else 1 + 2 * titled + (is_clean and not page)
            labels.append(Heading(index, (item, *others), weight, body, titled, bool(page)))
    return labels


def find_bare_titles(lines: list[str]) -> list[Heading]:
    """For reports whose headings give each Item's title without the word "Item"."""
    titles = []
    for index, line in enumerate(lines):
        title = line.lstrip("0123456789. ")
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
    sizes = {label: sum(map(len, lines[label.body : end])) for label, end in zip(labels, ends, strict=False)}
    listed = _listed(sizes)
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


def _listed(sizes: dict[Heading, int]) -> set[Heading]:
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
