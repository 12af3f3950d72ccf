"""Sort stocks into portfolios, follow them month by month, and measure the result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl
import polars.selectors as cs

from corecast.learning.newey_west import intercept
from corecast.market.factors import RISK_FACTORS, wide
from corecast.market.months import month, months_later, ordinal
from corecast.market.settings import MarketSettings
from corecast.market.ticks import in_hindsight

WEIGHTINGS = {"equal": pl.lit(1.0), "value": pl.col("size")}
HEDGE = "long_short"
LIQUID = 1e9  # dollars a month. A stock that trades this much costs the `trading_cost`.
DEAREST = 50  # times that cost
ret, weight = pl.col("ret"), pl.col("weight")
net = ret - pl.col("cost")


def decile(signal: pl.Expr) -> pl.Expr:
    """From 1, the lowest, to 10. Stocks that tie stay together, so a constant signal fills one decile."""
    return ((signal.rank() - 0.5) * 10 / signal.count()).floor().cast(pl.Int32) + 1


class Terms(NamedTuple):
    """What trading costs, and which stocks are investable. The names are those of the settings."""

    trading_cost: float = 10  # basis points
    min_price: float = 5
    min_dollar_volume: float = 100e6

    @classmethod
    def of(cls, settings: MarketSettings) -> "Terms":
        return cls(*(getattr(settings, name) for name in cls._fields))


def openings(prices: pl.DataFrame, terms: Terms, stock: str = "cik") -> pl.DataFrame:
    """Each stock that had a price as a month began, with what was known then, and its `ret` if it has one.

    That is its `size`, its `dollar_volume` and the year's `usual_volume`, the `cost` of trading a dollar,
    and whether it `is_investable`.
    """
    lacking = {name: pl.lit(None, pl.Float64) for name in ("close", "dollar_volume") if name not in prices}
    prices, volume = in_hindsight(prices.with_columns(**lacking), stock), pl.col("dollar_volume")
    # Costs grow with the cube root of illiquidity, as in Kyle and Obizhaeva (2016).
    dearer = (LIQUID / volume).cbrt().clip(1, DEAREST)
    # A vendor's copy of a stock that later left may lack its close, so an unknown price excludes nothing.
    is_cheap = (pl.col("close") < terms.min_price).fill_null(False)
    is_thin = (volume.fill_null(0) < terms.min_dollar_volume) & (volume.count().over("month") > 0)
    opening = prices.filter(is_tick=False).select(
        stock,
        volume,
        usual_volume=volume.rolling_median(12, min_samples=1).over(stock),
        month=months_later(month, 1),
        size="market_value",
        cost=terms.trading_cost / 1e4 * pl.coalesce(dearer, dearer.median().over("month"), 1),
        is_investable=~is_cheap & ~is_thin,
    )
    return opening.join(prices.select(stock, "month", "ret"), on=[stock, "month"], how="left")


def monthly_returns(
    members: pl.DataFrame, by: Sequence[str], long: str, short: str, stock: str = "cik"
) -> pl.DataFrame:
    """Each portfolio's monthly `ret`, `turnover` and `cost` by `weighting`, and `long` less `short`.

    `members` has a row for each strategy (`by`), `month` and stock, with its `portfolio` and its opening.
    Turnover is what is bought to get from last month's drifted weights to this month's. As much is sold, so
    each purchase is charged for both ways.
    """
    book, sized = [*by, "portfolio"], []
    members = members.drop_nulls("ret").sort(*by, stock, "month").with_columns(nth=ordinal(month))
    for name, size in WEIGHTINGS.items():
        held = members.with_columns(weight=size).filter(weight > 0)
        held = held.with_columns(weight / weight.sum().over(*book, "month"))
        grown = weight * (1 + ret)
        drifted = (grown / grown.sum().over(*book, "month")).fill_nan(0).shift()
        same = (pl.col(each) == pl.col(each).shift() for each in (*book, stock))
        kept = pl.when(*same, pl.col("nth").diff() == 1).then(drifted).otherwise(0)
        sized.append(
            held.with_columns(bought=(weight - kept).clip(0))
            .group_by(*book, "month")
            .agg(
                stocks=pl.len(),
                ret=(weight * ret).sum(),
                turnover=pl.sum("bought"),
                cost=2 * (pl.col("bought") * pl.col("cost")).sum(),
            )
            .with_columns(weighting=pl.lit(name))
        )
    legs = pl.concat(sized)
    hedge = (
        legs.filter(pl.col("portfolio").is_in([long, short]))
        .group_by(*by, "weighting", "month")
        .agg(
            pl.sum("stocks", "turnover", "cost"),
            ret=pl.when(portfolio=long).then(ret).otherwise(-ret).sum(),
            legs=pl.len(),
        )
        .filter(legs=2)
        .with_columns(portfolio=pl.lit(HEDGE))
    )
    return rounded(pl.concat([legs, hedge.select(legs.columns)])).sort(*book, "weighting", "month")


def wealth(returns: pl.Expr) -> pl.Expr:
    """What a dollar has grown to, of months in order. Nothing comes back from a total loss."""
    return (1 + returns).clip(0).cum_prod()


def performance(monthly: pl.DataFrame, by: Sequence[str], series: pl.DataFrame) -> pl.DataFrame:
    """A row for each `by` of `monthly_returns`'s result."""
    measures = monthly.group_by(by, maintain_order=True).agg(
        months=pl.len(),
        stocks=pl.mean("stocks"),
        mean_return=ret.mean(),
        sharpe=sharpe(ret),
        drawdown=(1 - wealth(ret) / wealth(ret).cum_max().clip(1)).max(),
        turnover=pl.mean("turnover"),
        cost=pl.mean("cost"),
        net_return=net.mean(),
        net_sharpe=sharpe(net),
        net_growth=wealth(net).last() ** (12 / pl.len()) - 1,
    )
    factors = wide(series, RISK_FACTORS)
    tests = [_alphas(rows, factors) for rows in monthly.partition_by(by, maintain_order=True)]
    return rounded(measures.hstack(pl.DataFrame(tests, infer_schema_length=None)))


def rounded(rows: pl.DataFrame) -> pl.DataFrame:
    """Hides the order in which threads added rows up, so that a rerun changes no digit."""
    return rows.with_columns(cs.float().fill_nan(None).round(9))


def sharpe(returns: pl.Expr) -> pl.Expr:
    return pl.when(returns.std() > 0).then(12**0.5 * returns.mean() / returns.std())


def _alphas(monthly: pl.DataFrame, factors: pl.DataFrame) -> dict[str, Any]:
    def alpha(names: list[str]) -> tuple[float | None, float | None]:
        if not names:
            return None, None
        rows = monthly.join(factors, on="month", maintain_order="left").drop_nulls(names)
        return intercept(rows["ret"].to_numpy(), rows.select(names).to_numpy())

    names = factors.columns[1:]
    found = dict(zip(("capm_alpha", "capm_alpha_t"), alpha([n for n in names if n == "mkt_rf"]), strict=True))
    found |= zip(("alpha", "alpha_t"), alpha(names), strict=True)
    return found | {
        "mean_return_t": intercept(monthly["ret"].to_numpy()).t,
        "factors": " ".join(names) or None,
    }
