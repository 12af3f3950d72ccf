"""From saved replies to rows, with no call to any model. A change of rules here costs nothing to apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp
from corecast.base.keys import FILING
from corecast.base.periods import WEEK
from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.findings import Findings, Reported
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.core_earnings.paper.replies import read_paper
from corecast.core_earnings.readings.saved import Reading, load_all
from corecast.core_earnings.tables import CORE_ADJUSTMENTS, CORE_EARNINGS, CORE_READINGS, CORE_REJECTIONS
from corecast.core_earnings.tax import books_no_tax, minority_share, taxed
from corecast.llm.messages import NoReply, Reply, total_dollars
from corecast.llm.store import Replies
from corecast.slices import Slice
from corecast.sources.tables import is_co_registrant
from corecast.store.codes import Code
from corecast.store.ledger import Ledger
from corecast.store.problems import gather, problem
from corecast.store.schema import Table
from corecast.store.update import Update
from corecast.xbrl.tables import FUNDAMENTALS

BATCH = 50  # readings a transaction
TABLES = (CORE_READINGS, CORE_EARNINGS, CORE_ADJUSTMENTS, CORE_REJECTIONS)
UNIT = {name: CORE_READINGS.schema[name] for name in CORE_READINGS.unit}
_ITEM = {
    "category": pl.String,
    "description": pl.String,
    "amount": pl.Float64,
    "evidence": pl.String,
    "stated_tax": pl.Float64,
    "untaxed": pl.String,
    "basis": pl.String,
}


def updates(
    home: Path,
    ledger: Ledger,
    years: range,
    today: date,
    documents: pl.DataFrame,
    fundamentals: Slice,
    stored: pl.DataFrame,
) -> Iterator[Update]:
    """The rows of each saved reading that is new, or whose filing, XBRL figures or code have changed."""
    saved, errors = load_all(home)
    damaged = [problem(Code.LOST_READING, str(error)) for error in errors]
    pairs = [(each, _as_now_listed(each, documents)) for each in saved if not each.is_interim]
    # Of two readings of one unit, one with replies wins, and then the one that was saved for it.
    pairs.sort(key=lambda pair: (bool(pair[1].replies), _unit(pair[0]) == _unit(pair[1])))
    current = {_unit(now): now for _, now in pairs}
    # A reading leaves the unit that it was saved for, or one that it had moved to, when its filing moves.
    read = stored.filter(pl.col("accession").is_in([each.accession for each in current.values()]))
    units = {*(_unit(then) for then, _ in pairs), *read.select(list(UNIT)).rows()}
    left = pl.DataFrame(sorted(units - set(current)), UNIT, orient="row")
    if (left := left.join(ledger.entries, on=list(UNIT), how="semi")).height:
        yield Update(CORE_READINGS, left.with_columns(fingerprint=pl.lit(None, pl.String)))
    readings = [
        each
        for _, each in sorted(current.items())
        if each.fiscal_year in years and (each.filed or "") <= str(today)
    ]
    figures = fundamentals.where("cik", {each.cik for each in readings}).read()
    stale = []
    for reading in readings:
        xbrl = figures.filter(cik=reading.cik, fiscal_year=reading.fiscal_year)
        files = [home / str(reading.path), *map(Replies(home).path, reading.replies)]
        stamp = ledger.fingerprint(_update, reading, xbrl, *map(file_stamp, files))
        if ledger.stale_unit(stamp, **{name: getattr(reading, name) for name in UNIT}).height:
            stale.append((reading, xbrl, stamp))
    # Even with nothing stale there is one update, which renews the problems about damaged files.
    for start in range(0, len(stale) or 1, BATCH):
        update = _update(home, stale[start : start + BATCH])
        yield replace(update, problems=gather(update.problems, *damaged))


def _unit(reading: Reading) -> tuple[Any, ...]:
    return tuple(getattr(reading, name) for name in UNIT)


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


def _update(home: Path, stale: Sequence[tuple[Reading, pl.DataFrame, str]]) -> Update:
    rows: dict[Table, list[pl.DataFrame]] = {table: [table.conform(pl.DataFrame())] for table in TABLES}
    units, failed, problems = [], [], []
    for reading, xbrl, stamp in stale:
        unit = {name: getattr(reading, name) for name in UNIT}
        faults = [
            (Code.NO_REPLY, reading.failure),
            (Code.PARTIAL_FILING, reading.note if reading.replies else None),
        ]
        try:
            made, notes = _rows(home, reading, xbrl) if reading.replies else ({}, [])
        except (CorecastError, NoReply) as error:  # A lost file erases no row.
            made, notes = (
                {},
                [
                    (
                        Code.LOST_READING if isinstance(error, CorecastError) else Code.UNUSABLE_REPLY,
                        str(error),
                    )
                ],
            )
            failed.append(unit)
        for table, frame in made.items():
            rows[table].append(table.conform(frame))
        units.append(unit | {"fingerprint": stamp})
        about = unit | {"accession": reading.accession, "model": reading.model}
        problems += [problem(code, reason, **about) for code, reason in (*faults, *notes) if reason]
    return Update(
        CORE_READINGS,
        pl.DataFrame(units, UNIT | {"fingerprint": pl.String}),
        pl.concat(rows.pop(CORE_READINGS)),
        gather(*problems),
        failed=pl.DataFrame(failed, UNIT),
        companions={table: pl.concat(frames) for table, frames in rows.items()},
    )


def _rows(
    home: Path, reading: Reading, xbrl: pl.DataFrame
) -> tuple[dict[Table, pl.DataFrame], list[tuple[Code, str]]]:
    replies = [_saved(Replies(home), key) for key in reading.replies]
    year = _year(reading, xbrl)
    record = year.with_columns(
        model=pl.lit(reading.model),
        calls=len(replies),
        input_tokens=sum(reply.usage.input for reply in replies),
        output_tokens=sum(reply.usage.output for reply in replies),
        dollars=pl.lit(total_dollars(replies), pl.Float64),
        reply=pl.lit(replies[-1].text()),
    )
    size = pl.max_horizontal("total_assets", "revenue", pl.col("net_income").abs())
    reported = Reported(*year.select("net_income", "eps_diluted", "diluted_shares", size=size).row(0))
    try:
        if reading.base_method == "grounded":
            findings = read_grounded(replies[-1].text(), reading.filing(home), reported)
        else:
            findings = read_paper(reading.base_method, replies[-1].text(), reported)
    except NoReply as error:
        where = Replies(Path()).path(reading.replies[-1]).as_posix()
        return {CORE_READINGS: record}, [
            (Code.UNUSABLE_REPLY, f"{error}; to ask again, delete {where} in the home")
        ]
    figures = {name: pl.lit(getattr(findings.reported, name), pl.Float64) for name in Reported._fields[:3]}
    items = _taxed_items(findings, year, with_minority=reading.base_method == "grounded")
    core = bridge(year.with_columns(**figures), items, reading.method)
    if core["core_eps"].item() is None:
        findings.notes.append("core EPS is null, as diluted EPS or the share count is unknown")
    rejections = pl.DataFrame([each._asdict() for each in findings.rejections]).with_row_index("position", 1)
    return {
        CORE_READINGS: record.with_columns(**figures),
        CORE_EARNINGS: core,
        CORE_ADJUSTMENTS: items,
        CORE_REJECTIONS: rejections.join(year, how="cross"),
    }, [(Code.READING_NOTE, note) for note in findings.notes]


def _saved(replies: Replies, key: str) -> Reply:
    if (reply := replies.get(key)) is None:
        raise CorecastError(f"the saved reply {replies.path(key)} is gone; --llm would ask again")
    return reply


def _year(reading: Reading, xbrl: pl.DataFrame) -> pl.DataFrame:
    """The filing's row of `fundamentals`, whose figures are null if XBRL does not cover its period."""
    end, filed = (date.fromisoformat(day) if day else None for day in (reading.period_end, reading.filed))
    row: dict[str, Any] = xbrl.row(0, named=True) if xbrl.height else {}
    if not row or (end and abs(row["period_end"] - end) > WEEK):
        last = end or date(reading.fiscal_year, 12, 31)  # which only picks the tax rate
        row = {"period_start": last - timedelta(days=364), "period_end": end}
    # The row is known once both the document and the XBRL figures are.
    known_at = filed and max(filed, row.get("known_at") or filed)
    row |= {name: getattr(reading, name) for name in ("cik", "accession", "fiscal_year")}
    return pl.DataFrame([row | {"known_at": known_at}], FUNDAMENTALS.schema).with_columns(
        method=pl.lit(reading.method)
    )


def _taxed_items(findings: Findings, year: pl.DataFrame, with_minority: bool) -> pl.DataFrame:
    # XBRL that tags no tax at all says nothing against what the statements say.
    exempt = pl.coalesce("untaxed", pl.when(pl.col("income_tax").is_not_null()).then(books_no_tax()))
    year = year.with_columns(pl.col("period_end").fill_null(pl.col("period_start") + timedelta(days=364)))

    def with_tax(items: pl.DataFrame) -> pl.DataFrame:
        return taxed(items.join(year, how="cross", maintain_order="left"), exempt, pl.col("stated_tax"))

    items = pl.DataFrame(findings.adjustments, _ITEM, orient="row")
    if with_minority and "minority_interest" not in items["category"]:
        share = minority_share(with_tax(items), year).drop(FILING)
        items = pl.concat([items, share], how="diagonal")
    return with_tax(items).with_row_index("position", 1)
