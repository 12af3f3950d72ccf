"""Which lines of the main document each Item has, going by its headings or by its index."""

from corecast.filings.cross_reference import indexed_items
from corecast.filings.forms import Form
from corecast.filings.items import Heading, add_unlabelled, choose_headings, find_bare_titles, find_labels
from corecast.filings.own_order import add_bare_headings
from corecast.filings.pages import Text

_FEWEST_TITLES = 6  # bare titles in the form's order, before they pass for its Items


def outline(main: Text, form: Form, kind: str | None) -> tuple[dict[str, list[int]], list[int]]:
    """Each Item's lines, and the lines of the headings (none where an index gave the Items)."""
    lines = main.lines
    labels = find_labels(lines, form, kind)
    headings = choose_headings(lines, labels, form)
    if lacking := _lack_main_items(headings, form):
        # Some filers leave the word "Item" out of their headings or their index.
        numbered = find_labels(
            [f"Item {line.lstrip()}" if line.lstrip()[:1].isdigit() else line for line in lines], form, kind
        )
        labels = [label for label in numbered if label.titled or label in labels]
        if indexed := indexed_items(main, labels, form):
            return indexed, []
        # A 10-Q's bare titles are not chosen by their order, which varies.
        for candidates in (labels, [] if form.is_interim else find_bare_titles(lines, form)):
            titles = choose_headings(lines, candidates, form, in_order=True)
            if len(titles) >= max(len(headings), _FEWEST_TITLES) and not _lack_main_items(titles, form):
                headings = titles
                break
    if form.is_interim:
        headings = add_bare_headings(main, headings, labels, form)
    elif not lacking:
        headings = add_unlabelled(lines, headings, labels, form)
    return _cut(lines, headings, form), [heading.line for heading in headings]


def _lack_main_items(headings: list[Heading], form: Form) -> bool:
    found = sum(item in form.main_items for heading in headings for item in heading.items)
    return 2 * found < len(form.main_items)


def _cut(lines: list[str], headings: list[Heading], form: Form) -> dict[str, list[int]]:
    """Each Item's lines, from its heading to the next."""
    items: dict[str, list[int]] = {}
    end = len(lines)
    below: list[int] = []
    for heading in reversed(headings):
        while end > heading.line + 1 and form.divider.fullmatch(lines[end - 1]):
            end -= 1
        own = list(range(heading.line, end))
        may_share = heading.items[0] in (form.business, form.discussion)
        if len(own) == 1 and may_share and len(lines[heading.line]) < 120:
            own += below  # two headings over one text
        items = dict.fromkeys(heading.items, own) | items
        end, below = heading.line, [] if form.statements in heading.items else own
    return items
