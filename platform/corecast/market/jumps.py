"""Find each stock's splits, and keep them out of its returns. Every other jump stays, as a crash must."""

from datetime import timedelta
from math import log

import polars as pl

from corecast.base.errors import CorecastError
from corecast.market.months import ordinal
from corecast.market.series import before, day, ret, with_reason
from corecast.market.shares import usual_ratio
from corecast.market.ticks import is_tick
from corecast.store.codes import Code

JUMP = log(1.2)  # A close that parts from the return by this much has split, or spun something off.
CLEAR_SPLIT = log(1.4)  # A smaller split looks like an ordinary move of the price.
LARGE_MOVE = log(1.8)
NEAR = timedelta(days=45)  # Sources date one split this far apart.

close, split, since = pl.col("close"), pl.col("split"), pl.col("since")
size, fall = split.log().abs(), -ret.log1p()
seen = pl.col("seen")  # the share of a split, in logs, that a quote shows
is_next = ordinal(day) - before(ordinal(day)) <= 1
# The log of the factor by which the close fell short of the return: about 0, or a split that it shows
jump = pl.when(is_next, ret > -1).then(((1 + ret) * before(close) / close).log())


def without_splits(
    quotes: pl.DataFrame, listed: pl.DataFrame | None, restated: pl.DataFrame, columns: set[str]
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The quotes with no split left in `ret`, their splits, and notes on what was repaired or left.

    A split is `listed`, or shown by a close that parts from the return, or by share counts that are
    `restated`. One that only the counts show keeps its `since`, as its day is unknown. `columns` are the
    file's own.
    """
    is_lone = not {"ret", "adj_close", "split_adjusted"} & columns
    is_raw = is_lone and "close" not in columns
    if is_raw and listed is None:
        raise _unchecked(f"The prices of {quotes['security'][0]} are as traded")
    dated = _dated_splits(quotes, listed)
    undated = _apart_from(restated.filter(split != 1), dated)

    # A return that its vendor adjusted must match a large split closely before it is doubted.
    fits = ((seen - 1).abs() < 0.25) & (size > (CLEAR_SPLIT if is_lone else LARGE_MOVE))
    like_last = pl.when(size > CLEAR_SPLIT).then(seen > 0.6).forward_fill().over("security")
    falls = quotes.with_columns(move=pl.when((jump.abs() < JUMP).fill_null(True)).then(fall))
    missed = at_quotes(dated, falls).filter(pl.lit(True) if is_raw else like_last if is_lone else fits)
    found = _within(undated, falls).filter(fits).unique(["security", "date"], keep="first")
    located = found.select("security", "split", date="quoted")
    missed = pl.concat([missed.select("security", "split", date="quoted"), located])
    quotes = quotes.join(
        missed.group_by("security", "date").agg(missed=split.product()),
        on=["security", "date"],
        how="left",
        maintain_order="left",
    ).with_columns(ret=pl.coalesce((1 + ret) * pl.col("missed") - 1, ret))

    if is_lone and listed is None:
        _refuse_unchecked(quotes, restated.filter(split == 1))
    repaired = quotes.drop_nulls("missed").filter(not is_lone or listed is None)
    notes = [
        with_reason(repaired, Code.PRICE_JUMP, "has a split in its return, which is taken out"),
        with_reason(
            quotes.filter(fall.abs() > LARGE_MOVE),
            Code.PRICE_JUMP,
            "has a jump that nothing shows to be a split, so it counts as a return",
        ),
    ]
    splits = [dated, located, undated.join(found, on=["security", "date"], how="anti")]
    return quotes, pl.concat(splits, how="diagonal"), pl.concat(notes)


def at_quotes(splits: pl.DataFrame, quotes: pl.DataFrame) -> pl.DataFrame:
    """Each split, in order, at the quote of its month or the next week whose `move` is most like it."""
    spans = splits.with_columns(
        since=day.dt.month_start() - timedelta(days=1),
        date=pl.max_horizontal(day.dt.month_end(), day + timedelta(days=6)),
        listed_on=day,
    )
    return (
        _within(spans, quotes)
        .sort((seen - 1).abs(), maintain_order=True)
        .unique(["security", "listed_on"], keep="first")
        .group_by("security", "quoted")
        .agg(split.product(), pl.first("move"))
        .filter(split != 1)
        .with_columns(seen=pl.col("move") / split.log())
        .sort("security", "quoted")
    )


def _within(spans: pl.DataFrame, quotes: pl.DataFrame) -> pl.DataFrame:
    """Each split with every `move` that was `quoted` after `since` and by `date`, in order."""
    moves = quotes.select("security", "move", quoted=day, nth=ordinal(day)).drop_nulls()
    return (
        spans.with_columns(nth=pl.int_ranges(ordinal(since), ordinal(day) + 1))
        .explode("nth")
        .join(moves, on=["security", "nth"])
        .filter(pl.col("quoted").is_between(since, day, closed="right"))
        .with_columns(seen=pl.col("move") / split.log())
        .sort("security", "quoted", "date")
    )


def _dated_splits(quotes: pl.DataFrame, listed: pl.DataFrame | None) -> pl.DataFrame:
    """The `listed` splits, and those that the close shows. A list leaves out spin-offs, which jump too."""
    jumps = quotes.select("security", "date", split=jump.exp()).filter(size > JUMP)
    if listed is None:
        return jumps
    usual = jumps.with_columns(split=usual_ratio(split), since=day).drop_nulls()
    return pl.concat([listed, _apart_from(usual, listed).drop("since")])


def _apart_from(spans: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """The spans, from `since` to `date`, that are near none of the splits."""
    near = spans.join(splits.select("security", other="date"), on="security").filter(
        pl.col("other").is_between(since - NEAR, day + NEAR)
    )
    return spans.join(near, on=["security", "date"], how="anti")


def _refuse_unchecked(quotes: pl.DataFrame, unsplit: pl.DataFrame) -> None:
    """Raise if a lone close jumps as at a split, outside the spans in which the share count stood."""
    tick = is_tick("security", pl.lit(True))
    moves = quotes.with_columns(move=fall).filter(
        fall.abs() > CLEAR_SPLIT, ~(tick | tick.shift(fill_value=False))
    )
    checked = _within(unsplit, moves).select("security", date="quoted")
    unchecked = moves.join(checked, on=["security", "date"], how="anti").sort("security", "date")
    for security, when, move in unchecked.select("security", "date", "ret").head(1).rows():
        raise _unchecked(f"The close of {security} moves by {move:+.0%} on {when}")


def _unchecked(what: str) -> CorecastError:
    return CorecastError(
        f"{what}, and nothing tells a split from a return. Give --splits (a header alone says that there "
        "were none), or add an adj_close or ret column. If the close is adjusted, head it adj_close."
    )
