"""Write any table as CSV, Parquet, Excel, Stata or LaTeX."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date
from importlib import import_module
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.outputs import Output
from corecast.export.filters import Values
from corecast.export.recognising import is_export
from corecast.export.selection import select
from corecast.market.settings import MARKET_SOURCES
from corecast.screen.latest import read_latest
from corecast.screen.tables import LATEST
from corecast.sources.manifest import manifest_of
from corecast.store.warehouse import Warehouse

# Each module has `write(extract, path)`, and is imported only when asked for.
FORMATS = {".csv": "csv", ".parquet": "parquet", ".xlsx": "excel", ".dta": "stata", ".tex": "latex"}


@dataclass(frozen=True)
class Exported:
    """What an export wrote."""

    path: Path
    rows: int
    simulated: bool
    notes: list[str]


def export(
    warehouse: Warehouse,
    inputs: Mapping[str, Path],
    table: str,
    to: str | Path,
    *,
    companies: Values | None = None,
    years: int | Iterable[int] | None = None,
    where: Mapping[str, Values] | None = None,
    columns: str | Iterable[str] | None = None,
    wide: bool = False,
    as_of: date | str | None = None,
) -> Exported:
    """Write a table in the format of `to`'s extension. The file appears whole or not at all.

    `companies` are tickers or CIKs, and `years` fiscal years, such as `range(2015, 2025)`. `where` maps
    columns to the values to keep. `columns` are kept beside those that identify a row. `wide` gives a
    table of features a column a feature. `as_of` gives `latest` as it stood on a day. It replaces only an
    earlier export, and none of the `inputs`.
    """
    to = Path(to).expanduser()
    if to.suffix.lower() not in FORMATS:
        raise CorecastError(f"{to} names no format. End it in one of {', '.join(FORMATS)}.")
    with _as_it_stood(warehouse, table, as_of) if as_of else nullcontext():
        extract = select(warehouse, table, companies, years, where or {}, columns, wide)
        extract.notes += [f"As it stood on {as_of}, with today's names and industries."] if as_of else []
        output = Output("export", lambda path: is_export(path, warehouse.declared.values(), extract.columns))
        with output.writing(to, read_by_runs(inputs)) as draft:
            import_module(f"{__package__}.{FORMATS[to.suffix.lower()]}").write(extract, draft)
    return Exported(to, extract.rows, extract.simulated, extract.notes)


def read_by_runs(inputs: Mapping[str, Path]) -> dict[str, Path]:
    """The inputs to keep out of. A new table would be read among prices, or as the filings' manifest."""
    read = {name: path for name, path in inputs.items() if name in MARKET_SOURCES or path.is_file()}
    folder = inputs.get("filings")
    return read | ({"filings": manifest_of(folder)} if folder and folder.is_dir() else {})


@contextmanager
def _as_it_stood(warehouse: Warehouse, table: str, day: date | str) -> Iterator[None]:
    """Within this block, `latest` reads as it stood on the day. The file is not changed."""
    if table.strip().lower() != LATEST.name:
        raise CorecastError(f"--as-of is for latest. For {table}, keep the rows whose known_at is no later.")
    with warehouse.reading() as connection:
        rows = read_latest(warehouse, as_of=date.fromisoformat(str(day)[:10]))
        if not rows["accession"].count():
            raise CorecastError(f"This home has no report that was filed by {day}. Give a later day.")
        connection.register("earlier", rows)
        connection.execute(f"CREATE OR REPLACE TEMP VIEW {LATEST.name} AS FROM earlier")
        yield
