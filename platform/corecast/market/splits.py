"""Recover the prices at which shares really traded. A vendor's close knows of splits still to come."""

import polars as pl

from corecast.market.series import before, day, ret
from corecast.store.codes import Code

JUMP = 1.2  # a close that parts from the return by this factor has split
CLEAR_SPLIT = 1.4  # a smaller split looks like an ordinary move of the price
close, split = pl.col("close"), pl.col("split")
to_come = pl.col("to_come").fill_null(1)


def for_returns(quotes: pl.DataFrame, listed: pl.DataFrame | None) -> pl.DataFrame:
    """Where a lone price is as traded, adjust it as a vendor would, so that no split passes for a return."""
    splits = _known_splits(quotes, listed)
    if splits is None or {"ret", "adj_close"} & set(quotes.columns):
        return quotes
    if "close" not in quotes:
        return (
            _with_to_come(quotes, splits).with_columns(adj_close=pl.col("traded") / to_come).drop("to_come")
        )
    month = day.dt.month_end().alias("month")
    falls = quotes.select("security", month, fall=(before(close) / close).log())
    is_seen = (pl.col("fall") / split.log()).is_between(0.6, 1.4)
    unadjusted = (
        splits.filter(split.log().abs() > pl.lit(CLEAR_SPLIT).log())
        .with_columns(month)
        .join(falls.drop_nulls(), on=["security", "month"])
        .group_by("security", "date")
        .agg(seen=is_seen.any())
        .filter(pl.mean("seen").over("security") > 0.5)
    )
    rows = _with_to_come(quotes, splits.join(unadjusted, on="security", how="semi"))
    return rows.with_columns(close / to_come, pl.col("^volume$") * to_come).drop("to_come")


def as_traded(
    quotes: pl.DataFrame, listed: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The quotes with `close` as traded or null, their splits, and the securities whose close is withheld.

    Splits come from the quotes' own column, or else the `listed` ones, or else from jumps in the close.
    """
    is_raw = "traded" in quotes
    quotes = quotes.with_columns(close=pl.col("traded") if is_raw else _with_dividends(quotes))
    # The factor by which the close fell short of the return: about 1, or a split that it does not hide.
    quotes = quotes.with_columns(jump=(1 + ret) * before(close) / close)
    is_jump = pl.col("jump").log().abs() > pl.lit(JUMP).log()
    if (splits := _known_splits(quotes, listed)) is None:
        jumps = quotes.filter(is_jump, pl.col("jump") > 0)
        splits = jumps.select("security", "date", split="jump")
        # A spin-off makes an adjusted close jump too, so one jump in one stock proves nothing.
        is_raw = is_raw or jumps["security"].n_unique() >= max(2, quotes["security"].n_unique() / 20)
        if not is_raw:
            reason = "its close may be adjusted for later splits, so give --splits"
            return _withhold(quotes, splits.clear(), quotes.select("security").unique(), reason)

    if is_raw or _close_shows_splits(splits, quotes):
        return _withhold(quotes, splits, splits.clear(), "")
    ends = quotes.group_by("security").agg(end=day.max())
    unclear = splits.join(ends, on="security").filter(day.dt.month_end() > pl.col("end").dt.month_end())
    reason = "it split after its last price, which may or may not allow for that, so give newer prices"
    return _withhold(_with_to_come(quotes, splits), splits, unclear, reason)


def _known_splits(quotes: pl.DataFrame, listed: pl.DataFrame | None) -> pl.DataFrame | None:
    """The splits in the quotes' own column, or else the `listed` ones. None if there is neither."""
    if "split" in quotes:
        return quotes.filter(split > 0, split != 1).select("security", "date", "split")
    return None if listed is None else listed.join(quotes, on="security", how="semi")


def _with_to_come(quotes: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """Add the product of the splits after each quote."""
    later = splits.sort("date").with_columns(to_come=split.cum_prod(reverse=True).over("security"))
    return quotes.join_asof(
        later.select("security", "date", "to_come"),
        on="date",
        by="security",
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    )


def _with_dividends(quotes: pl.DataFrame) -> pl.Expr:
    """The close with later dividends put back.

    yfinance takes them out of a close that has no `Adj Close` beside it.
    """
    if "close" not in quotes:
        return pl.lit(None, pl.Float64)
    if "dividend" not in quotes or "adj_close" in quotes:
        return close
    paid_next = (pl.col("dividend").shift(-1) / close).fill_null(0)
    return close * (1 + paid_next.cum_sum(reverse=True).over("security"))


def _close_shows_splits(splits: pl.DataFrame, quotes: pl.DataFrame) -> bool:
    """Whether the close jumps at most of the splits, and so is as traded already."""
    month = day.dt.month_end().alias("month")
    moves = quotes.group_by("security", month).agg(pl.col("jump").log().sum())
    seen = splits.with_columns(month).join(moves, on=["security", "month"]).filter(split.log().abs() > 0.15)
    return bool(seen.select((pl.col("jump") / split.log()).median() > 0.5).item())


def _withhold(
    quotes: pl.DataFrame, splits: pl.DataFrame, unclear: pl.DataFrame, reason: str
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The result of `as_traded`, with a null close and a `reason` for each `unclear` security."""
    if "volume" in quotes and "dollar_volume" not in quotes:  # on one share basis, whichever that is
        quotes = quotes.with_columns(dollar_volume=close * pl.col("volume"))
    traded = close * to_come if "to_come" in quotes else close
    is_clear = ~pl.col("security").is_in(unclear["security"].implode())
    notes = quotes.filter(~is_clear).group_by("security").agg(day.max())
    return (
        quotes.with_columns(close=pl.when(is_clear).then(traded)),
        splits,
        notes.with_columns(
            code=pl.lit(Code.NO_MARKET_VALUE.value),
            reason=pl.format("{} has no market value: {}", "security", pl.lit(reason)),
        ),
    )
