"""Keep work that is no table in the home's `cache/`, and redo it only for the companies that have changed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from corecast.base.code_versions import release_version
from corecast.base.files import drafting
from corecast.base.fingerprints import fingerprint

FOLDER = "cache"
KEY = ["cik", "fingerprint"]


@dataclass(frozen=True)
class Cache:
    home: Path
    name: str

    def by_company(
        self,
        compute: Callable[[list[int]], pl.DataFrame],
        digests: Iterable[pl.DataFrame],
        *shared: object,
        batch: int,
    ) -> pl.DataFrame:
        """`compute`'s rows for all the companies that have `digests`, in no set order.

        It takes a batch of CIKs. Its inputs are what the digests stand for, and those that are `shared`.
        """
        prefix = pl.lit(fingerprint(release_version(), *shared))
        sums = pl.concat(each.select("cik", "digest") for each in digests).group_by("cik").sum()
        wanted = sums.select("cik", fingerprint=pl.format("{} {}", prefix, "digest")).drop_nulls()
        path, kept = self.home / FOLDER / f"{self.name}.parquet", wanted.clear()
        with suppress(OSError, pl.exceptions.PolarsError):  # absent or damaged
            kept = pl.read_parquet(path, glob=False).join(wanted, on=KEY, how="semi")
        stale = wanted.join(kept, on=KEY, how="anti").sort("cik")
        if kept.height and stale.is_empty():
            return kept.drop("fingerprint")
        parts = [kept] if kept.height else []
        for part in list(stale.iter_slices(batch)) or [stale]:
            parts.append(compute(part["cik"].to_list()).join(part, on="cik", maintain_order="left"))
        rows = pl.concat(parts)
        with suppress(OSError):  # a home that we may only read, or a full disk
            path.parent.mkdir(exist_ok=True)
            with drafting(path) as draft, draft.open("wb") as file:
                rows.write_parquet(file, compression="lz4", statistics=False)
        return rows.drop("fingerprint")
