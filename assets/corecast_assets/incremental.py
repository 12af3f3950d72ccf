"""The years that an asset is to do, and its output: whole, empty, or only what has changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import dagster as dg
import polars as pl

from corecast.ledger import COMPANIES_PER_BATCH, stale_company_years, within
from corecast.problems import gather, problem
from corecast.schema import Table
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.warehouse import Update
from corecast_resources.io_manager import Batches, year_range

Item = TypeVar("Item")


def years_of(context: dg.AssetExecutionContext) -> range:
    return year_range(context.partition_keys)


def years_asked(
    context: dg.AssetExecutionContext, settings: Settings, with_history: bool = False
) -> list[int]:
    """Those within `--years`. Forecasts that are the pool's record need the earlier ones too."""
    first, last = settings.years or (0, 9999)
    return [year for year in years_of(context) if (with_history or year >= first) and year <= last]


def whole(
    rows: pl.DataFrame, companions: Mapping[Table, pl.DataFrame] | None = None, *problems: pl.DataFrame
) -> Batches:
    """The output of an asset that replaces its whole table."""
    return Batches([Update(pl.DataFrame(), rows, gather(*problems), companions=companions or {})])


def empty(reason: str, *companions: Table, years: Sequence[int] = ()) -> Batches:
    """The output of an asset that has nothing to put in its tables, or in these years of them."""
    units = pl.DataFrame({"fiscal_year": pl.Series(years, dtype=pl.Int32)}).with_columns(
        fingerprint=pl.lit(reason)
    )
    none = pl.DataFrame()
    return Batches(
        [Update(units if years else none, none, problem(reason), companions=dict.fromkeys(companions, none))]
    )


def chunks(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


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
