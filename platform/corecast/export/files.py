"""Write any table as CSV, Parquet, Excel, Stata or LaTeX."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.files import drafting
from corecast.export.filters import Values
from corecast.export.selection import select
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
) -> Exported:
    """Write a table in the format of `to`'s extension. The file appears whole or not at all.

    `companies` are tickers or CIKs, and `years` fiscal years, such as `range(2015, 2025)`. `where` maps
    columns to the values to keep. `columns` are kept beside those that identify a row. `wide` gives a
    table of features a column a feature. The home's `inputs`, by setting, are never overwritten.
    """
    to = Path(to).expanduser()
    if to.suffix.lower() not in FORMATS:
        raise CorecastError(f"{to} names no format. End it in one of {', '.join(FORMATS)}.")
    target = _target(to, warehouse, inputs)
    extract = select(warehouse, table, companies, years, where or {}, columns, wide)
    try:
        with drafting(target) as draft:
            import_module(f"{__package__}.{FORMATS[to.suffix.lower()]}").write(extract, draft)
            if target.exists():
                shutil.copymode(target, draft)
    except OSError as error:
        raise CorecastError(
            f"Cannot write {to}: {error.strerror or error}. Check that no program has it open, that the "
            "folder is yours and that the disk has room."
        ) from error
    return Exported(to, extract.rows, extract.simulated, extract.notes)


def _target(to: Path, warehouse: Warehouse, inputs: Mapping[str, Path]) -> Path:
    """The file itself, behind any link."""
    target = to.resolve()
    if not target.parent.is_dir():
        raise CorecastError(f"There is no folder {target.parent}. Make it first, or check the path.")
    if target.exists() and not target.is_file():
        raise CorecastError(f"{to} is not a file. Give another name.")
    if target.suffix == warehouse.path.suffix:
        raise CorecastError(f"{to} is a link to a warehouse. Give another name.")
    for name, source in inputs.items():
        if target.exists() and source in (target, target.parent):
            raise CorecastError(f"{to} is an input of this home (--{name}). Give another name.")
    return target
