"""From a file to its identity and facts, and to its text and sections when they are first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.filings.arelle_model import arelle_facts, arelle_model, lacks_taxonomy
from corecast.filings.facts import FactTable
from corecast.filings.forms import Form, form_of
from corecast.filings.html_text import html_pages
from corecast.filings.identity import Identity, find_identity
from corecast.filings.inline import read_inline
from corecast.filings.instance import read_instance
from corecast.filings.item_names import item_key, main_keys
from corecast.filings.notes import find_notes
from corecast.filings.pages import Text, join_pages
from corecast.filings.plain_text import seems_cut_short, text_pages
from corecast.filings.registrants import Registrant, own_facts, registrants
from corecast.filings.sections import Contents, find_sections
from corecast.filings.submission import Document, Submission, opened

_COVER_SOURCE = 300_000  # characters of markup that hold any cover page


@dataclass(frozen=True, eq=False)
class Filing:
    """A parsed 10-K or 10-Q. Its text and sections are read when they are first asked for."""

    identity: Identity
    facts: pl.DataFrame
    contents: Callable[[], Contents] = field(repr=False)  # most of the work, which waits until it is needed

    @property
    def text(self) -> str:
        """The main document, then the exhibits that hold a part of the report."""
        return self.contents().text

    @property
    def sections(self) -> dict[str, str]:
        """Item -> text. A 10-K's keys are "1", "1A", "7", ...; a 10-Q's are "I-1", "I-2", "II-1A", ..."""
        return self.contents().sections

    @property
    def discussion(self) -> str | None:
        """MD&A, on either form. None if it is `missing`."""
        return self.sections.get(self._form.discussion)

    @property
    def statements(self) -> str | None:
        """The financial statements with their notes, on either form. None if they are `missing`."""
        return self.sections.get(self._form.statements)

    def facts_of(self, *ciks: int) -> pl.DataFrame | None:
        """One registrant's own `facts`, without the dimension that names it. None if only others have any.

        Of several CIKs, such as a company's and its predecessor's, the first with statements here counts.
        """
        who = self.identity
        tagged = {each.cik: each.member for each in registrants("", self.facts)}
        main = [Registrant(who.cik, who.name, tagged.get(who.cik))] if who.cik else []
        return own_facts(self.facts, [*main, *who.co_registrants], ciks)

    def item(self, name: str) -> str:
        """The text of an Item, named as a person would: "7", "ii-1a", "Part I, Item 2", "MD&A".

        Raises `CorecastError`, with the reason, if the Item is absent or the name fits two.
        """
        form = self._form
        key = item_key(name, form, [*self.sections, *self.missing])
        if key in self.sections:
            return self.sections[key]
        found = f"Found: {', '.join(self.sections) or 'no Items'}."
        if key not in form.order and form.numbers_repeat:
            raise CorecastError(f"A {form.name} has no Item {key}. {main_keys(form)} {found}")
        reason = self.missing.get(key, "the filing has no such heading").rstrip(".")
        raise CorecastError(f"Item {key} is missing: {reason}. {found}")

    @cached_property
    def notes(self) -> list[tuple[str, str]]:
        """The title and text of each note to the statements."""
        return find_notes(self.statements or "", self._form)

    @property
    def missing(self) -> dict[str, str]:
        """Main item -> why it is not in `sections`."""
        return self.contents().missing

    @property
    def problems(self) -> list[str]:
        return self.contents().problems

    @property
    def _form(self) -> Form:
        return form_of(self.identity.form)


def dated(filing: Filing, period_end: date | None) -> Filing:
    """The filing with this period end, if its own text gives none."""
    identity = replace(filing.identity, period_end=filing.identity.period_end or period_end)
    return replace(filing, identity=identity)


def read_filing(path: str | Path, taxonomy: Path | None = None) -> Filing:
    """Read a 10-K's or 10-Q's main document, full submission or XBRL instance, gzipped or not.

    Arelle reads an instance that `taxonomy` covers: a folder or zip laid out like Arelle's web cache.
    """
    with opened(path) as submission:
        table = _through_arelle(Path(path), submission, taxonomy) or _fact_table(submission)
        facts, texts = table.frame(), _Texts(submission)
        identity = find_identity(Path(path), submission, facts, lambda: texts[submission.main].lines)
    return Filing(
        identity, facts, partial(texts.contents, identity.form, list(dict.fromkeys(table.problems)))
    )


def read_facts(path: str | Path) -> pl.DataFrame:
    """`read_filing(path).facts`, which is as quick unless the document has none."""
    with opened(path) as submission:
        facts = _fact_table(submission).frame()
        _identity(path, submission, facts)  # refuses other forms
    return facts


def identify(path: str | Path) -> Identity:
    """`read_filing(path).identity`, from the opening of the main document."""
    with opened(path) as submission:
        main = _opening(submission.main)
        instances = [exhibit for exhibit in submission.exhibits if exhibit.format == "instance"]
        facts = _fact_table(replace(submission, main=main, exhibits=instances)).frame()
        return _identity(path, submission, facts)


def _identity(path: str | Path, submission: Submission, facts: pl.DataFrame) -> Identity:
    return find_identity(Path(path), submission, facts, lambda: _text(_opening(submission.main)).lines)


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


def _fact_table(submission: Submission) -> FactTable:
    table = FactTable()
    for document in submission.tagged:
        table.declare_namespaces(document.source)
        if document.format == "instance":
            read_instance(document.source, table)
    read_inline([document.source for document in submission.tagged if document.is_inline], table)
    return table


def _text(document: Document) -> Text:
    read = {"html": html_pages, "text": text_pages}.get(document.format)
    return join_pages(read(document.source) if read else [])


class _Texts(dict[Document, Text]):
    """Each document's text. Only an inline one's can wait: reading its facts has shown that it parses."""

    def __init__(self, submission: Submission) -> None:
        documents = (submission.main, *submission.exhibits)
        super().__init__({document: _text(document) for document in documents if not document.is_inline})
        self._main, self._exhibits = submission.main, submission.exhibits
        self._contents: Contents | None = None

    def __missing__(self, document: Document) -> Text:
        return self.setdefault(document, _text(document))

    def contents(self, form: str | None, problems: list[str]) -> Contents:
        if not self._contents:
            main = self._main
            found = find_sections(
                self[main], [(each.type or "", self[each]) for each in self._exhibits], form
            )
            problems = problems + found.problems
            if not form:
                problems.append("The document does not say that it is a 10-K.")
            elif main.format == "text" and not main.type and seems_cut_short(self[main].lines):
                problems.append(
                    "The text seems cut short: it is unsigned, or stops in mid-sentence. Download it again."
                )
            only_facts = dict.fromkeys(form_of(form).main_items, "an XBRL instance holds facts only")
            missing = only_facts if main.format == "instance" else found.missing
            self._contents = replace(found, missing=missing, problems=problems)
        return self._contents
