"""One document's rows for `filing_sections`, `filing_notes` and `document_facts`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from corecast import filings
from corecast.errors import CorecastError
from corecast.problems import gather, problem
from corecast.tables import DOCUMENT_FACTS, FILING_NOTES, FILING_SECTIONS
from corecast.warehouse import Update


class Document(NamedTuple):
    cik: int
    accession: str
    fiscal_year: int
    path: Path
    fingerprint: str


def read_documents(batch: Sequence[Document], audit: bool, taxonomy: Path | None) -> Update:
    """Parse each document once. One that cannot be read keeps what was stored of it."""
    sections, notes, facts, problems, failed = [], [], [], [], []
    for document in batch:
        key = document[:3]
        subject: dict[str, int | str] = dict(zip(Document._fields, key, strict=False))
        try:
            filing = filings.read_filing(document.path, taxonomy)
            findings = filings.audit(document.path, taxonomy) if audit else []
        except CorecastError as error:
            problems.append(problem(str(error), **subject))
            failed.append(key[:2])
            continue
        sections += [(*key, *section) for section in filing.sections.items()]
        notes += [(*key, position, *note) for position, note in enumerate(filing.notes, 1)]
        numeric = filing.facts.drop_nulls(["unit", "period_end"])
        facts.append(
            DOCUMENT_FACTS.conform(numeric.with_columns(**{k: pl.lit(v) for k, v in subject.items()}))
        )
        missing = [f"Item {item} is missing: {reason}" for item, reason in filing.missing.items()]
        problems += [problem(reason, **subject) for reason in (*missing, *filing.problems, *findings)]
    unit = {"cik": pl.Int64, "accession": pl.String}
    return Update(
        pl.DataFrame(
            [(d.cik, d.accession, d.fingerprint) for d in batch],
            unit | {"fingerprint": pl.String},
            orient="row",
        ),
        pl.DataFrame(sections, FILING_SECTIONS.schema, orient="row"),
        gather(*problems),
        failed=pl.DataFrame(failed, unit, orient="row"),
        companions={
            FILING_NOTES: pl.DataFrame(notes, FILING_NOTES.schema, orient="row"),
            DOCUMENT_FACTS: pl.concat(facts) if facts else pl.DataFrame(),
        },
    )
