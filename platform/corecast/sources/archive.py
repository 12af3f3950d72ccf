"""companyfacts files on disk: in the SEC's bulk zip, in a folder, or among the downloads."""

import gzip
import re
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp

MAX_BYTES = 500_000_000  # the largest filers' files are about 10 MB
NAME = re.compile(r"(?:CIK)?(\d{1,10})\.json(?:\.gz)?", re.I)


class FactFile(NamedTuple):
    """A companyfacts file: on its own, or as a `member` of a zip."""

    path: Path
    member: str | None = None

    def read(self) -> bytes:
        try:
            with _cached_zip(self.path).open(self.member) if self.member else self.path.open("rb") as file:
                is_gzip = (self.member or self.path.name).lower().endswith(".gz")
                body = (gzip.GzipFile(fileobj=file) if is_gzip else file).read(MAX_BYTES + 1)
        except (OSError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise CorecastError(f"the companyfacts file cannot be read ({error})") from error
        if len(body) > MAX_BYTES:
            raise CorecastError(f"the companyfacts file is over the limit of {MAX_BYTES // 10**6} MB")
        return body.removeprefix(b"\xef\xbb\xbf")

    def stamp(self) -> str:
        """A string that changes when the contents do, and costs no reading."""
        try:
            if not self.member:
                return file_stamp(self.path)
            entry = _cached_zip(self.path).getinfo(self.member)
        except (OSError, KeyError, CorecastError):
            return "missing"
        return f"{entry.file_size} {entry.CRC}"


class Archive(NamedTuple):
    files: dict[int, FactFile]
    strays: list[str]  # JSON files that name no CIK, or repeat one


def files_by_cik(fact_files: pl.DataFrame, home: Path) -> dict[int, FactFile]:
    """Each company's file, from the rows of the table `fact_files`."""
    return {cik: FactFile(home / path, member) for cik, path, member in fact_files.rows()}


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise CorecastError(f"{path} is truncated or is not a zip file. Download or copy it again.") from None


def open_archive(path: Path) -> Archive:
    """Each CIK's file in a zip or folder."""
    if not path.exists():
        raise CorecastError(
            f"{path} does not exist. Give --facts a companyfacts.zip, or a folder of its files."
        )
    if path.is_dir():
        found = [FactFile(file) for file in sorted(path.rglob("*")) if file.is_file()]
    else:
        found = [FactFile(path, member) for member in sorted(_cached_zip(path).namelist())]
    archive = Archive({}, [])
    for file in found:
        name = Path(file.member or file.path).name
        if (match := NAME.fullmatch(name)) and int(match[1]) not in archive.files:
            archive.files[int(match[1])] = file
        elif ".json" in name.lower() and not name.startswith("."):
            archive.strays.append(file.member or str(file.path.relative_to(path)))
    if not archive.files:
        raise CorecastError(f"{path} holds no file named like CIK0000320193.json. Check the path.")
    return archive


def _cached_zip(path: Path) -> zipfile.ZipFile:
    return _zip_at(path, file_stamp(path))


@lru_cache(maxsize=2)
def _zip_at(path: Path, stamp: str) -> zipfile.ZipFile:
    """The open zip, cached. Listing a zip of the whole market takes longer than reading a company from it."""
    return open_zip(path)
