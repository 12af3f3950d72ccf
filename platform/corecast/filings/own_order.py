"""The headings of a 10-Q that leaves out the Items' labels, and may put MD&A before the statements."""

from corecast.filings.cross_reference import cited_pages, page_lines
from corecast.filings.forms import Form, part_of
from corecast.filings.items import Heading, find_bare_titles, opened_part
from corecast.filings.landmarks import Kind, find_landmarks
from corecast.filings.pages import Text


def add_bare_headings(
    main: Text, headings: list[Heading], labels: list[Heading], form: Form
) -> list[Heading]:
    """Add the headings that are only a title, which bound the statements and MD&A.

    Those two are found later by their own headings. Where MD&A has none, the table of contents places it.
    """
    lines = main.lines
    found = {item: heading.line for heading in headings for item in heading.items}
    # After a labelled MD&A, a bare title is a subheading, unless no label ever follows.
    if found.get(form.discussion, len(lines)) < max(found.values(), default=0):
        return headings
    marks = find_landmarks(lines, list(found.values()), form)
    labelled = {label.line for label in labels}
    titled = (mark.line for mark in marks if mark.kind is Kind.DISCUSSION and mark.line not in labelled)
    start = found.get(form.discussion, next(titled, None))
    added = []
    if start is None:
        if (start := _first_page(main, labels, form)) is None:
            return headings
        added.append(Heading(start, (form.discussion,), 1, start))

    # The last of each title counts. Those of Part II are also subheadings of MD&A and of the notes.
    titles = {title.items[0]: title for title in find_bare_titles(lines, form, start + 1)}
    first_part = part_of(form.discussion)
    rest = [title for item, title in titles.items() if item not in (*found, *form.main_items)]
    added += [title for title in rest if part_of(title.items[0]) == first_part]
    if all(part_of(item) == first_part for item in found):
        floor = max(
            next((line for line in range(start, len(lines)) if opened_part(lines[line]) == "II"), start),
            max((heading.line for heading in headings + added), default=start),
            max((mark.line for mark in marks if mark.kind is Kind.NOTES), default=start),
        )
        added += [title for title in rest if title.line > floor]
    return sorted(
        {heading.line: heading for heading in added + headings}.values(), key=lambda each: each.line
    )


def _first_page(main: Text, labels: list[Heading], form: Form) -> int | None:
    """The first line of the page on which the table of contents has MD&A begin."""
    cited = cited_pages(main, labels).get(form.discussion)
    page = page_lines(main).get(min(cited)[0]) if cited else None
    return page.start if page else None
