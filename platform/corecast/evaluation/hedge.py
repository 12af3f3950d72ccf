"""Chen, Cho, Dou and Lev's hedge portfolios: buy the likely rises in earnings, and sell the likely falls."""

from math import erfc

import polars as pl

from corecast.base.keys import COMPANY_YEAR, STOCK_MONTH
from corecast.base.periods import WEEK
from corecast.market.factors import SIZE_DECILES
from corecast.market.months import first_close, months_later
from corecast.returns.portfolios import (
    HEDGE,
    WEIGHTINGS,
    Terms,
    decile,
    monthly_returns,
    openings,
    performance,
    ret,
    rounded,
    weight,
)

HOLD = 12  # months
STRATEGY = ["target", "model", "rule"]
probability, size = pl.col("probability"), pl.col("size")
RULES = {"0.5": (probability > 0.5, probability <= 0.5), "0.6/0.4": (probability >= 0.6, probability <= 0.4)}


def hedge_portfolios(
    predictions: pl.DataFrame, prices: pl.DataFrame, series: pl.DataFrame, cost: float
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `eval_portfolios` and of `hedge_returns`, from the panel's predictions and prices."""
    stocks = openings(prices, Terms(cost))
    forecasts = predictions.drop_nulls("probability").with_columns(opens=opening_month())
    forecasts = forecasts.filter(pl.col("opens").is_between(prices["month"].min(), prices["month"].max()))
    starts = forecasts.select(*COMPANY_YEAR, "opens").unique()
    bought = starts.join(stocks.drop("ret"), left_on=["cik", "opens"], right_on=STOCK_MONTH)
    held = (
        bought.select(*COMPANY_YEAR, "opens", age=pl.int_ranges(0, HOLD))
        .explode("age")
        .with_columns(month=months_later(pl.col("opens"), pl.col("age")))
        .join(stocks.drop_nulls("ret"), on=STOCK_MONTH)
    )
    positions = pl.concat(
        forecasts.filter(side).select(
            *COMPANY_YEAR, "opens", "target", "model", rule=pl.lit(rule), portfolio=pl.lit(leg)
        )
        for rule, sides in RULES.items()
        for leg, side in zip(("long", "short"), sides, strict=True)
    )
    # A new forecast closes the position that last year's opened.
    current = held.filter(pl.col("fiscal_year") == pl.col("fiscal_year").max().over(STOCK_MONTH))
    monthly = monthly_returns(positions.join(current, on=[*COMPANY_YEAR, "opens"]), STRATEGY, "long", "short")
    by = [*STRATEGY, "weighting"]
    scores = performance(monthly.filter(portfolio=HEDGE), by, series)
    if scores.is_empty():
        return scores, monthly

    finished = held.filter(months_later(pl.col("opens"), HOLD - 1) <= pl.lit(prices["month"].max(), pl.Date))
    abnormal, benchmark = _size_adjusted(finished, stocks, series)
    outcomes = positions.join(bought.join(abnormal, on=[*COMPANY_YEAR, "opens"]), on=[*COMPANY_YEAR, "opens"])
    unmatched = (
        forecasts.join(bought.with_columns(priced=True), on=[*COMPANY_YEAR, "opens"], how="left")
        .group_by("target", "model")
        .agg(unmatched=pl.col("priced").is_null().mean())
    )
    scores = scores.join(_yearly_hedge(outcomes), on=by, how="left").join(unmatched, on=["target", "model"])
    return rounded(scores.with_columns(benchmark=pl.lit(benchmark))), monthly


def opening_month() -> pl.Expr:
    """The first month held: after both the forecast and the third month from the year's end."""
    third_month = months_later(pl.col("period_end") - WEEK, 3)
    return months_later(pl.max_horizontal(third_month, first_close(pl.col("known_at"))), 1)


def _size_adjusted(
    held: pl.DataFrame, stocks: pl.DataFrame, series: pl.DataFrame
) -> tuple[pl.DataFrame, str]:
    """Each position's buy-and-hold return less that of its size decile, over the months that it has."""

    def french(prefix: str) -> pl.DataFrame:
        groups = {f"{prefix}{n}": n for n in SIZE_DECILES}
        rows = series.filter(pl.col("series").is_in(list(groups)))
        return rows.select(
            "month", "value", group=pl.col("series").replace_strict(groups, return_dtype=pl.Int32)
        )

    if (sizes := french("mean_size_")).height and stocks["size"].count():
        # French gives each decile's average size but not its bounds, so a stock joins the nearest.
        distance = (size / pl.col("value")).log().abs()
        nearest = stocks.drop_nulls("size").join(sizes, on="month").sort(distance, "group")
        groups, returns, name = (
            nearest.unique(STOCK_MONTH, keep="first"),
            french("size_"),
            "NYSE size deciles",
        )
    else:
        has_sizes = bool(stocks["size"].count())
        group, share = (decile(size).over("month"), size) if has_sizes else (pl.lit(0), ret * 0 + 1)
        groups = stocks.with_columns(group=group, weight=share).drop_nulls("group")
        mean = (weight * ret).sum() / weight.sum()
        returns = groups.drop_nulls("ret").group_by("month", "group").agg(value=mean)
        name = "the panel's size deciles" if has_sizes else "the panel's mean"
    matched = held.join(groups.select("cik", "group", opens="month"), on=["cik", "opens"]).join(
        returns, on=["month", "group"], how="left"
    )
    peer = pl.col("value")
    abnormal = pl.when(peer.count() == pl.len()).then(ret.log1p().sum().exp() - peer.log1p().sum().exp())
    return matched.group_by(*COMPANY_YEAR, "opens").agg(abnormal=abnormal).drop_nulls(), name


def _yearly_hedge(outcomes: pl.DataFrame) -> pl.DataFrame:
    """The mean over fiscal years of long less short, and how often random sides would earn as much."""
    abnormal, is_long = pl.col("abnormal"), pl.col("portfolio") == "long"
    year = [*STRATEGY, "weighting", "fiscal_year"]
    weighted = pl.concat(
        outcomes.with_columns(weighting=pl.lit(name), weight=share) for name, share in WEIGHTINGS.items()
    ).drop_nulls("weight")
    signed = weight / weight.sum().over(*year, "portfolio") * pl.when(is_long).then(1).otherwise(-1)
    yearly = (
        weighted.with_columns(weight=signed)
        .group_by(year)
        .agg(
            longs=is_long.sum(),
            shorts=(~is_long).sum(),
            hedge=(weight * abnormal).sum(),
            variance=(weight**2).sum() * abnormal.var(),  # of the hedge, over all shuffles of the returns
        )
        .filter(pl.col("longs") > 0, pl.col("shorts") > 0)
    )
    z = pl.sum("hedge") / pl.sum("variance").sqrt()
    return (
        yearly.group_by(year[:-1])
        .agg(pl.sum("longs", "shorts"), years=pl.len(), size_adjusted_return=pl.mean("hedge"), p_value=z)
        .with_columns(pl.col("p_value").map_elements(lambda z: erfc(z / 2**0.5) / 2, pl.Float64))
    )
