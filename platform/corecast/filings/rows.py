"""One document's rows for `filing_sections`, `filing_notes` and `document_facts`."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from corecast.base.errors import CorecastError
from corecast.filings import arelle_audit
from corecast.filings.reader import read_filing
from corecast.filings.tables import DOCUMENT_FACTS, FILING_NOTES, FILING_SECTIONS
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.store.update import Update

OTHERS = (
    "the filing's figures are those of CIK {main}, and it tags no statements of this company's. "
    "If that is its predecessor, give --predecessor {cik}={main}"
)


class ListedDocument(NamedTuple):
    cik: int
    accession: str
    fiscal_year: int
    filer_cik: int
    path: Path
    fingerprint: str


def read_documents(batch: Sequence[ListedDocument], audit: bool, taxonomy: Path | None) -> Update:
    """Parse each document once. One that cannot be read keeps what was stored of it."""
    sections, notes, facts, problems, failed = [], [], [], [], []
    for document in batch:
        key = document[:3]
        subject: dict[str, int | str] = dict(zip(ListedDocument._fields, key, strict=False))
        try:
            filing = read_filing(document.path, taxonomy)
            findings = arelle_audit.audit(document.path, taxonomy) if audit else []
        except CorecastError as error:
            code = Code.UNREADABLE_DOCUMENT if document.path.exists() else Code.MISSING_FILE
            problems.append(problem(code, str(error), **subject))
            failed.append(key[:2])
            continue
        sections += [(*key, *section) for section in filing.sections.items()]
        notes += [(*key, position, *note) for position, note in enumerate(filing.notes, 1)]
        own = filing.facts_of(document.cik, document.filer_cik)
        if own is None:
            own = filing.facts.clear()
            reason = OTHERS.format(cik=document.cik, main=filing.identity.cik)
            problems.append(problem(Code.OTHER_REGISTRANT, reason, **subject))
        numeric = own.drop_nulls(["unit", "period_end"])
        facts.append(
            DOCUMENT_FACTS.conform(numeric.with_columns(**{k: pl.lit(v) for k, v in subject.items()}))
        )
        missing = [f"Item {item} is missing: {reason}" for item, reason in filing.missing.items()]
        found = {
            Code.MISSING_ITEM: missing,
            Code.DOCUMENT_FLAW: filing.problems,
            Code.AUDIT_FINDING: findings,
        }
        problems += [problem(code, reason, **subject) for code, each in found.items() for reason in each]
    unit = {"cik": pl.Int64, "accession": pl.String}
    return Update(
        FILING_SECTIONS,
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
