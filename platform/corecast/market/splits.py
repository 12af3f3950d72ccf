"""Recover the prices at which shares really traded. A vendor's close knows of splits still to come."""

import polars as pl

from corecast.market.jumps import JUMP, at_quotes, close, jump, seen, since, size, split
from corecast.market.months import first_close
from corecast.market.series import day
from corecast.market.shares import usual_ratio
from corecast.store.codes import Code

AGREED = 0.9  # the share of a file's stocks that must show their splits, for the rest to be taken as traded
NO_LIST = "its close may be adjusted for later splits, so give --splits"
TOO_LATE = "it split after its last price, which may or may not allow for that, so give newer prices"
UNDATED = "its share counts show a split that is not listed, so add it to --splits"


def with_close(quotes: pl.DataFrame) -> pl.DataFrame:
    """The quotes with the `close` that is nearest to the traded price.

    yfinance takes later dividends out of a close that has no `Adj Close` beside it, so they are put back.
    """
    if "traded" in quotes or "close" not in quotes:
        return quotes.with_columns(close="traded" if "traded" in quotes else pl.lit(None, pl.Float64))
    if "dividend" not in quotes or "adj_close" in quotes:
        return quotes
    paid_next = (pl.col("dividend").shift(-1) / close).fill_null(0)
    return quotes.with_columns(close * (1 + paid_next.cum_sum(reverse=True).over("security")))


def as_traded(
    quotes: pl.DataFrame, splits: pl.DataFrame, files: pl.DataFrame, has_list: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The quotes with `close` as traded or null, and notes on the securities whose close is withheld.

    A close that jumps at its stock's splits is as traded, and any other has its later splits undone.
    """
    if "volume" in quotes and "dollar_volume" not in quotes:  # on one share basis, whichever that is
        quotes = quotes.with_columns(dollar_volume=close * pl.col("volume"))
    stocks = _bases(quotes.with_columns(move=jump), splits, files, has_list)
    is_traded, end = pl.col("is_traded"), pl.col("end")
    later = (
        splits.join(stocks, on="security")
        .filter(~is_traded)
        # Only the 10-K that shows an undated split puts the shares on the close's basis.
        .with_columns(date=pl.when(since.is_null()).then(day).otherwise(first_close(day).dt.month_start()))
        .sort("date")
        .select(
            "security",
            "date",
            "since",
            to_come=split.cum_prod(reverse=True).over("security"),
            too_late=(day.dt.month_end() > end.dt.month_end()).any().over("security"),
        )
    )
    reason = (
        pl.when(is_traded)
        .then(None)
        .when(not has_list)
        .then(pl.lit(NO_LIST))
        .when("too_late")
        .then(pl.lit(TOO_LATE))
        .when(day > since)
        .then(pl.lit(UNDATED))
    )
    rows = (
        quotes.join(stocks, on="security", maintain_order="left")
        .join_asof(
            later,
            on="date",
            by="security",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .with_columns(reason=reason)
    )
    notes = rows.drop_nulls("reason").group_by("security", "reason").agg(day.max())
    traded = pl.when(pl.col("reason").is_null()).then(close * pl.col("to_come").fill_null(1))
    return rows.with_columns(close=traded).select(quotes.columns), notes.select(
        "security",
        "date",
        code=pl.lit(Code.NO_MARKET_VALUE.value),
        reason=pl.format("{} has no market value: {}", "security", "reason"),
    )


def _bases(quotes: pl.DataFrame, splits: pl.DataFrame, files: pl.DataFrame, has_list: bool) -> pl.DataFrame:
    """Each security's last day, `end`, and whether its close `is_traded`.

    Its own splits decide. Only a stock that has met none follows the other stocks of its file.
    """
    stocks = quotes.group_by("security").agg(end=day.max())
    if "traded" in quotes:
        return stocks.with_columns(is_traded=True)
    dated = at_quotes(splits.filter(since.is_null()), quotes).filter(size > JUMP / 4)
    if not has_list:  # A spin-off makes an adjusted close jump too, but seldom by a split's ratio.
        dated = dated.filter(usual_ratio(split).is_not_null())
    own = dated.group_by("security").agg(own=((seen > 0.5) * size).sum() > size.sum() / 2)
    shown = pl.col("own")
    usual = (shown.mean() >= AGREED) & (has_list or shown.sum() >= pl.max_horizontal(2, pl.len() / 50))
    return (
        stocks.join(own, on="security", how="left")
        .join(files, on="security")
        .select("security", "end", is_traded=pl.coalesce(shown, usual.over("file"), False))
    )
