"""Choose the panel without hindsight, from each year's largest companies."""

from contextlib import suppress
from datetime import timedelta
from heapq import nlargest

import msgspec

from corecast.base.forms import ORIGINAL_10K
from corecast.base.periods import FIRST_XBRL_YEAR
from corecast.sources.candidates import Candidates
from corecast.sources.client import Unavailable, unpacked
from corecast.sources.edgar import Edgar
from corecast.sources.sizes import ranking_year, sizes


def choose_panel(edgar: Edgar, size: int) -> tuple[dict[int, int], dict[int, Unavailable]]:
    """The fiscal year in which each company joins, and the candidates that could not be looked up.

    On each 30 June, the companies that filed a 10-K in the twelve months before are ranked by `sizes`. The
    `size` largest join from the fiscal year that is then starting, and stay. Candidates are looked up from
    the top, until the next is likely smaller than all of those.
    """
    candidates = Candidates(edgar)
    years = range(FIRST_XBRL_YEAR + 1, ranking_year(edgar.today + timedelta(days=1)))
    floats = {year: candidates.floats(year) for year in years}

    def measure(cik: int) -> dict[int, float]:
        reported = {ranking_year(r.filed) for r in edgar.listing(cik).reports if r.form in ORIGINAL_10K}
        # With no facts to check them, the frames' floats stand. `fact_files` reports a member's failure.
        with suppress(Unavailable, msgspec.DecodeError):
            if reported and (path := edgar.facts(cik)):
                return sizes(unpacked(path))
        return {year: floats[year][cik] for year in reported if cik in floats.get(year, {})}

    joined: dict[int, int] = {}
    measured: dict[int, dict[int, float]] = {}
    failed: dict[int, Unavailable] = {}
    for year in years:
        likely = candidates.likely_sizes(year)
        while True:
            known = [(by_year[year], cik) for cik, by_year in measured.items() if by_year.get(year)]
            waiting = [(likely[cik], cik) for cik in likely.keys() - measured.keys() - failed.keys()]
            largest = [cik for _, cik in nlargest(size, known + waiting)]
            if not (batch := [cik for cik in largest if cik not in measured]):
                break
            for cik, found in zip(batch, edgar.client.each(measure, batch), strict=True):
                if isinstance(found, Unavailable):
                    failed[cik] = found
                else:
                    measured[cik] = found
        joined = dict.fromkeys(largest, year) | joined
    return joined, failed
