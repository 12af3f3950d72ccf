"""Which lines of the main document each Item has, going by its headings or by its index."""

import re

from corecast.filings.cross_reference import indexed_items
from corecast.filings.items import Heading, add_unlabelled, choose_headings, find_bare_titles, find_labels
from corecast.filings.pages import Text

MAIN_ITEMS = ("1", "1A", "7", "8")

_PART = re.compile(r"part [iv]+\W*(?:other information|financial information)?", re.I)
_FEWEST_TITLES = 6  # bare titles in the form's order, before they pass for its Items


def outline(main: Text, form: str | None) -> tuple[dict[str, list[int]], list[int]]:
    """Each Item's lines, and the lines of the headings (none where an index gave the Items)."""
    lines = main.lines
    labels = find_labels(lines, form)
    headings = choose_headings(lines, labels)
    if _lack_main_items(headings):
        # Some filers leave the word "Item" out of their headings or their index.
        numbered = find_labels(
            [f"Item {line.lstrip()}" if line.lstrip()[:1].isdigit() else line for line in lines], form
        )
        labels = [label for label in numbered if label.titled or label in labels]
        if indexed := indexed_items(main, labels):
            return indexed, []
        for candidates in (labels, find_bare_titles(lines)):
            titles = choose_headings(lines, candidates, in_order=True)
            if len(titles) >= max(len(headings), _FEWEST_TITLES) and not _lack_main_items(titles):
                headings = titles
                break
    else:
        headings = add_unlabelled(lines, headings, labels)
    return _cut(lines, headings), [heading.line for heading in headings]


def _lack_main_items(headings: list[Heading]) -> bool:
    return sum(item in MAIN_ITEMS for heading in headings for item in heading.items) < 2


def _cut(lines: list[str], headings: list[Heading]) -> dict[str, list[int]]:
    """Each Item's lines, from its heading to the next."""
    items: dict[str, list[int]] = {}
    end = len(lines)
    below: list[int] = []
    for heading in reversed(headings):
        while _PART.fullmatch(lines[end - 1]):
            end -= 1
        own = list(range(heading.line, end))
        if len(own) == 1 and heading.items[0] in ("1", "7") and len(lines[heading.line]) < 120:
            own += below  # two headings over one text
        items = dict.fromkeys(heading.items, own) | items
        end, below = heading.line, [] if "8" in heading.items else own
    return items
