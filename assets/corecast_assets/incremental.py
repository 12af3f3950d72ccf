"""Redo only the units whose inputs or code have changed, in batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import dagster as dg
import polars as pl

from corecast.fingerprints import code_version
from corecast.problems import gather
from corecast.schema import Table
from corecast.slices import Slice
from corecast.warehouse import Update, Warehouse
from corecast.xbrl.fundamentals import YEAR
from corecast_resources.io_manager import Batches, year_range

COMPANIES_PER_BATCH = 50

Item = TypeVar("Item")


def years_of(context: dg.AssetExecutionContext) -> range:
    return year_range(context.partition_keys)


def whole(rows: pl.DataFrame, companions: Mapping[Table, pl.DataFrame] | None = None) -> Batches:
    """The output of an asset that replaces its whole table."""
    return Batches([Update(pl.DataFrame(), rows, companions=companions or {})])


def chunks(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def stale_company_years(
    warehouse: Warehouse,
    table: Table,
    years: range,
    digests: Sequence[pl.DataFrame],
    history: bool = False,
    batch: int = COMPANIES_PER_BATCH,
    **labels: str,
) -> list[pl.DataFrame]:
    """The units to redo, in batches of companies.

    A unit's inputs are the `digests` of its company: those of its year, of no year and, with `history`,
    of earlier years. A unit that was done before and has no inputs now is redone too, which empties it.
    """
    inputs = pl.concat(digests, how="diagonal_relaxed").with_columns(
        pl.col("fiscal_year").alias("input_year")
    )
    in_ledger = warehouse.query("SELECT DISTINCT cik, fiscal_year FROM ledger WHERE asset = ?", [table.name])
    grid = pl.DataFrame({"fiscal_year": years}, schema={"fiscal_year": pl.Int32})
    year, input_year = pl.col("fiscal_year"), pl.col("input_year")
    feeds = input_year.is_null() | (input_year == year) | ((input_year < year) & history)
    sums = (
        inputs.drop("fiscal_year").join(grid, how="cross").filter(feeds).group_by(YEAR).agg(pl.sum("digest"))
    )
    units = sums.join(in_ledger.join(grid, on="fiscal_year"), on=YEAR, how="full", coalesce=True).select(
        *YEAR,
        **{name: pl.lit(value) for name, value in labels.items()},
        fingerprint=pl.format("{} {}", pl.lit(code_version()), pl.col("digest").fill_null(0)),
    )
    pending = warehouse.pending(table, units).sort(YEAR)
    return pending.with_columns(batch=pl.col("cik").rank("dense").sub(1) // batch).partition_by(
        "batch", include_key=False
    )


def within(
    units: pl.DataFrame, rows: pl.DataFrame, problems: pl.DataFrame, failed: Sequence[int] = ()
) -> Update:
    """An update of just these company-years, from rows that may cover more of the companies' years."""
    timeless = problems.filter(pl.col("fiscal_year").is_null())
    return Update(
        units,
        rows.join(units, on=YEAR, how="semi"),
        gather(timeless, problems.join(units, on=YEAR, how="semi")),
        failed=units.filter(pl.col("cik").is_in(failed)),
    )


def by_company(
    table: Table,
    years: range,
    compute: Callable[..., pl.DataFrame | tuple[pl.DataFrame, pl.DataFrame]],
    *inputs: Slice,
    history: bool = False,
    batch: int = COMPANIES_PER_BATCH,
    **labels: str,
) -> Batches:
    """`compute` takes some companies' rows of each input, and gives their rows, or rows and problems."""

    digests = [rows.digests() for rows in inputs]
    batches = stale_company_years(inputs[0].warehouse, table, years, digests, history, batch, **labels)

    def update(units: pl.DataFrame) -> Update:
        ciks = units["cik"].unique().to_list()
        result = compute(*(rows.where("cik", ciks).read() for rows in inputs))
        return within(units, *result if isinstance(result, tuple) else (result, gather()))

    return Batches(map(update, batches), len(batches))
