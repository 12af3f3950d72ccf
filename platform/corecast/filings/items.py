"""Find the headings of a 10-K's Items, and tell them from its table of contents."""

import re
from dataclasses import dataclass

# Each Item in order, with the words that its title has had over the years.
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
    "6": r"selected|\W*(?:removed|reserved)",
    "7": r"management\W*s? discussion|combined management",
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
ORDER = {item: place for place, item in enumerate(TITLES)}
_TITLE = {item: re.compile(words.replace(" ", r"\s*"), re.I) for item, words in TITLES.items()}

_LABEL = re.compile(
    r"(?:\| )*(?:part\s*[iv]+\W*)?i ?tems?\W{0,3}(?:no\. )?(?P<number>\d{1,2}|[il](?=[.a]))(?![\d])(?:[ .]?\(?(?P<letter>[a-c])\b\)?)?"
    r"(?:\.? ?\(t\))?(?P<others>(?:\.?\s*(?:,|and|&|, and|through)\s*(?:items? )?\d{1,2}[a-c]?\b)*)[\s|.:–—-]*",
    re.I,
)
_PAGE_REFERENCE = re.compile(
    r"(?:\||\.\.|\. \.| ) ?(?:pages? )?(?:[A-Z]{1,3}-)?\d{1,3}(?: ?[-–] ?\d{1,3})?$", re.I
)
_PAGE_ALONE = re.compile(r"(?:[A-Z]{1,3}-)?\d{1,3}")
_CITATION = re.compile(
    r"\b(?:of|in|to) (?:this|our|the company\S*) (?:annual report|report|form 10)|[”\"]", re.I
)
_SHORT = 150  # characters; an index has less than this between most of its labels


@dataclass(frozen=True)
class Heading:
    line: int
    items: tuple[str, ...]  # "Items 1 and 2" names two
    titled: bool  # the Item's usual title follows the label
    paged: bool  # a page number follows the title


def find_labels(lines: list[str]) -> list[Heading]:
    """Every line that starts like an Item's heading."""
    labels = []
    for index, line in enumerate(lines):
        if not (label := _LABEL.match(line.lstrip())):
            continue
        item = (label["number"].lstrip("0") if label["number"].isdigit() else "1") + (
            label["letter"] or ""
        ).upper()
        item = item if item in ORDER else item.rstrip("ABC")
        title, *following = [line.lstrip()[label.end() :], *lines[index + 1 : index + 3], "", ""]
        if not title:
            title = following.pop(0).strip()
        if item not in ORDER or not title:
            continue
        titled = bool(_TITLE[item].match(title))
        if not titled and not (title[0].isupper() or title[0] in "[("):
            continue
        others = [other for other in re.findall(r"\d+[A-C]?", label["others"].upper()) if other in ORDER]
        paged = len(title) < 250 and bool(
            _PAGE_REFERENCE.search(title) or _PAGE_ALONE.fullmatch(following[0])
        )
        labels.append(Heading(index, (item, *others), titled and not _CITATION.search(title[:200]), paged))
    return labels


def find_headings(lines: list[str], labels: list[Heading]) -> list[Heading]:
    """The labels that open their Items: outside any index, and the best run of them in the form's order."""
    sizes = _sizes(lines, labels)
    listed = _listed(labels, sizes)
    candidates = [label for label in labels if not label.paged and label not in listed]
    weights = [1 + 2 * label.titled for label in candidates]
    best: dict[int, tuple[int, list[Heading]]] = {
        -1: (0, [])
    }  # the last Item's place -> the best run up to it
    for label, weight in zip(candidates, weights, strict=True):
        place = ORDER[label.items[0]]
        score, run = max((entry for last, entry in best.items() if last < place), key=lambda entry: entry[0])
        if score + weight > best.get(place, (0,))[0]:
            best[place] = (score + weight, [*run, label])
    chosen = {label.items[0]: label for label in max(best.values(), key=lambda entry: entry[0])[1]}
    for label in candidates:  # some filers put an Item out of order
        if label.titled:
            chosen.setdefault(label.items[0], label)
    return sorted(chosen.values(), key=lambda label: label.line)


def _sizes(lines: list[str], labels: list[Heading]) -> list[int]:
    ends = [label.line for label in labels[1:]] + [len(lines)]
    return [sum(map(len, lines[label.line + 1 : end])) for label, end in zip(labels, ends, strict=False)]


def _listed(labels: list[Heading], sizes: list[int]) -> set[Heading]:
    """The labels of any index: a rising run of them, close together, too brief to be the report itself."""
    runs: list[list[tuple[Heading, int]]] = []
    for label, size in zip(labels, sizes, strict=True):
        previous, gap = runs[-1][-1] if runs else (label, 0)
        if runs and gap < 10 * _SHORT and ORDER[previous.items[0]] <= ORDER[label.items[0]]:
            runs[-1].append((label, size))
        else:
            runs.append([(label, size)])
    listed = set()
    for run in runs:
        items = {label.items[0] for label, _ in run}
        is_paged = sum(label.paged for label, _ in run) > max(len(run) / 3, 1)
        is_bare = {"1", "7"} <= items and sum(size == 0 for _, size in run) > len(run) / 2
        if is_paged or is_bare:
            listed |= {label for label, _ in run}
    return listed
