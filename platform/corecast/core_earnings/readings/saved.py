"""Which saved replies answer which filing. These files outlive the warehouse, the prompts and the code."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp
from corecast.core_earnings.readings.masking import mask
from corecast.filings import Filing, read_filing
from corecast.filings.forms import form_of
from corecast.llm.store import FOLDER, Damaged, read_record, write_record

MASKED = "_masked"


@dataclass(frozen=True)
class Reading:
    """The record of one method's reading of one 10-K: which filing, which model and which replies."""

    cik: int
    fiscal_year: int
    method: str  # with MASKED at its end, if the filing was
    accession: str
    path: str | None  # of the document
    period_end: str | None
    filed: str | None
    name: str | None
    ticker: str | None
    model: str
    replies: list[str] = field(default_factory=list)  # their keys, in order
    note: str | None = None  # what was left out of the filing
    failure: str | None = None  # of the latest attempt, which leaves earlier replies in place

    @property
    def base_method(self) -> str:
        return self.method.removesuffix(MASKED)

    def filing(self, home: Path) -> Filing:
        """The filing as the model sees it: masked, if the method is."""
        path = home / str(self.path)
        filing = _read(path, file_stamp(path))
        if form_of(filing.identity.form).is_interim:
            raise CorecastError(f"{path} is now a 10-Q, and a model reads only 10-Ks. Put the 10-K back.")
        if self.period_end and not filing.identity.period_end:
            identity = replace(filing.identity, period_end=date.fromisoformat(self.period_end))
            filing = replace(filing, identity=identity)
        return mask(filing, self.name, self.ticker) if self.method.endswith(MASKED) else filing

    def saved(self, home: Path) -> "Reading | None":
        """The reading on disk for the same company, year and method, if there is a sound one."""
        with suppress(FileNotFoundError, Damaged):
            return load(self._file(home))
        return None

    def _file(self, home: Path) -> Path:
        return home / FOLDER / "readings" / f"{self.cik}-{self.fiscal_year}-{self.method}.json"

    def save(self, home: Path) -> None:
        """Write the reading. A failed attempt keeps the earlier replies, and only adds its `failure`."""
        before = self.saved(home)
        reading = (
            replace(before, failure=self.failure) if before and before.replies and self.failure else self
        )
        if reading != before:
            write_record(self._file(home), asdict(reading))


def saved_readings(home: Path) -> list[Path]:
    return sorted((home / FOLDER / "readings").glob("*-*-*.json"))


def load_all(home: Path) -> tuple[list[Reading], list[CorecastError]]:
    """The home's sound readings, and what is wrong with each of the others."""
    readings, damaged = [], []
    for path in saved_readings(home):
        try:
            readings.append(load(path))
        except CorecastError as error:
            damaged.append(error)
    return readings, damaged


def load(path: Path) -> Reading:
    names = [each.name for each in fields(Reading)]
    record = read_record(path, *names)
    return Reading(**{name: record[name] for name in names})


@lru_cache(maxsize=16)
def _read(path: Path, stamp: object) -> Filing:
    return read_filing(path)
