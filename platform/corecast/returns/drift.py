"""Whether a stock goes on moving with a report's news, in the months after the filing."""

from collections.abc import Mapping

import polars as pl

from corecast.market.months import first_close, months_later
from corecast.returns import deciles
from corecast.returns.backtest import correlations, positions
from corecast.returns.portfolios import HEDGE, Terms
from corecast.returns.universe import Universe

# The first and last month held. Month 0 ends at the first close that could act on the filing.
WINDOWS = {"0": (0, 0), "1": (1, 1), "1-3": (1, 3), "4-6": (4, 6)}


def drift(
    news: Mapping[str, pl.DataFrame], prices: pl.DataFrame, series: pl.DataFrame, terms: Terms
) -> pl.DataFrame:
    """The rows of `eval_drift`: a backtest of each kind of `news` in each of the `WINDOWS`."""
    found = []
    for name, rows in news.items():
        signals = (
            rows.sort("known_at")
            .select("cik", date=first_close(pl.col("known_at")), model=pl.lit(name), signal=name)
            .unique(["cik", "date"], keep="last")
        )
        for window, (first, last) in WINDOWS.items():
            moved = signals.with_columns(months_later(pl.col("date"), first - 1))
            held = positions(moved, Universe("cik", prices), terms, last - first + 1)
            hedge = deciles.decile_returns(held, series, "cik").filter(portfolio=HEDGE, weighting="equal")
            if hedge.height:
                scores = deciles.decile_scores(hedge, series).join(correlations(held), on="sample")
                found.append(scores.with_columns(signal="model", months_after=pl.lit(window)))
    return pl.concat(found, how="vertical_relaxed") if found else pl.DataFrame()
