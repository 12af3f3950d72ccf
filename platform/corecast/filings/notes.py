"""Cut the notes to the statements into titled parts."""

import re
from collections import defaultdict
from itertools import pairwise

from corecast.filings.forms import Form
from corecast.filings.landmarks import Kind, find_landmarks
from corecast.filings.lines import has_amount, is_prose, is_title, prose_follows

_NUMBERED = re.compile(
    r"[\s|]*(?P<word>(?i:note) ?)?(?P<bracket>\()?(?P<number>\d{1,2}(?!\d)|[A-Z](?![A-Za-z]))"
    r"(?P<mark>[\s|.:)–—-]*)(?=[A-Z“\"]|$)"
)
_RUN_IN = re.compile(r"(?<=[A-Za-z)])(?:[.:] | ?[–—] | -+ )(?=[A-Z])")  # ends a title that text follows
_PAGED = re.compile(r"(?:\||\.\.) ?[\w-]*\d$")
_AFTER_NOTES = re.compile(r"schedule [IV]+\b|reports? of .{0,40}independent|independent auditor", re.I)
_LONGEST_TITLE = 160


def find_notes(statements: str, form: Form) -> list[tuple[str, str]]:
    """Each note's title and text. Notes without numbers are cut at their headings."""
    lines = statements.split("\n")
    start = next((mark.line for mark in find_landmarks(lines, [], form) if mark.kind is Kind.NOTES), None)
    titles = _numbered(lines, start or 0)
    if len(titles) < 3 and start is not None:
        titles = titles if titles and min(titles) - start < 5 else _unnumbered(lines, start + 1)
    if not titles:
        return []
    after = (
        i for i in range(max(titles), len(lines)) if _AFTER_NOTES.match(lines[i]) and not is_prose(lines[i])
    )
    bounds = [*titles, next(after, len(lines))]
    return [(titles[first], "\n".join(lines[first:stop])) for first, stop in pairwise(bounds) if first < stop]


def _numbered(lines: list[str], start: int) -> dict[int, str]:
    """The longest count of headings in one style. Footnotes and lists have other styles, or start again."""
    styles: dict[tuple[bool, ...], list[tuple[int, int, str]]] = defaultdict(list)
    for index in range(start, len(lines)):
        line = lines[index]
        if not (label := _NUMBERED.match(line)) or _PAGED.search(line[-20:]) or has_amount(line):
            continue
        name = line[label.end() :] or "".join(lines[index + 1 : index + 2])
        run_in = _RUN_IN.search(name, 0, _LONGEST_TITLE) if len(name) > 100 else None
        name = (name[: run_in.start()] if run_in else name).rstrip(".: ")
        is_letter = label["number"].isalpha()
        is_marked = label["word"] or label["mark"].strip() or (label["mark"] and not is_letter)
        if is_marked and (is_title(name) or (label["word"] and len(name) > _LONGEST_TITLE)):
            number = ord(label["number"]) - ord("A") + 1 if is_letter else int(label["number"])
            style = (bool(label["word"]), bool(label["bracket"]), is_letter)
            title = f"{label[0].strip(' |')} {name[:_LONGEST_TITLE]}"
            styles[style].append((index, number, title))
    runs = [(_longest_sequence(headings), style[0]) for style, headings in styles.items()]
    return max(runs, key=lambda run: len(run[0]) * (1 + 2 * run[1]), default=({}, False))[0]


def _longest_sequence(headings: list[tuple[int, int, str]]) -> dict[int, str]:
    """The longest run whose numbers rise in small steps; of equals, the one that starts each note first."""
    best: dict[int, dict[int, str]] = {0: {}}
    for index, number, title in headings:
        before = [best[last] for last in range(number - 3, number) if last in best]
        if before and len(run := max(before, key=len)) >= len(best.get(number, ())):
            best[number] = run | {index: title}
    return max(best.values(), key=len)


def _unnumbered(lines: list[str], start: int) -> dict[int, str]:
    headings = {
        index: lines[index]
        for index in range(start, len(lines))
        if is_title(lines[index])
        and len(lines[index]) < 80
        and not re.search(r"[\d$]|(?i:^notes to)", lines[index])
        and prose_follows(lines, index, 2)
    }
    capitals = {index: title for index, title in headings.items() if title.isupper()}
    titles = capitals if len(capitals) >= 5 else headings
    return {index: title for index, title in titles.items() if index - 1 not in titles}
