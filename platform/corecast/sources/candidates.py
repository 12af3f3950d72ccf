"""Who may be among a year's largest companies, from the lists that EDGAR keeps of all filers."""

import logging
from collections.abc import Callable, Collection
from datetime import date
from math import inf
from typing import TypeVar

import msgspec

from corecast.base.errors import CorecastError
from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.sources import index
from corecast.sources.client import Unavailable
from corecast.sources.edgar import DATA, Edgar

OPEN_QUARTERS = 6  # how long late filers keep adding to a quarter's frame
MIN_TO_ASSETS = 0.01  # a float below this share of total assets may be understated
MAX_TO_ASSETS = 5  # nine in ten floats are below this multiple of total assets

Found = TypeVar("Found")
log = logging.getLogger("corecast")


class _Value(msgspec.Struct):
    cik: int
    end: date
    val: float


class _Frame(msgspec.Struct):
    """A reply of the frames API: one concept in one quarter, for every filer, dead ones included."""

    data: list[_Value]


class Candidates:
    """Each filer's likely size. It decides only whose facts are worth a request.

    The frames cannot rank: they omit a float that is given by share class or dated far from a quarter's
    end, keep slips of scale, and hold the last filed value.
    """

    def __init__(self, edgar: Edgar) -> None:
        self._edgar = edgar
        quarters = list(range(4 * FIRST_XBRL_YEAR, index.quarter_of(edgar.today) + 1))
        self._first_open = 0
        while quarters and not self._floats_in(quarters[-1]):
            quarters.pop()
        if not quarters:
            raise CorecastError(
                "EDGAR gave no public floats to choose a panel from. Check CORECAST_EDGAR_URL and --as-of."
            )
        self._first_open = quarters[-1] - OPEN_QUARTERS + 1
        self._floats = [each for frame in self._each(self._floats_in, quarters) for each in frame]

    def floats(self, year: int) -> dict[int, float]:
        """The floats of the 10-Ks that are due in the twelve months to the year's cutoff, unchecked."""
        # A float is measured at mid-year, some eight months before the 10-K that reports it.
        first, last = date(year - 2, 10, 16), date(year - 1, 10, 15)
        return {each.cik: each.val for each in self._floats if first <= each.end <= last and each.val > 0}

    def likely_sizes(self, year: int) -> dict[int, float]:
        """Each filer's float or, where that is missing or suspiciously small, a generous guess."""
        if not (floats := self.floats(year)):
            return {}
        # Every live filer gives its balance sheet of the first quarter by the cutoff.
        if assets := self._each(lambda quarter: self._frame("us-gaap/Assets", quarter), [4 * year])[0]:
            return floats | {
                each.cik: MAX_TO_ASSETS * each.val
                for each in assets
                if floats.get(each.cik, 0) < MIN_TO_ASSETS * each.val
            }
        # A mirror may lack that frame. Then the index names the filers, and nothing bounds their size.
        filers = set().union(*self._each(self._filers_in, range(4 * year - 2, 4 * year + 2)))
        if not filers:
            log.warning(
                "EDGAR has no frame of total assets and no index for %d, so that year's ranking can miss "
                "companies that give their float by share class. Check CORECAST_EDGAR_URL.",
                year,
            )
        return dict.fromkeys(filers, inf) | floats

    def _floats_in(self, quarter: int) -> list[_Value]:
        return self._frame("dei/EntityPublicFloat", quarter)

    def _frame(self, concept: str, quarter: int) -> list[_Value]:
        period = f"CY{quarter // 4}Q{quarter % 4 + 1}I"
        url = f"{DATA}/api/xbrl/frames/{concept}/USD/{period}.json"
        frame = self._edgar.json(url, f"frames/{concept}/{period}.json", _Frame, self._version(quarter))
        return frame.data if frame else []

    def _filers_in(self, quarter: int) -> set[int]:
        reports = self._edgar.index.reports(quarter, self._version(quarter))
        return {report.cik for report in reports or () if report.form in ORIGINAL_10K}

    def _version(self, quarter: int) -> str | None:
        return "settled" if quarter < self._first_open else None

    def _each(self, get: Callable[[int], Found], quarters: Collection[int]) -> list[Found]:
        found = []
        for each in self._edgar.client.each(get, quarters):
            if isinstance(each, Unavailable):
                raise CorecastError(f"The panel cannot be chosen: {each}")
            found.append(each)
        return found
