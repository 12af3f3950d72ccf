"""Score any signal as monthly decile portfolios. The models' forecasts and `backtest` both come here."""

import polars as pl

from corecast.returns.outcomes import with_risk_free
from corecast.returns.portfolios import HEDGE, decile, monthly_returns, performance
from corecast.returns.tables import ALL_STOCKS, BESIDE, DECILE

SAMPLES = {"investable": pl.col("is_investable"), "all": pl.lit(True)}


def with_sizes(stocks: pl.DataFrame) -> pl.DataFrame:
    """The `openings`, with their usual dollar volume for their `size` unless most have a market value."""
    if 2 * stocks["size"].count() > stocks.height:
        return stocks.with_columns(size_measure=pl.lit("market value"))
    volume = pl.col("usual_volume")  # vendors' slips in it reach a thousandfold
    capped = volume.clip(upper_bound=volume.quantile(0.99).over("month"))
    name = "dollar volume" if stocks["usual_volume"].count() else None
    return stocks.with_columns(size=capped, size_measure=pl.lit(name, pl.String))


def rank_ic(outcome: pl.Expr) -> pl.Expr:
    """The `signal`'s rank correlation with the outcome, in one month. Null if either is constant."""
    return pl.corr("signal", outcome, method="spearman").fill_nan(None)


def decile_returns(signals: pl.DataFrame, series: pl.DataFrame, stock: str) -> pl.DataFrame:
    """Each `sample`'s monthly excess returns, from openings that have a `model` and its `signal`.

    Stocks are sorted before it is known which of them will have a return. Where ties leave an end decile
    empty, as with ratings, the highest group is 10 and the lowest 1.
    """
    tenth = decile(pl.col("signal"))
    is_lowest, is_highest = tenth == tenth.min(), tenth == tenth.max()
    ends = pl.when(is_lowest ^ is_highest).then(1 + 9 * is_highest.cast(pl.Int32)).otherwise(tenth)
    portfolio = ends.over("model", "month").cast(pl.String)
    monthly = pl.concat(
        monthly_returns(
            signals.filter(chosen).with_columns(portfolio=portfolio), ["model"], "10", "1", stock
        ).with_columns(sample=pl.lit(name))
        for name, chosen in SAMPLES.items()
    )
    funding = pl.when(pl.col("portfolio") != HEDGE).then("rf").otherwise(0)
    return with_risk_free(monthly, series).with_columns(pl.col("ret") - funding).drop("rf")


def decile_scores(monthly: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """A row for each sample, model, weighting and portfolio of `decile_returns`."""
    return performance(monthly, ["sample", *DECILE], series)


def side_by_side(rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The investable sample's rows, with the figures for all stocks `BESIDE` them."""
    if rows.is_empty():
        return rows
    beside = pl.col(name for name in BESIDE if name in rows).name.prefix(ALL_STOCKS)
    whole = rows.filter(sample="all").select(*key, beside)
    return rows.filter(sample="investable").join(whole, on=key, how="full", coalesce=True)
