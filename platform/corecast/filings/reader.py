"""One parse of a filing gives its text, sections and facts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from selectolax.lexbor import LexborHTMLParser

from corecast.errors import CorecastError
from corecast.filings.facts import FactTable
from corecast.filings.html_text import html_pages
from corecast.filings.html_tree import parse_html
from corecast.filings.identity import Identity, find_identity
from corecast.filings.inline import read_inline
from corecast.filings.instance import read_instance
from corecast.filings.notes import find_notes
from corecast.filings.pages import Text, join_pages
from corecast.filings.plain_text import text_pages
from corecast.filings.sections import find_sections
from corecast.filings.submission import Document, Submission, load

_COVER_SOURCE = 300_000  # characters of markup that hold any cover page


@dataclass(frozen=True, eq=False)
class Filing:
    identity: Identity
    text: str  # the main document, then the exhibits that hold a part of the report
    sections: dict[str, str]  # item ("1", "1A", "7", ...) -> text
    notes: list[tuple[str, str]]  # the notes to the statements: title, text
    missing: dict[str, str]  # main item -> why it is not in `sections`
    facts: pl.DataFrame
    problems: list[str]


def read_filing(path: str | Path) -> Filing:
    """Read a 10-K's main document, full submission or XBRL instance, gzipped or not."""
    with _reading(path) as submission:
        parsed = _Parsed(submission)
        main = parsed.text(submission.main)
        identity = find_identity(Path(path), submission, parsed.facts, main.lines)
        exhibits = [
            (doc.type or "", parsed.text(doc)) for doc in submission.exhibits if doc.format != "instance"
        ]
    report = find_sections(main, exhibits, identity.form)
    return Filing(
        identity=identity,
        text=report.text,
        sections=report.sections,
        notes=find_notes(report.sections.get("8", "")),
        missing=report.missing,
        facts=parsed.facts,
        problems=parsed.problems
        + report.problems
        + ([] if identity.form else ["The document does not say that it is a 10-K."]),
    )


def read_facts(path: str | Path) -> pl.DataFrame:
    """`read_filing(path).facts`, without the work on the text."""
    with _reading(path) as submission:
        facts = _Parsed(submission).facts
        find_identity(Path(path), submission, facts, [])  # refuses other forms
    return facts


def identify(path: str | Path) -> Identity:
    """`read_filing(path).identity`, from the opening of the main document."""
    with _reading(path) as submission:
        main = submission.main
        if main.format != "instance":
            main = replace(
                main,
                source=main.source[
                    : max(main.source.find(":header>", main.source.find(":resources>")), 0) + _COVER_SOURCE
                ],
            )
        instances = [document for document in submission.exhibits if document.format == "instance"]
        parsed = _Parsed(replace(submission, main=main, exhibits=instances))
        return find_identity(Path(path), submission, parsed.facts, parsed.text(main).lines)


@contextmanager
def _reading(path: str | Path) -> Iterator[Submission]:
    try:
        yield load(Path(path))
    except CorecastError as error:
        raise CorecastError(f"Cannot read {path}: {error}") from None


class _Parsed:
    """Reads the facts at once, and keeps the trees of inline documents until their text is asked for."""

    def __init__(self, submission: Submission) -> None:
        table = FactTable()
        self._trees: dict[int, LexborHTMLParser] = {}
        for document in [submission.main, *submission.exhibits]:
            if document.format == "instance":
                table.declare_namespaces(document.source)
                read_instance(document.source, table)
            elif document.format == "html" and "/inlineXBRL" in document.source:
                table.declare_namespaces(document.source)
                self._trees[id(document)] = parse_html(document.source)
        read_inline(list(self._trees.values()), table)
        self.facts = table.frame()
        self.problems = list(dict.fromkeys(table.problems))

    def text(self, document: Document) -> Text:
        if document.format == "html":
            return join_pages(html_pages(self._trees.pop(id(document), None) or parse_html(document.source)))
        return join_pages(text_pages(document.source) if document.format == "text" else [])
