"""One share basis. A split shows in restated comparatives, and in a close that parts from the return."""

import polars as pl

from corecast.market.jumps import CLEAR_SPLIT, JUMP
from corecast.market.months import ordinal
from corecast.market.shares import usual_ratio
from corecast.market.values import STALE, VALUE_TO_ASSETS

SMALLEST = 0.04  # in logs: a stock dividend of 5% counts
TOGETHER = 0.05  # in logs: at a split, a count and its comparative jump alike
OLD_PRICE = "-6mo"  # before the report's period ends

shares, basis, month = pl.col("diluted_shares"), pl.col("basis"), pl.col("month")


def with_basis(reports: pl.DataFrame) -> pl.DataFrame:
    """The reports in order, each with its `basis`: its shares for each share of the company's first.

    A comparative that is restated shows a split within the year. It lies where the count itself moves so.
    """
    reports = reports.sort("cik", "period_end", "accession")
    counts = ["basic_shares", "diluted_shares"]
    year_ago = reports.select(
        "cik", "span", pl.col(*counts, "eps_diluted").name.suffix("_then"), then="period_end"
    )
    ratio = pl.coalesce(pl.col(f"{name}_prior") / pl.col(f"{name}_then") for name in counts)
    eps, size = pl.col("eps_diluted_then"), ratio.log().abs()
    # EPS must move against the count. Beside a large move, it may also be restated for another cause.
    leeway = 0.005 * (1 + ratio) + eps.abs() * pl.when(size > CLEAR_SPLIT).then(0.25).otherwise(0.02)
    eps_follows = (pl.col("eps_diluted_prior") * ratio - eps).abs() <= leeway
    moved, prior_moved = (
        pl.coalesce(_change(name + suffix) for name in reversed(counts)) for suffix in ("", "_prior")
    )
    # Where there is no EPS or no report of a year ago, the counts alone must show a large and usual ratio.
    counted = pl.coalesce(ratio, pl.when((moved - prior_moved).abs() < TOGETHER).then(moved.exp()))
    is_plain = eps_follows.is_null() & (counted.log().abs() > CLEAR_SPLIT)
    is_restated = (ratio > 0) & (size > SMALLEST) & eps_follows
    restated = pl.when(is_restated).then(ratio).when(is_plain).then(usual_ratio(counted))
    shown = pl.col("restated").fill_null(1)
    # The report before may show one of two splits in a year.
    steps = (pl.lit(1.0), shown, shown / shown.shift().fill_null(1))
    misses = [(moved - step.log()).abs() for step in steps]
    step = pl.coalesce(
        *(pl.when(miss == pl.min_horizontal(misses)).then(s) for s, miss in zip(steps, misses, strict=True)),
        1,
    )
    return (
        reports.with_columns(then=pl.col("period_end").dt.offset_by("-1y"))
        .join_asof(
            year_ago.sort("then"),
            on="then",
            by=["cik", "span"],
            strategy="nearest",
            tolerance="20d",
            check_sortedness=False,
        )
        .with_columns(restated=restated.over("cik"))
        .with_columns(step=step.over("cik"))
        .select(
            *reports.columns, basis=pl.coalesce(usual_ratio(pl.col("step")), "step").cum_prod().over("cik")
        )
    )


def _change(count: str) -> pl.Expr:
    """Since the last report that had it, in logs."""
    return (pl.col(count) / pl.col(count).forward_fill().shift()).log()


def last_quotes(prices: pl.DataFrame, reports: pl.DataFrame) -> pl.DataFrame:
    """Each company's last `price`, with its `basis` as `with_basis` counts it. That is null if it is unknown.

    Both sides are counted from a report with no split in its month or the next, which is on the basis of
    that month's close. With no such report, the shares behind the market value must be the last report's.
    """
    close = pl.col("close")
    is_next = ordinal(month).diff() == 1
    jump = pl.when(is_next).then((1 + pl.col("ret")) * close.shift() / close)
    # An unusual ratio may be a spin-off or a vendor's slip, unless the close more than doubles.
    split = (
        pl.when(jump.log().abs() < JUMP)
        .then(1)
        .otherwise(pl.coalesce(usual_ratio(jump), pl.when(jump < 0.5).then(jump)))
    )
    months = prices.drop_nulls("close").sort("cik", "month").with_columns(split=split.over("cik"))
    split, later = pl.col("split"), pl.col("split").shift(-1, fill_value=1)
    is_anchor = (split == 1) & (later == 1) & (later.is_null().cum_sum(reverse=True) == 0)
    anchors = months.with_columns(to_come=later.cum_prod(reverse=True).over("cik")).filter(
        is_anchor.over("cik")
    )
    counted = (
        reports.with_columns(month=pl.col("known_at").dt.month_end())
        .join(anchors, on=["cik", "month"], maintain_order="left")
        .group_by("cik")
        .agg(counted=(basis * pl.col("to_come")).last())
    )
    newest = reports.group_by("cik").agg(
        pl.last("period_end", "basis"), pl.col("diluted_shares", "total_assets").drop_nulls().last()
    )
    is_same = (pl.col("market_value") / close / shares).log().abs() < JUMP
    found = pl.coalesce("counted", pl.when(is_same).then(basis))
    value = close * shares * found / basis
    fits = (value / pl.col("total_assets")).is_between(*VALUE_TO_ASSETS).fill_null(True)
    end = pl.col("period_end")
    return (
        months.unique("cik", keep="last")
        .join(newest, on="cik")
        .join(counted, on="cik", how="left")
        .filter(month.is_between(end.dt.offset_by(OLD_PRICE), end.dt.offset_by(STALE)))
        .select("cik", "market_value", price=close, price_date=month, basis=pl.when(fits).then(found))
    )
