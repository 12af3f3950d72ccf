"""Choose the panel without hindsight, from each year's public floats."""

from bisect import insort
from collections.abc import Iterator
from datetime import date
from functools import cache, partial

from corecast.base.errors import CorecastError
from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import FIRST_XBRL_YEAR, training_cutoff
from corecast.sources.client import Unavailable
from corecast.sources.edgar import Edgar, Listing
from corecast.sources.floats import PublicFloat, TotalAssets, public_floats, total_assets
from corecast.sources.index import quarter_of

MAX_FLOAT = 2e13  # dollars
MAX_MULTIPLE = 50  # of total assets. Few true floats pass 30; one overstated a thousandfold is near 1,000.
OPEN_QUARTERS = 6  # how long late filers keep adding to a quarter's frame


def choose_panel(edgar: Edgar, size: int) -> tuple[dict[int, int], dict[int, Unavailable]]:
    """The fiscal year in which each company joins, and the candidates that could not be looked up.

    On each 30 June, the 10-Ks filed in the twelve months before are ranked by public float. The `size`
    largest join from the fiscal year that is then starting, and stay. A float that is too large to be true
    is a slip of scale, and takes its place again at a thousandth of its size.
    """
    floats = sorted((f for f in _floats(edgar) if f.val > 0), key=_rank)
    if not floats:
        raise CorecastError(
            "EDGAR gave no public floats to choose a panel from. Check CORECAST_EDGAR_URL and --as-of."
        )
    assets = cache(partial(total_assets, edgar))
    joined: dict[int, int] = {}
    failed: dict[int, Unavailable] = {}
    last_year = edgar.today.year - (edgar.today < training_cutoff(edgar.today.year))
    for year in range(FIRST_XBRL_YEAR + 1, last_year + 1):
        # A float is measured at mid-year, some eight months before the 10-K that reports it.
        ranking = [f for f in floats if date(year - 2, 9, 1) <= f.end <= date(year - 1, 12, 31)]
        members: set[int] = set()
        while batch := ranking[: size - len(members)]:
            del ranking[: len(batch)]
            ciks = list({f.cik for f in batch} - set(failed))
            listings = zip(ciks, edgar.client.each(edgar.listing, ciks), strict=True)
            failed |= {cik: found for cik, found in listings if isinstance(found, Unavailable)}
            batch = [f for f in batch if f.cik not in failed and _reported(f, edgar.listing(f.cik), year)]
            edgar.client.each(assets, {f.cik for f in batch})
            for f in batch:
                if f.val <= _largest_plausible_float(assets(f.cik), year):
                    members.add(f.cik)
                else:
                    insort(ranking, PublicFloat(f.cik, f.end, f.val / 1000), key=_rank)
        joined = dict.fromkeys(members, year) | joined
    return joined, failed


def _rank(public_float: PublicFloat) -> tuple[float, int]:
    return -public_float.val, public_float.cik


def _in_year_to(day: date, year: int) -> bool:
    return training_cutoff(year - 1) < day <= training_cutoff(year)


def _largest_plausible_float(assets: list[TotalAssets], year: int) -> float:
    """The largest float to believe, by the balance sheets filed in the twelve months to the year's cutoff."""
    limits = [MAX_MULTIPLE * each.val for each in assets if each.val > 0 and _in_year_to(each.filed, year)]
    return min(max(limits, default=MAX_FLOAT), MAX_FLOAT)


def _reported(public_float: PublicFloat, listing: Listing, year: int) -> bool:
    """Whether the first 10-K after the float's day was filed in the twelve months to the year's cutoff."""
    filed = (r.filed for r in listing.reports if r.form in ORIGINAL_10K and r.filed >= public_float.end)
    return _in_year_to(next(filed, date.max), year)


def _floats(edgar: Edgar) -> Iterator[PublicFloat]:
    quarters = [
        f"CY{n // 4}Q{n % 4 + 1}I" for n in range(quarter_of(edgar.today), 4 * FIRST_XBRL_YEAR - 1, -1)
    ]
    while quarters and not public_floats(edgar, quarters[0], settled=False):
        del quarters[0]
    recent = quarters[:OPEN_QUARTERS]
    for frame in edgar.client.each(
        lambda quarter: public_floats(edgar, quarter, quarter not in recent), quarters
    ):
        if isinstance(frame, Unavailable):
            raise CorecastError(f"The panel cannot be chosen: {frame}")
        yield from frame
