"""Run the `filing` method on each document that is new, or whose XBRL figures or code have changed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp
from corecast.base.forms import is_10k, is_transition
from corecast.base.progress import track
from corecast.base.workers import Workers
from corecast.core_earnings.documents import one_a_period
from corecast.core_earnings.filing.method import NO_STATEMENT, find_items
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.methods import FILING
from corecast.core_earnings.stored import Row, rows_of, tagged_figures
from corecast.core_earnings.tables import CORE_CANDIDATES, CORE_FINDINGS
from corecast.filings import read_filing
from corecast.filings.reader import dated
from corecast.sources.tables import is_co_registrant
from corecast.store.codes import Code
from corecast.store.ledger import Ledger
from corecast.store.problems import gather, problem
from corecast.store.schema import Table
from corecast.store.update import Update

BATCH = 8  # documents a transaction
UNIT = list(CORE_FINDINGS.unit)


def updates(
    home: Path,
    ledger: Ledger,
    years: range,
    documents: pl.DataFrame,
    statements: pl.DataFrame,
    workers: Workers,
) -> Iterator[Update]:
    """The findings of these years' documents. One that is no longer listed loses its rows."""
    reports = _reports(documents)
    if (unlisted := ledger.entries.join(reports, on=UNIT, how="anti")).height:
        yield Update(CORE_FINDINGS, unlisted.with_columns(fingerprint=pl.lit(None, pl.String)))
    done, stale = set(ledger.entries.select(*UNIT, "fingerprint").rows()), []
    for report in reports.filter(pl.col("fiscal_year").is_in(years)).iter_rows(named=True):
        figures = tagged_figures(
            statements, *(report[k] for k in ("cik", "fiscal_year", "span", "period_end"))
        )
        path = home / report.pop("path")
        stamp = ledger.fingerprint(_read, report, figures, file_stamp(path))
        if (*(report[name] for name in UNIT), stamp) not in done:
            stale.append((report | {"fingerprint": stamp}, path, figures))
    batches = [stale[start : start + BATCH] for start in range(0, len(stale), BATCH)]
    yield from track(workers.map(_read, batches), CORE_FINDINGS.name, len(batches))


def _reports(documents: pl.DataFrame) -> pl.DataFrame:
    """The reports whose documents are held. A combined filing is its main registrant's alone."""
    span = pl.when(is_10k).then(pl.lit("year")).otherwise(pl.lit("quarter"))
    return (
        one_a_period(documents.drop_nulls("path").filter(~is_co_registrant, ~is_transition))
        .with_columns(span=span, method=pl.lit(FILING))
        .sort(UNIT)
        .select(*UNIT, "fiscal_year", "span", "period_end", "path", known_at="filed")
    )


def _read(reports: Sequence[tuple[Row, Path, Reported]]) -> Update:
    rows: dict[Table, list[Row]] = {CORE_FINDINGS: [], CORE_CANDIDATES: []}
    problems, failed = [], []
    for report, path, figures in reports:
        about = {name: report[name] for name in (*UNIT, "fiscal_year")}
        try:
            findings = find_items(dated(read_filing(path), report["period_end"]), figures)
        except CorecastError:  # `filing_sections` says why. A lost file erases no row.
            failed.append(about)
            continue
        except Exception as error:  # One odd document must not stop the rest.
            reason = f"the method failed on this document ({type(error).__name__}: {error}); please report it"
            problems.append(problem(Code.NO_ITEMS_READ, reason, **about))
            continue
        if NO_STATEMENT in findings.notes or findings.reported.net_income is None:
            problems.append(problem(Code.NO_ITEMS_READ, NO_STATEMENT, **about))
            continue
        for table, made in rows_of(report, findings).items():
            rows[table] += made
    schema = {name: CORE_FINDINGS.schema[name] for name in UNIT}
    return Update(
        CORE_FINDINGS,
        pl.DataFrame([report for report, *_ in reports], schema | {"fingerprint": pl.String}),
        pl.DataFrame(rows[CORE_FINDINGS], CORE_FINDINGS.schema),
        gather(*problems),
        failed=pl.DataFrame(failed, schema),
        companions={CORE_CANDIDATES: pl.DataFrame(rows[CORE_CANDIDATES], CORE_CANDIDATES.schema)},
    )
