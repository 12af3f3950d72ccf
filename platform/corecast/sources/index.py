"""EDGAR's quarterly index, which tells whose list of filings is out of date."""

import gzip
import re
from datetime import date
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.forms import ANY_10K, ANY_10Q
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.sources.client import Client, Unavailable, unpacked

URL = "https://www.sec.gov/Archives/edgar/full-index/{}/QTR{}/master.idx"
ENTRY = re.compile(r"^(\d+)\|.*\|(10-?[KQ][^|]*)\|[\d-]+\|\S*/([\d-]{20})\.txt", re.M)


def quarter_of(day: date) -> int:
    """Quarters since the year 0."""
    return 4 * day.year + (day.month - 1) // 3


def listing_name(cik: int) -> str:
    return f"submissions/CIK{cik:010d}.json"


def expire_listings(client: Client) -> bool:
    """Expire each downloaded list that lacks a report in the index. False if the index cannot be had.

    A bookmark holds the newest quarter read so far. It moves only after the lists have expired.
    """
    bookmark = client.path("index/bookmark").with_suffix("")
    now = quarter_of(date.today())
    marked = int(bookmark.read_text() or 4 * FIRST_XBRL_YEAR) if bookmark.exists() else None
    newest = None
    for quarter in range(now, (marked or 4 * FIRST_XBRL_YEAR) - 1, -1):
        try:
            path = client.fetch(
                URL.format(quarter // 4, quarter % 4 + 1), f"index/{quarter}.idx", _check, None
            )
        except Unavailable:
            return False
        if path:
            newest = newest or quarter
            _expire(client, unpacked(path).decode("latin-1"))
            if not marked:
                break
    if newest:
        bookmark.write_text(str(newest))
    return bool(newest)


def _expire(client: Client, index: str) -> None:
    for cik, form, accession in ENTRY.findall(index):
        if form in ANY_10K + ANY_10Q and not client.holds(name := listing_name(int(cik)), accession):
            client.expire(name)


def _check(path: Path) -> None:
    with gzip.open(path) as index:
        if b"CIK|Company Name|Form Type" not in index.read(2000):
            raise CorecastError("it is not an index of filings.")
