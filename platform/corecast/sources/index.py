"""EDGAR's quarterly index, which tells who filed, and so whose list of filings is out of date."""

import gzip
import re
import threading
import zlib
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.base.forms import ANY_10K, ANY_10Q
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.sources.client import Client, Unavailable, unpacked

URL = "https://www.sec.gov/Archives/edgar/full-index/{}/QTR{}/master.{}"
ENTRY = re.compile(r"^(\d+)\|.*\|(10-?[KQ][^|]*)\|[\d-]+\|\S*/([\d-]{20})\.txt", re.M)
FIRST_QUARTER = 4 * FIRST_XBRL_YEAR


class Entry(NamedTuple):
    cik: int
    form: str
    accession: str


def quarter_of(day: date) -> int:
    """Quarters since the year 0."""
    return 4 * day.year + (day.month - 1) // 3


def listing_name(cik: int) -> str:
    return f"submissions/CIK{cik:010d}.json"


class Index:
    """Each quarter is asked for once in this object's life.

    A bookmark holds the quarter before which the downloaded lists lack no report.
    """

    def __init__(self, client: Client) -> None:
        self._client = client
        self._bookmark = client.path("index/bookmark").with_suffix("")
        self._has_gzip = True  # until a mirror proves to have only the plain files
        self._files: dict[int, Path | None] = {}
        self._lock = threading.Lock()
        self._is_read = cache(self._expire_listings)

    def reports(self, quarter: int, version: str | None = None) -> list[Entry] | None:
        """The quarter's 10-Ks and 10-Qs, or None if it has no index. See `Client.fetch` for `version`."""
        if quarter not in self._files:
            self._files[quarter] = self._fetch(quarter, version)
        if not (path := self._files[quarter]):
            return None
        found = ENTRY.findall(_text(path))
        return [
            Entry(int(cik), form, accession) for cik, form, accession in found if form in ANY_10K + ANY_10Q
        ]

    def vouches_for(self, cik: int) -> bool:
        """Whether the company's list is downloaded and lacks no report. Only then is the index read."""
        name = listing_name(cik)
        with self._lock:
            if self._client.is_kept(name):
                return self._is_read() and self._client.is_kept(name)
            if not (self._bookmark.exists() or self._client.offline):
                write_whole(self._bookmark, b"%d" % quarter_of(date.today()))
            return False

    def _fetch(self, quarter: int, version: str | None) -> Path | None:
        name, url = f"index/{quarter}.idx", partial(URL.format, quarter // 4, quarter % 4 + 1)
        if self._has_gzip:
            if path := self._client.fetch(url("gz"), name, _text, version):
                return path
            self._client.expire(name)  # or that absence would answer for the plain file too
        if path := self._client.fetch(url("idx"), name, _text, version):
            self._has_gzip = False
        return path

    def _expire_listings(self) -> bool:
        """Expire each downloaded list that lacks a report in the index. False if the index cannot be had."""
        now, newest = quarter_of(date.today()), None
        marked = int(self._bookmark.read_text() or FIRST_QUARTER) if self._bookmark.exists() else now
        for quarter in range(now, FIRST_QUARTER - 1, -1):
            try:
                reports = self.reports(quarter)
            except Unavailable:
                return False
            if reports is not None:
                newest = newest or quarter
            for cik, _, accession in reports or ():
                if not self._client.holds(name := listing_name(cik), accession):
                    self._client.expire(name)
            if newest and quarter <= marked:
                write_whole(self._bookmark, b"%d" % newest)
                return True
        return False


def _text(path: Path) -> str:
    body = unpacked(path)
    try:
        body = gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body
    except (OSError, EOFError, zlib.error):
        body = b""
    if b"CIK|Company Name|Form Type" not in body[:2000]:
        raise CorecastError("it is not an index of filings.")
    return body.decode("latin-1")
