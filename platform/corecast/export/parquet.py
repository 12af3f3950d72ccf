"""Parquet, with a `description` in the metadata of the file and of each field."""

from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from corecast.export.extract import Extract


def write(extract: Extract, path: Path) -> None:
    labels = extract.labels
    empty = pl.DataFrame(schema={name: column.kind for name, column in extract.columns.items()})
    schema = pa.schema(
        (field.with_metadata({"description": labels[field.name]}) for field in empty.to_arrow().schema),
        {"description": " ".join([extract.title, *extract.notes])},
    )
    with pq.ParquetWriter(path, schema, compression="zstd") as file:
        for rows in extract.batches():
            file.write_table(rows.to_arrow().cast(schema))
