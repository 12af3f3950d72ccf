"""Choose the panel without hindsight, from each year's public floats."""

from collections.abc import Iterator
from datetime import date
from itertools import islice

from corecast.errors import CorecastError
from corecast.forms import ORIGINAL_10K
from corecast.periods import FIRST_XBRL_YEAR, training_cutoff
from corecast.sources.client import Unavailable
from corecast.sources.edgar import Edgar, Float, Listing

MAX_FLOAT = 2e13  # dollars; anything larger is a slip of scale
OPEN_QUARTERS = 6  # how long late filers keep adding to a quarter's frame


def choose_panel(edgar: Edgar, size: int) -> tuple[dict[int, int], dict[int, Unavailable]]:
    """The fiscal year in which each company joins, and the candidates that could not be looked up.

    On each 30 June, the 10-Ks filed in the twelve months before are ranked by public float. The `size`
    largest join from the fiscal year that is then starting, and stay.
    """
    floats = sorted((f for f in _floats(edgar) if 0 < f.val < MAX_FLOAT), key=lambda f: (-f.val, f.cik))
    if not floats:
        raise CorecastError(
            "EDGAR gave no public floats to choose a panel from. Check CORECAST_EDGAR_URL and --as-of."
        )
    joined: dict[int, int] = {}
    failed: dict[int, Unavailable] = {}
    last_year = edgar.today.year - (edgar.today < training_cutoff(edgar.today.year))
    for year in range(FIRST_XBRL_YEAR + 1, last_year + 1):
        # A float is measured at mid-year, some eight months before the 10-K that reports it.
        ranking = (f for f in floats if date(year - 2, 9, 1) <= f.end <= date(year - 1, 12, 31))
        members: set[int] = set()
        while batch := list(islice(ranking, size - len(members))):
            ciks = list({f.cik for f in batch} - set(failed))
            listings = dict(zip(ciks, edgar.client.each(edgar.listing, ciks), strict=True))
            failed |= {cik: found for cik, found in listings.items() if isinstance(found, Unavailable)}
            members |= {
                f.cik for f in batch if f.cik not in failed and _reported(f, edgar.listing(f.cik), year)
            }
        joined = dict.fromkeys(members, year) | joined
    return joined, failed


def _reported(public_float: Float, listing: Listing, year: int) -> bool:
    """Whether the first 10-K after the float's day was filed in the twelve months to the year's cutoff."""
    filed = (r.filed for r in listing.reports if r.form in ORIGINAL_10K and r.filed >= public_float.end)
    return training_cutoff(year - 1) < next(filed, date.max) <= training_cutoff(year)


def _floats(edgar: Edgar) -> Iterator[Float]:
    last = 4 * edgar.today.year + (edgar.today.month - 1) // 3
    quarters = [f"CY{n // 4}Q{n % 4 + 1}I" for n in range(last, 4 * FIRST_XBRL_YEAR - 1, -1)]
    while quarters and not edgar.public_floats(quarters[0], settled=False):
        del quarters[0]
    recent = quarters[:OPEN_QUARTERS]
    for frame in edgar.client.each(
        lambda quarter: edgar.public_floats(quarter, quarter not in recent), quarters
    ):
        if isinstance(frame, Unavailable):
            raise CorecastError(f"The panel cannot be chosen: {frame}")
        yield from frame
