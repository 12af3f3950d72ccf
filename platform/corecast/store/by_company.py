"""Redo the company-years whose inputs have changed, some companies at a time."""

from collections.abc import Sequence

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.store.ledger import Ledger
from corecast.store.problems import gather
from corecast.store.schema import Table
from corecast.store.update import Update

COMPANIES_PER_BATCH = 50


def stale_company_years(
    ledger: Ledger,
    years: range,
    code: object,
    digests: Sequence[pl.DataFrame],
    history: bool = False,
    batch: int = COMPANIES_PER_BATCH,
    **labels: str,
) -> list[pl.DataFrame]:
    """The units to redo, in batches of companies. `code` is the functions that compute them.

    A unit's inputs are the `digests` of its company: those of its year, of no year and, with `history`,
    of earlier years. A unit that was done before and has no inputs now is redone too, which empties it.
    """
    inputs = pl.concat(digests, how="diagonal_relaxed").rename({"fiscal_year": "input_year"})
    grid = pl.DataFrame({"fiscal_year": years}, schema={"fiscal_year": pl.Int32})
    year, input_year = pl.col("fiscal_year"), pl.col("input_year")
    feeds = input_year.is_null() | (input_year == year) | ((input_year < year) & history)
    sums = inputs.join(grid, how="cross").filter(feeds).group_by(COMPANY_YEAR).agg(pl.sum("digest"))
    done = ledger.entries.select(COMPANY_YEAR).unique().join(grid, on="fiscal_year")
    units = sums.join(done, on=COMPANY_YEAR, how="full", coalesce=True).select(
        *COMPANY_YEAR,
        **{name: pl.lit(value) for name, value in labels.items()},
        fingerprint=pl.format("{} {}", pl.lit(ledger.fingerprint(code)), pl.col("digest").fill_null(0)),
    )
    stale = ledger.stale(units).sort(COMPANY_YEAR)
    return stale.with_columns(batch=pl.col("cik").rank("dense").sub(1) // batch).partition_by(
        "batch", include_key=False
    )


def update_of(
    units: pl.DataFrame,
    rows: dict[Table, pl.DataFrame],
    problems: pl.DataFrame,
    failed: Sequence[int] = (),
) -> Update:
    """An update of just these company-years, from rows that may cover more of the companies' years."""
    own = {each: found.join(units, on=COMPANY_YEAR, how="semi") for each, found in rows.items()}
    table = next(iter(rows))
    of_no_year = problems.filter(pl.col("fiscal_year").is_null())
    return Update(
        table,
        units,
        own.pop(table),
        gather(of_no_year, problems.join(units, on=COMPANY_YEAR, how="semi")),
        failed=units.filter(pl.col("cik").is_in(failed)),
        companions=own,
    )
