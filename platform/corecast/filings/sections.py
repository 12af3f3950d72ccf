"""Cut a report into its Items."""

from dataclasses import dataclass

from corecast.filings.items import find_headings, find_labels
from corecast.filings.pages import Text


@dataclass(frozen=True)
class Report:
    text: str
    sections: dict[str, str]
    missing: dict[str, str]


def find_sections(main: Text, exhibits: list[tuple[str, Text]], form: str | None) -> Report:
    lines = main.lines
    headings = find_headings(lines, find_labels(lines))
    ends = [heading.line for heading in headings[1:]] + [len(lines)]
    sections = {
        item: "\n".join(lines[heading.line : end])
        for heading, end in zip(headings, ends, strict=False)
        for item in heading.items
    }
    missing = {item: "no heading was found" for item in ("1", "1A", "7", "8") if item not in sections}
    return Report("\n".join(lines), sections, missing)
