"""From one vendor's quotes, of any frequency, to monthly returns."""

from datetime import timedelta

import polars as pl
import polars.selectors as cs

from corecast.base.errors import CorecastError
from corecast.market.months import ordinal
from corecast.market.ticks import is_tick
from corecast.store.codes import Code

NUMBERS = ("close", "volume", "dollar_volume", "volatility", "delisting_return", "shrout")

day, ret = pl.col("date"), pl.col("ret")


def before(column: pl.Expr) -> pl.Expr:
    """The value in the security's previous row."""
    return column.shift().over("security")


def in_order(quotes: pl.DataFrame) -> pl.DataFrame:
    """The quotes, sorted, with one row a day, and each bar dated by its close."""
    return _dated_at_close(_deduplicated(quotes))


def with_returns(quotes: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Quotes `in_order` with a `ret` each, and a `code` and `reason` for those dropped or doubted."""
    prices = [name for name in ("adj_close", "close", "traded") if name in quotes]
    quotes = quotes.with_columns(pl.when(pl.col(name) > 0).then(name) for name in prices)
    is_given = "ret" in quotes
    unusable = ret < -1 if is_given else pl.col(prices[0]).is_null()
    notes = [
        with_reason(quotes.filter(unusable), Code.BAD_PRICE, "has an impossible or empty price or return")
    ]
    quotes = quotes.filter(~unusable.fill_null(False))
    if not is_given:
        level = pl.col(prices[0])
        quotes = quotes.with_columns(ret=level / before(level) - 1)

    # A month's row may know nothing of the next month, so a tick on its last quote stays.
    quotes = quotes.with_columns(tick=is_tick("security", ordinal(day) == ordinal(day).shift(-1)))
    notes.append(
        with_reason(quotes.filter("tick"), Code.BAD_PRICE, "has a bad tick, which the next price undoes")
    )
    across_tick = pl.when(before(pl.col("tick"))).then((1 + ret) * (1 + before(ret)) - 1)
    quotes = quotes.with_columns(ret=pl.coalesce(across_tick, ret)).filter(~pl.col("tick")).drop("tick")

    skipped = ordinal(day) - before(ordinal(day)) - 1
    notes.append(with_reason(quotes.filter(skipped.is_between(1, 11)), Code.PRICE_GAP, "resumes after a gap"))
    reused = "resumes after a year or more; if it is a reused ticker, give dated --links"
    notes.append(with_reason(quotes.filter(skipped >= 12), Code.REUSED_TICKER, reused))
    across_gap = (skipped > 0).fill_null(False) & (not is_given)
    return quotes.with_columns(ret=pl.when(~across_gap).then(ret)), pl.concat(notes)


def by_month(quotes: pl.DataFrame) -> pl.DataFrame:
    """Compound the quotes into one row a security and month.

    A month's return is unknown if any of its rows' is. It includes any delisting return.
    """
    quotes = quotes.with_columns(pl.lit(None, pl.Float64).alias(n) for n in NUMBERS if n not in quotes)
    is_daily = pl.len() >= 10
    traded, exit_return = pl.col("dollar_volume"), pl.col("delisting_return")
    # A row may hold only the delisting, and a return may hold it already.
    is_held = ret.is_not_null() & ((ret == exit_return) | ("holds_delisting" in quotes))
    quotes = quotes.with_columns(
        ret=pl.coalesce(ret, exit_return * 0), to_add=pl.when(~is_held).then(exit_return)
    )
    months = quotes.group_by("security", month=day.dt.month_end()).agg(
        pl.col("date", "close", "shrout", "delisting_return", "to_add").drop_nulls().last(),
        ret=pl.when(ret.count() == pl.len()).then(ret.log1p().sum().exp() - 1),
        dollar_volume=pl.when(traded.count() > 0).then(traded.sum()),
        volatility=pl.when(is_daily).then(ret.std()).otherwise(pl.col("volatility").last()),
        max_return=pl.when(is_daily).then(ret.max()),
        rows=pl.len(),
    )
    # Daily or weekly quotes that stop in the middle of their last month have not finished it.
    is_frequent = pl.col("rows").max().over("security") > 1
    is_open = (pl.col("month") == pl.col("month").max()) & (day.max() < pl.col("month") - timedelta(days=3))
    with_exit = (1 + ret) * (1 + pl.col("to_add")) - 1
    return (
        months.filter(~(is_frequent & is_open))
        .with_columns(ret=pl.coalesce(with_exit, ret))
        .with_columns(cs.float().round_sig_figs(10))  # hides the order in which threads added rows up
        .drop("rows", "to_add")
    )


def _deduplicated(quotes: pl.DataFrame) -> pl.DataFrame:
    quotes = quotes.sort("security", "date")
    repeats = (day == before(day)).fill_null(False)
    if not quotes.select(repeats.any()).item():
        return quotes
    quotes = quotes.unique(maintain_order=True)
    for security, when in quotes.filter(repeats).select("security", "date").head(1).rows():
        raise CorecastError(
            f"The prices have a duplicate date: {security} has two different rows for {when}. Remove one "
            "row or file, or add a permno column if two companies shared the ticker."
        )
    return quotes


def _dated_at_close(quotes: pl.DataFrame) -> pl.DataFrame:
    """Move each bar's date to its period's end.

    Yahoo dates a weekly or monthly bar by its first day, though the close is its last day's.
    """
    is_monday = day.dt.weekday() == 1
    is_weekly = ((is_monday.mean() > 0.9) & (day.diff().median() == timedelta(days=7))).over("security")
    is_early = day.dt.day() <= 4  # the first trading day
    is_monthly = ((is_early.mean() > 0.8) & (day.diff().median() >= timedelta(days=28))).over("security")
    is_alone = pl.len().over("security", ordinal(day)) == 1
    moved = quotes.with_columns(
        date=pl.when(is_weekly & is_monday)
        .then(day + timedelta(days=4))
        .when(is_monthly & is_early & is_alone)
        .then(day.dt.month_end())
        .otherwise(day)
    )
    return moved.sort("security", "date", maintain_order=True)


def with_reason(quotes: pl.DataFrame, code: Code, what: str) -> pl.DataFrame:
    """A note on each of the quotes."""
    return quotes.select(
        "security",
        "date",
        code=pl.lit(code.value),
        reason=pl.format("on {}, {} {}", "date", "security", pl.lit(what)),
    )
