"""One parse of a filing gives its text, sections and facts."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from corecast.filings.arelle_model import arelle_facts, arelle_model, lacks_taxonomy
from corecast.filings.facts import FactTable
from corecast.filings.html_text import html_pages
from corecast.filings.html_tree import parse_html
from corecast.filings.identity import Identity, find_identity
from corecast.filings.inline import read_inline
from corecast.filings.instance import read_instance
from corecast.filings.notes import find_notes
from corecast.filings.outline import MAIN_ITEMS
from corecast.filings.pages import Text, join_pages
from corecast.filings.plain_text import text_pages
from corecast.filings.sections import find_sections
from corecast.filings.submission import Document, Submission, opened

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


def read_filing(path: str | Path, taxonomy: Path | None = None) -> Filing:
    """Read a 10-K's main document, full submission or XBRL instance, gzipped or not.

    Arelle reads an instance that `taxonomy` covers: a folder or zip laid out like Arelle's web cache.
    """
    with opened(path) as submission:
        parsed = _Parsed(submission, _through_arelle(Path(path), submission, taxonomy))
        main = parsed.text(submission.main)
        identity = find_identity(Path(path), submission, parsed.facts, main.lines)
        exhibits = [(exhibit.type or "", parsed.text(exhibit)) for exhibit in submission.exhibits]
    report = find_sections(main, exhibits, identity.form)
    only_facts = dict.fromkeys(MAIN_ITEMS, "an XBRL instance holds facts only")
    unnamed = [] if identity.form else ["The document does not say that it is a 10-K."]
    return Filing(
        identity=identity,
        text=report.text,
        sections=report.sections,
        notes=find_notes(report.sections.get("8", "")),
        missing=only_facts if submission.main.format == "instance" else report.missing,
        facts=parsed.facts,
        problems=parsed.problems + report.problems + unnamed,
    )


def read_facts(path: str | Path) -> pl.DataFrame:
    """`read_filing(path).facts`, without the work on the text."""
    with opened(path) as submission:
        parsed = _Parsed(submission, only_facts=True)
        cover = [] if submission.tagged else parsed.text(_opening(submission.main)).lines
        find_identity(Path(path), submission, parsed.facts, cover)  # refuses other forms
    return parsed.facts


def identify(path: str | Path) -> Identity:
    """`read_filing(path).identity`, from the opening of the main document."""
    with opened(path) as submission:
        main = _opening(submission.main)
        instances = [exhibit for exhibit in submission.exhibits if exhibit.format == "instance"]
        parsed = _Parsed(replace(submission, main=main, exhibits=instances))
        return find_identity(Path(path), submission, parsed.facts, parsed.text(main).lines)


def _opening(document: Document) -> Document:
    if document.format == "instance":
        return document
    contexts_end = document.source.rfind(":resources>") if document.is_inline else 0
    return replace(document, source=document.source[: contexts_end + _COVER_SOURCE])


def _through_arelle(path: Path, submission: Submission, taxonomy: Path | None) -> FactTable | None:
    if taxonomy is None or [document.format for document in submission.tagged] != ["instance"]:
        return None
    with arelle_model(path, submission, Path(taxonomy), validate=False) as (model, _):
        return None if lacks_taxonomy(model) else arelle_facts(model)


class _Parsed:
    """Reads the facts at once, and keeps the trees of inline documents until their text is asked for."""

    def __init__(
        self, submission: Submission, table: FactTable | None = None, only_facts: bool = False
    ) -> None:
        self._trees = {doc: parse_html(doc.source, only_facts) for doc in submission.tagged if doc.is_inline}
        if table is None:
            table = FactTable()
            for document in submission.tagged:
                table.declare_namespaces(document.source)
                if document.format == "instance":
                    read_instance(document.source, table)
            read_inline(list(self._trees.values()), table)
        self.facts = table.frame()
        self.problems = list(dict.fromkeys(table.problems))

    def text(self, document: Document) -> Text:
        if document.format == "html":
            tree = self._trees.pop(document) if document.is_inline else parse_html(document.source)
            return join_pages(html_pages(tree))
        return join_pages(text_pages(document.source) if document.format == "text" else [])
