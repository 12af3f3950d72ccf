"""The IO manager of a plugin's assets: each is a Parquet file in the home's `own/` folder."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import dagster as dg
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole


@dataclass
class OwnFiles(dg.IOManager):
    folder: Path

    def handle_output(self, context: dg.OutputContext, obj: object) -> None:
        if obj is None:  # The asset has kept its result elsewhere.
            return
        if isinstance(obj, pl.LazyFrame):
            obj = obj.collect()
        if not isinstance(obj, pl.DataFrame):
            raise CorecastError(
                f"The asset {context.asset_key.to_user_string()} gave no polars frame, but {type(obj)}. "
                "Return one, such as `pl.from_pandas` makes, or None."
            )
        obj.write_parquet(data := BytesIO())
        write_whole(path := self._path(context.asset_key), data.getvalue())
        context.add_output_metadata({"dagster/row_count": obj.height, "path": dg.MetadataValue.path(path)})

    def load_input(self, context: dg.InputContext) -> pl.DataFrame:
        if not (path := self._path(context.asset_key)).exists():
            raise CorecastError(f"There is no {path}. Run its asset first, and have it return a frame.")
        return pl.read_parquet(path, glob=False)

    def _path(self, key: dg.AssetKey) -> Path:
        return self.folder / f"{key.to_python_identifier()}.parquet"


@dg.io_manager(required_resource_keys={"settings"}, description="Keeps a plugin's assets as Parquet files.")
def own_files(context: dg.InitResourceContext) -> OwnFiles:
    return OwnFiles(context.resources.settings.home / "own")
