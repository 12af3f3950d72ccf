"""From saved replies to rows, with no call to any model. A change of rules here costs nothing to apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp
from corecast.base.keys import FILING
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.core_earnings.paper.replies import read_paper
from corecast.core_earnings.readings.saved import Reading, load_all
from corecast.core_earnings.stored import Row, rows_of, tagged_figures
from corecast.core_earnings.tables import CORE_CANDIDATES, CORE_FINDINGS, CORE_READINGS
from corecast.llm.messages import NoReply, Reply, total_dollars
from corecast.llm.store import Replies
from corecast.slices import Slice
from corecast.sources.tables import is_co_registrant
from corecast.store.codes import Code
from corecast.store.ledger import Ledger
from corecast.store.problems import gather, problem
from corecast.store.schema import Table
from corecast.store.update import Update

BATCH = 50  # readings a transaction
TABLES = (CORE_READINGS, CORE_FINDINGS, CORE_CANDIDATES)
UNIT = {name: CORE_READINGS.schema[name] for name in CORE_READINGS.unit}


def updates(
    home: Path,
    ledger: Ledger,
    years: range,
    today: date,
    documents: pl.DataFrame,
    statements: Slice,
    stored: pl.DataFrame,
) -> Iterator[Update]:
    """The rows of each saved reading that is new, or whose filing, XBRL figures or code have changed.

    `stored` is what `core_findings` and `core_readings` hold.
    """
    saved, errors = load_all(home)
    damaged = [problem(Code.LOST_READING, str(error)) for error in errors]
    pairs = [(each, _as_now_listed(each, documents)) for each in saved]
    # Of two readings of one report, one with replies wins, and then the one that was saved for it.
    pairs.sort(key=lambda pair: (bool(pair[1].replies), pair[0] == pair[1]))
    current = {_report(now): now for _, now in pairs}
    if (left := _superseded(pairs, list(current.values()), stored, ledger)).height:
        emptied = {table: pl.DataFrame() for table in TABLES[1:]}
        yield Update(
            CORE_READINGS, left.with_columns(fingerprint=pl.lit(None, pl.String)), companions=emptied
        )
    readings = [
        each
        for each in sorted(current.values(), key=_unit)
        if each.fiscal_year in years and (each.filed or "") <= str(today)
    ]
    figures = statements.where("cik", {each.cik for each in readings}).read()
    stale = []
    for reading in readings:
        report = _dated(reading)
        tagged = tagged_figures(
            figures, reading.cik, reading.fiscal_year, report["span"], report["period_end"]
        )
        files = [home / str(reading.path), *map(Replies(home).path, reading.replies)]
        stamp = ledger.fingerprint(_update, reading, tagged, *map(file_stamp, files))
        if ledger.stale_unit(stamp, **{name: getattr(reading, name) for name in UNIT}).height:
            stale.append((reading, tagged, stamp))
    # Even with nothing stale there is one update, which renews the problems about damaged files.
    for start in range(0, len(stale) or 1, BATCH):
        update = _update(home, stale[start : start + BATCH])
        yield replace(update, problems=gather(update.problems, *damaged))


def _unit(reading: Reading) -> tuple[Any, ...]:
    return tuple(getattr(reading, name) for name in UNIT)


def _report(reading: Reading) -> tuple[Any, ...]:
    """What a company has one reading of: a year or a quarter, by a method."""
    return (
        reading.cik,
        reading.fiscal_year,
        reading.method,
        reading.period_end if reading.is_interim else None,
    )


def _superseded(
    pairs: Sequence[tuple[Reading, Reading]], current: Sequence[Reading], stored: pl.DataFrame, ledger: Ledger
) -> pl.DataFrame:
    """The units that a reading has left, as its filing moved or another took its report."""
    reports, accessions = set(map(_report, current)), {(each.accession, each.method) for each in current}
    units = {_unit(then) for then, _ in pairs} & set(ledger.entries.select(list(UNIT)).rows())
    for row in stored.iter_rows(named=True):
        end = str(row["period_end"]) if row["span"] == "quarter" else None
        is_taken = (row["cik"], row["fiscal_year"], row["method"], end) in reports
        if is_taken or (row["accession"], row["method"]) in accessions:
            units.add(tuple(row[name] for name in UNIT))
    return pl.DataFrame(sorted(units - set(map(_unit, current))), UNIT, orient="row")


def _as_now_listed(reading: Reading, documents: pl.DataFrame) -> Reading:
    """The reading with what `documents` now says of its filing.

    Its path, accession and dates may have become known, and it may have moved to a successor's CIK or to
    the main registrant's of a combined filing.
    """
    same = (pl.col("accession") == reading.accession) | (pl.col("path") == pl.lit(reading.path))
    listed = documents.filter(same, ~is_co_registrant).sort(pl.col("cik") != reading.cik)
    if listed.is_empty():
        return reading
    known = listed.select(*FILING, "fiscal_year", "path", pl.col("period_end", "filed").cast(pl.String))
    return replace(reading, **{name: value for name, value in known.row(0, named=True).items() if value})


def _dated(reading: Reading) -> Row:
    """The columns that name and date a reading's report."""
    end, filed = (date.fromisoformat(day) if day else None for day in (reading.period_end, reading.filed))
    named = {name: getattr(reading, name) for name in (*UNIT, "fiscal_year", "model")}
    return named | {"span": "quarter" if reading.is_interim else "year", "period_end": end, "known_at": filed}


def _update(home: Path, stale: Sequence[tuple[Reading, Reported, str]]) -> Update:
    rows: dict[Table, list[Row]] = {table: [] for table in TABLES}
    units, failed, problems = [], [], []
    for reading, tagged, stamp in stale:
        unit = {name: getattr(reading, name) for name in UNIT}
        faults = [
            (Code.NO_REPLY, reading.failure),
            (Code.PARTIAL_FILING, reading.note if reading.replies else None),
        ]
        try:
            made, notes = _rows(home, reading, tagged) if reading.replies else ({}, [])
        except (CorecastError, NoReply) as error:  # A lost file erases no row.
            code = Code.LOST_READING if isinstance(error, CorecastError) else Code.UNUSABLE_REPLY
            made, notes = {}, [(code, str(error))]
            failed.append(unit)
        for table, found in made.items():
            rows[table] += found
        units.append(unit | {"fingerprint": stamp})
        about: dict[str, Any] = unit | {"fiscal_year": reading.fiscal_year, "model": reading.model}
        problems += [problem(code, reason, **about) for code, reason in (*faults, *notes) if reason]
    frames = {table: pl.DataFrame(found, table.schema) for table, found in rows.items()}
    return Update(
        CORE_READINGS,
        pl.DataFrame(units, UNIT | {"fingerprint": pl.String}),
        frames.pop(CORE_READINGS),
        gather(*problems),
        failed=pl.DataFrame(failed, UNIT),
        companions=frames,
    )


def _rows(
    home: Path, reading: Reading, tagged: Reported
) -> tuple[dict[Table, list[Row]], list[tuple[Code, str]]]:
    replies = [_saved(Replies(home), key) for key in reading.replies]
    report = {**_dated(reading), "dollars": total_dollars(replies)}
    record = report | {
        "calls": len(replies),
        "input_tokens": sum(reply.usage.input for reply in replies),
        "output_tokens": sum(reply.usage.output for reply in replies),
        "reply": replies[-1].text(),
    }
    try:
        if reading.base_method == "grounded":
            findings = read_grounded(replies[-1].text(), reading.filing(home), tagged)
        else:
            findings = read_paper(reading.base_method, replies[-1].text(), tagged)
    except NoReply as error:
        where = Replies(Path()).path(reading.replies[-1]).as_posix()
        made, figures = {}, tagged
        notes = [(Code.UNUSABLE_REPLY, f"{error}; to ask again, delete {where} in the home")]
    else:
        made, figures = rows_of(report, findings), findings.reported
        if figures.eps_diluted is None or (findings.adjustments and not figures.diluted_shares):
            findings.notes.append("core EPS is null, as diluted EPS or the share count is unknown")
        notes = [(Code.READING_NOTE, note) for note in findings.notes]
    made[CORE_READINGS] = [] if reading.is_interim else [record | figures._asdict()]
    return made, notes


def _saved(replies: Replies, key: str) -> Reply:
    if (reply := replies.get(key)) is None:
        raise CorecastError(f"the saved reply {replies.path(key)} is gone; --llm would ask again")
    return reply
