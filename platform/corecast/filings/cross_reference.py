"""Items of a report that follows its own outline, and maps the form's Items to its pages in an index."""

import re

from corecast.filings.forms import Form
from corecast.filings.items import Heading
from corecast.filings.lines import is_row
from corecast.filings.pages import Text

_PAGES = re.compile(r"(?:\||\.\.|  )\s*(?:pages? )?(\d(?:[\d,; –—-]| and)*+)[^|\d]{0,12}$", re.I)
_SPAN = re.compile(r"\b(\d{1,3})(?: ?[-–—] ?(\d{1,3}))?\b")
_SUBHEADS = 25  # lines that an Item's entry may run to


def cited_pages(text: Text, labels: list[Heading]) -> dict[str, list[tuple[int, int]]]:
    """The first and last page of each range that an index gives for each Item."""
    entries: dict[str, list[tuple[int, int]]] = {}
    ends = [label.line for label in labels[1:]]
    for label, end in zip(labels, [*ends, 0], strict=False):
        rows = text.lines[label.line : max(min(end, label.line + _SUBHEADS), label.line + 1)]
        cited = " , ".join(found[1] for row in rows if (found := _PAGES.search(row[-200:])))
        spans = [(int(first), int(last or first)) for first, last in _SPAN.findall(cited)]
        for item in label.items:
            entries[item] = max(entries.get(item, []), spans, key=lambda s: sum(b - a + 1 for a, b in s))
    return entries


def indexed_items(text: Text, labels: list[Heading], form: Form) -> dict[str, list[int]]:
    """Each Item's lines. Empty unless the index gives ranges of pages, and the pages are numbered."""
    entries = cited_pages(text, labels)
    # A 10-Q's table of contents may give a range for the notes alone, and first pages for all else.
    ranged = [entries.get(form.discussion, [])] if form.is_interim else entries.values()
    if not any(first < last for spans in ranged for first, last in spans):
        return {}

    pages = page_lines(text)
    # Where an Item's title is on the first page of a range, the Item starts there and any other ends there.
    starts = {
        (item, first): next(
            (i for i in pages.get(first, ()) if _opens(form.titles[item], text.lines[i])), None
        )
        for item, spans in entries.items()
        for first, _ in spans
    }
    items = {}
    for item, spans in entries.items():
        lines: set[int] = set()
        for first, last in spans:
            if first in pages and last in pages:
                start = starts[item, first] or pages[first].start
                others = [at for (other, page), at in starts.items() if at and page == last and other != item]
                lines.update(range(start, min([at for at in others if at > start] + [pages[last].stop])))
        if lines:
            items[item] = sorted(lines)
    return items


def _opens(title: re.Pattern[str], line: str) -> bool:
    return bool(title.match(line)) and not is_row(line)


def page_lines(text: Text) -> dict[int, range]:
    """Printed page number -> its lines. A page with no number counts on from the one before."""
    pages: dict[int, range] = {}
    number = None
    for (printed, start), (_, stop) in zip(
        text.pages, [*text.pages[1:], (None, len(text.lines))], strict=False
    ):
        if printed and printed.isdecimal():
            number = int(printed)
            pages[number] = range(start, stop)
        elif number is not None and not printed:
            number += 1
            pages.setdefault(number, range(start, stop))
    return pages
