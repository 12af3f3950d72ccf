"""Sort stocks into portfolios, follow them month by month, and measure the result."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import polars.selectors as cs

from corecast.base.keys import STOCK_MONTH
from corecast.learning.newey_west import intercept
from corecast.market.factors import RISK_FACTORS, wide
from corecast.market.months import month, months_later
from corecast.market.ticks import in_hindsight

WEIGHTINGS = {"equal": pl.lit(1.0), "value": pl.col("size")}
HEDGE = "long_short"
ret, weight = pl.col("ret"), pl.col("weight")


def decile(signal: pl.Expr) -> pl.Expr:
    """From 1, the lowest, to 10. Stocks that tie stay together, so a constant signal fills one decile."""
    return ((signal.rank() - 0.5) * 10 / signal.count()).floor().cast(pl.Int32) + 1


def investable(prices: pl.DataFrame) -> pl.DataFrame:
    """Each stock that had a price as a month began: its `size` then, and its `ret`, if that is known."""
    prices = in_hindsight(prices)
    opening = prices.filter(is_tick=False).select("cik", month=months_later(month, 1), size="market_value")
    return opening.join(prices.select(*STOCK_MONTH, "ret"), on=STOCK_MONTH, how="left")


def monthly_returns(members: pl.DataFrame, by: Sequence[str], long: str, short: str) -> pl.DataFrame:
    """Each portfolio's monthly `ret` and `turnover` under each `weighting`, and those of `long` less `short`.

    `members` has a row for each strategy (`by`), `month` and `cik`, with its `portfolio`, `size` and `ret`.
    Turnover is half of what is traded to get from last month's drifted weights to this month's.
    """
    book, sized = [*by, "portfolio"], []
    for name, size in WEIGHTINGS.items():
        held = members.with_columns(weight=size).drop_nulls(["ret", "weight"])
        held = held.select(*book, *STOCK_MONTH, ret, weight / weight.sum().over(*book, "month"))
        grown = weight * (1 + ret)
        drifted = held.select(
            *book, "cik", months_later(month, 1), drifted=grown / grown.sum().over(*book, "month")
        )
        # Weights add up to one, so all that is not kept is sold, and as much is bought.
        kept = pl.min_horizontal(weight, pl.col("drifted").fill_nan(0).fill_null(0)).sum()
        sized.append(
            held.join(drifted, on=[*book, *STOCK_MONTH], how="left")
            .group_by(*book, "month")
            .agg(stocks=pl.len(), ret=(weight * ret).sum(), turnover=1 - kept)
            .with_columns(weighting=pl.lit(name))
        )
    legs = pl.concat(sized)
    hedge = (
        legs.filter(pl.col("portfolio").is_in([long, short]))
        .group_by(*by, "weighting", "month")
        .agg(
            pl.sum("stocks", "turnover"),
            ret=pl.when(portfolio=long).then(ret).otherwise(-ret).sum(),
            legs=pl.len(),
        )
        .filter(legs=2)
        .with_columns(portfolio=pl.lit(HEDGE))
    )
    return rounded(pl.concat([legs, hedge.select(legs.columns)])).sort(*book, "weighting", "month")


def performance(monthly: pl.DataFrame, by: Sequence[str], series: pl.DataFrame, cost: float) -> pl.DataFrame:
    """A row for each `by` of `monthly_returns`'s result. `cost` is in basis points of each dollar traded."""
    net = ret - 2 * pl.col("turnover") * cost / 1e4
    wealth = (1 + ret).clip(0).cum_prod()
    measures = monthly.group_by(by, maintain_order=True).agg(
        months=pl.len(),
        stocks=pl.mean("stocks"),
        mean_return=ret.mean(),
        sharpe=_sharpe(ret),
        drawdown=(1 - wealth / wealth.cum_max().clip(1)).max(),
        turnover=pl.mean("turnover"),
        net_return=net.mean(),
        net_sharpe=_sharpe(net),
    )
    factors = wide(series, RISK_FACTORS)
    tests = [_alphas(rows, factors) for rows in monthly.partition_by(by, maintain_order=True)]
    return rounded(measures.hstack(pl.DataFrame(tests, infer_schema_length=None)))


def rounded(rows: pl.DataFrame) -> pl.DataFrame:
    """Hides the order in which threads added rows up, so that a rerun changes no digit."""
    return rows.with_columns(cs.float().fill_nan(None).round(9))


def _sharpe(returns: pl.Expr) -> pl.Expr:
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
