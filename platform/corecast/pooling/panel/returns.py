"""Expected and realised 12-month returns, as totals: that is what a price target is about."""

import polars as pl

from corecast.market.tables import MARKET_SERIES
from corecast.returns.outcomes import outcomes, with_risk_free

HORIZON = 12
WANTED = (
    f"horizon = {HORIZON} AND cik IS NOT NULL"  # SQL for the rows of `return_predictions` that are pooled
)


def realised(prices: pl.DataFrame) -> pl.DataFrame:
    """The `outcome` from each `month` on, and its `outcome_known_at`."""
    if prices.is_empty():
        return prices.select("cik", "month", outcome="ret", outcome_known_at="month")
    return (
        outcomes(prices, MARKET_SERIES.conform(pl.DataFrame()))
        .filter(horizon=HORIZON)
        .drop("horizon", "past_mean")
    )


def expected(predictions: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """The models' forecasts, which are of excess returns, plus the risk-free rate of their day."""
    rows = with_risk_free(predictions.filter(horizon=HORIZON).with_columns(month="known_at"), series)
    total = pl.col("expected_return") + (1 + pl.col("rf")) ** HORIZON - 1
    return rows.select("cik", "fiscal_year", "known_at", "model", expected_return=total)
