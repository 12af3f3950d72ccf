"""Which units to redo: those whose inputs or code have changed since the ledger recorded them."""

from collections.abc import Sequence

import polars as pl

from corecast.fingerprints import code_version, fingerprint
from corecast.problems import gather
from corecast.schema import Table
from corecast.warehouse import Update, Warehouse
from corecast.xbrl.fundamentals import YEAR

COMPANIES_PER_BATCH = 50


class Ledger:
    """One reading of a table's entries, for units that are taken one at a time, such as a model's year."""

    def __init__(self, warehouse: Warehouse, table: Table) -> None:
        self._schema = {name: table.schema[name] for name in table.unit} | {"fingerprint": pl.String()}
        entries = warehouse.query(
            f"SELECT {', '.join(self._schema)} FROM ledger WHERE asset = ?", [table.name]
        )
        self.done = {entry[:-1]: entry[-1] for entry in entries.rows()}

    def stale(self, unit: tuple[int | str, ...], *inputs: object) -> pl.DataFrame:
        """The unit as an `Update` takes it, or no row if it was done with these inputs."""
        mark = fingerprint(*inputs)
        return pl.DataFrame(
            [] if self.done.get(unit) == mark else [(*unit, mark)], self._schema, orient="row"
        )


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
