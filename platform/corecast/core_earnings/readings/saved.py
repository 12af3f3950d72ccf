"""Which saved replies answer which filing. These files outlive the warehouse, the prompts and the code."""

import re
import threading
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from functools import lru_cache
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.files import file_stamp
from corecast.core_earnings.methods import MASKED
from corecast.core_earnings.readings.masking import mask
from corecast.filings import Filing, read_filing
from corecast.filings.forms import form_of
from corecast.filings.reader import dated
from corecast.llm.store import FOLDER, read_record, write_record


@dataclass(frozen=True)
class Reading:
    """The record of one method's reading of one report: which filing, which model and which replies."""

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
    form: str = "10-K"  # which is what a file without one is of
    recipe: str | None = None  # a digest of the user's own prompts and request settings, if any

    @property
    def is_interim(self) -> bool:
        return form_of(self.form).is_interim

    @property
    def base_method(self) -> str:
        return self.method.removesuffix(MASKED)

    def filing(self, home: Path) -> Filing:
        """The filing as the model sees it: masked, if the method is."""
        path = home / str(self.path)
        filing = _read(path, file_stamp(path))
        if (form := filing.identity.form) and form_of(form).is_interim != self.is_interim:
            raise CorecastError(f"{path} is now a {form}, and was a {self.form}. Put the {self.form} back.")
        filing = dated(filing, date.fromisoformat(self.period_end) if self.period_end else None)
        return mask(filing, self.name, self.ticker) if self.method.endswith(MASKED) else filing

    def is_same_as(self, other: "Reading") -> bool:
        """Whether both are of one filing and method. A local file's accession may become known later."""
        has_stand_in = any(each.accession.startswith("local-") for each in (self, other))
        is_same_report = (self.period_end, self.is_interim) == (other.period_end, other.is_interim) and (
            self.cik == other.cik or bool(self.path and self.path == other.path)
        )
        return self.method == other.method and (
            self.accession == other.accession or (has_stand_in and is_same_report)
        )


class Readings:
    """The home's saved readings. A file's contents say which filing it is of, whatever its name."""

    def __init__(self, home: Path) -> None:
        self._home, self._lock = home, threading.Lock()
        self._files: dict[Path, Reading] = {}
        self.damaged: list[CorecastError] = []
        for path in sorted(saved_readings(home), key=lambda path: path.stat().st_mtime_ns):
            try:
                self._files[path] = load(path)
            except CorecastError as error:
                self.damaged.append(error)

    def all(self) -> list[Reading]:
        """One reading for each accession and method: the latest with replies, or else the latest."""
        best_last = sorted(self._files.values(), key=lambda each: bool(each.replies))
        return [each for _, each in sorted({(r.accession, r.method): r for r in best_last}.items())]

    def earlier(self, reading: Reading) -> Reading | None:
        """The saved reading of the same filing by the same method."""
        with self._lock:
            same = list(filter(reading.is_same_as, self._files.values()))
        return max(reversed(same), key=lambda each: bool(each.replies), default=None)

    def save(self, reading: Reading) -> None:
        """Write the reading in place of any earlier one of its filing and method."""
        if reading == self.earlier(reading):
            return
        name = re.sub(r"[^\w-]", "_", f"{reading.accession}-{reading.method}")
        path = self._home / FOLDER / "readings" / f"{name}.json"
        with self._lock:
            write_record(path, asdict(reading))
            for old in [old for old, each in self._files.items() if reading.is_same_as(each)]:
                del self._files[old]
                if old != path:
                    old.unlink(missing_ok=True)
            self._files[path] = reading


def saved_readings(home: Path) -> list[Path]:
    return sorted((home / FOLDER / "readings").glob("*-*.json"))


def load_all(home: Path) -> tuple[list[Reading], list[CorecastError]]:
    """The home's sound readings, one for each accession and method, and what is wrong with the others."""
    readings = Readings(home)
    return readings.all(), readings.damaged


def load(path: Path) -> Reading:
    names = [each.name for each in fields(Reading)]
    record = read_record(path, *(name for name in names if name not in ("form", "recipe")))
    return Reading(**{name: record[name] for name in names if name in record})


@lru_cache(maxsize=16)
def _read(path: Path, stamp: object) -> Filing:
    return read_filing(path)
