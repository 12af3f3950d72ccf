"""A Stata dataset, for Stata 14 and later."""

import re
import zlib
from datetime import datetime
from pathlib import Path

import polars as pl
from pandas.io.stata import StataParser

from corecast.base.errors import CorecastError
from corecast.export.extract import Extract

NAME, LABEL = 32, 80  # characters
LONG_TEXT = 244  # bytes; a fixed-width string takes its longest value's room in every row
RESERVED = StataParser().RESERVED_WORDS


def write(extract: Extract, path: Path) -> None:
    extract.refuse_over("Stata", columns=32_767, cells=50_000_000)  # it is written from memory
    names = {name: variable(name) for name in extract.columns}
    labels = {
        names[n]: _cut(label) if names[n] == n else _cut(n, keep=12) for n, label in extract.labels.items()
    }
    if any(name != new for name, new in names.items()):
        extract.notes.append("Names that Stata does not allow are changed. Their labels give the originals.")
    if any(len(label) > LABEL for label in extract.labels.values()):
        extract.notes.append("Labels over Stata's 80 characters are cut, and show it with `...`.")
    rows = (
        pl.concat(extract.batches())
        .rename(names)
        .with_columns(pl.col(pl.String).fill_null(""), pl.col(pl.Boolean).cast(pl.Int8))
    )
    try:
        rows.to_pandas().to_stata(
            path,
            version=118,
            write_index=False,
            time_stamp=datetime(2000, 1, 1),  # so that the same rows give the same file
            data_label=_cut(extract.title),
            variable_labels=labels,
            convert_dates=dict.fromkeys(rows.select(pl.col(pl.Date)).columns, "td"),
            convert_strl=[
                c.name for c in rows.select(pl.col(pl.String)) if (c.str.len_bytes() > LONG_TEXT).any()
            ],
        )
    except ValueError as error:
        raise CorecastError(f"Stata cannot hold {extract.name}: {error} Export it as .parquet.") from error


def _cut(label: str, keep: int = 0) -> str:
    """Shorten a label to Stata's limit. `keep` characters of the end stay, such as a tag's `.lag`."""
    return label if len(label) <= LABEL else f"{label[: LABEL - 3 - keep]}...{label[len(label) - keep :]}"


def variable(name: str) -> str:
    """A legal name that depends on this name alone, so that it is the same in every export."""
    legal = re.sub(r"[^A-Za-z0-9_]", "_", name.removeprefix("us-gaap:"))
    if legal in RESERVED or re.fullmatch(r"str\d+|\d.*", legal):
        legal = f"_{legal}"
    return legal if len(legal) <= NAME else f"{legal[: NAME - 9]}_{zlib.crc32(name.encode()):08x}"
