"""The manifest of a folder of filings: where it is, and its columns."""

import re
from pathlib import Path

from corecast.userfiles import Field, day, whole_number


def _accession(cell: str) -> str:
    if not (found := re.fullmatch(r"(\d{1,10})-?(\d\d)-?(\d{6})", cell)):
        raise ValueError("is not an accession number, such as 0000320193-23-000106")
    return f"{found[1]:0>10}-{found[2]}-{found[3]}"


def _form(cell: str) -> str:
    return re.sub(r"^10\W?([KQ])", r"10-\1", cell.upper())


MANIFEST = {
    "file": Field(str, ("path", "filename")),
    "cik": Field(whole_number),
    "accession": Field(_accession, ("accession_number",)),
    "form": Field(_form),
    "period_end": Field(day, ("report_date",)),
    "filed": Field(day, ("filing_date",)),
}


def manifest_of(folder: Path) -> Path:
    """The path of the folder's manifest, which need not exist."""
    found = (path for path in folder.iterdir() if path.name.lower() in ("manifest.csv", "manifest.xlsx"))
    return min(found, default=folder / "manifest.csv")
