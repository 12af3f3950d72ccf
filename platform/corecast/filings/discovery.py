"""Find the filings under a folder, by name alone."""

import re
from pathlib import Path

from corecast.base.errors import CorecastError

_DOCUMENT = re.compile(r".+\.(?:x?html?|txt|xml|sgml|nc)(?:\.gz)?", re.I)
_NO_FILING = re.compile(
    r"\.|readme|licen[cs]e|filingsummary|r\d+\.(?:htm|xml)|(?:.*-)?index(?:-headers)?\.|.*_(?:cal|def|lab|pre|ref)\.xml",
    re.I,
)
_ACCESSION_FOLDER = re.compile(r"\d{10}-?\d\d-?\d{6}")
_SUBMISSION = re.compile(r"(?:full-submission|\d{10}-\d\d-\d{6})\.txt(?:\.gz)?")


def find_documents(folder: Path | str) -> list[Path]:
    """The filing documents under a folder, sorted. A filing's own folder gives just its full submission."""
    if not (folder := Path(folder)).is_dir():
        raise CorecastError(f"{folder} is not a folder. Give the folder that holds the filings.")
    found = {
        path
        for path in folder.rglob("*")
        if _DOCUMENT.fullmatch(path.name) and not _NO_FILING.match(path.name) and path.is_file()
    }
    whole = {
        path.parent: path
        for path in sorted(found, reverse=True)
        if _SUBMISSION.fullmatch(path.name)
        and (path.name.startswith("full") or _ACCESSION_FOLDER.fullmatch(path.parent.name))
    }
    return sorted({whole.get(path.parent, path) for path in found})
