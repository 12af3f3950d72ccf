"""How the return forecasts fared, on the panel's stocks."""

from itertools import permutations
from statistics import NormalDist

import polars as pl

from corecast.base.keys import STOCK_MONTH
from corecast.learning.newey_west import intercept
from corecast.returns import tables
from corecast.returns.outcomes import with_risk_free
from corecast.returns.portfolios import HEDGE, decile, investable, monthly_returns, performance, rounded
from corecast.returns.suite import CONSTANT
from corecast.store.schema import Table

OUTPUTS = (
    tables.EVAL_RETURNS,
    tables.EVAL_RETURN_TESTS,
    tables.EVAL_RETURN_PORTFOLIOS,
    tables.DECILE_RETURNS,
    tables.EVAL_RETURN_IMPORTANCE,
)
SIGNIFICANCE = 0.05
forecast, outcome = pl.col("expected_return"), pl.col("outcome")


def evaluate(
    predictions: pl.DataFrame,
    outcomes: pl.DataFrame,
    prices: pl.DataFrame,
    series: pl.DataFrame,
    falls: pl.DataFrame,
    cost: float,
) -> dict[Table, pl.DataFrame]:
    """The rows of each of `OUTPUTS`."""
    stocks = investable(prices)
    scored = predictions.join(outcomes, on=[*STOCK_MONTH, "horizon"])
    monthly = monthly_errors(scored, stocks)
    deciles = decile_returns(predictions.filter(horizon=1), stocks, series)
    portfolios = performance(deciles, ["model", "weighting", "portfolio"], series, cost)
    found = (accuracy(monthly), diebold_mariano(monthly), portfolios, deciles, importance_shares(falls))
    return {table: table.conform(rounded(rows)) for table, rows in zip(OUTPUTS, found, strict=True)}


def monthly_errors(scored: pl.DataFrame, stocks: pl.DataFrame) -> pl.DataFrame:
    """Sums of squared errors by model and month, for all stocks and for the largest and smallest 30%."""
    sizes = stocks.join(scored, on=STOCK_MONTH, how="semi").select(
        *STOCK_MONTH, decile(pl.col("size")).over("month")
    )
    scored = scored.join(sizes, on=STOCK_MONTH, how="left")
    groups = {"all": pl.lit(True), "large": pl.col("size") > 7, "small": pl.col("size") <= 3}
    return pl.concat(
        scored.filter(chosen)
        .group_by("horizon", "model", "fiscal_year", "month")
        .agg(
            n=pl.len(),
            error=((outcome - forecast) ** 2).sum(),
            zero_error=(outcome**2).sum(),
            mean_error=((outcome - pl.col("past_mean").fill_null(0)) ** 2).sum(),
            rank_ic=pl.corr(forecast, outcome, method="spearman").fill_nan(None),
        )
        .with_columns(stocks=pl.lit(name))
        for name, chosen in groups.items()
    ).sort("month")


def accuracy(monthly: pl.DataFrame) -> pl.DataFrame:
    """Each model's out-of-sample R² and rank correlation, by fiscal year and over all years."""
    both = pl.concat([monthly, monthly.with_columns(fiscal_year=pl.lit(None, pl.Int32))])
    found = both.group_by("horizon", "model", "stocks", "fiscal_year").agg(
        pl.sum("n"),
        pl.mean("rank_ic"),
        r2=1 - pl.sum("error") / pl.sum("zero_error"),
        r2_vs_mean=1 - pl.sum("error") / pl.sum("mean_error"),
        series=pl.col("rank_ic").drop_nulls(),
    )
    tests = [
        intercept(ics.to_numpy(), overlap=h - 1).t
        for ics, h in zip(found["series"], found["horizon"], strict=True)
    ]
    return found.drop("series").with_columns(rank_ic_t=pl.Series(tests, dtype=pl.Float64))


def diebold_mariano(monthly: pl.DataFrame) -> pl.DataFrame:
    """Test each model against each rival, on the monthly cross-sectional means of their squared errors."""
    tests = []
    for (horizon,), rows in monthly.filter(stocks="all").group_by("horizon"):
        means = rows.with_columns(pl.col("error") / pl.col("n")).pivot("model", index="month", values="error")
        models = means.columns[1:]
        bar = NormalDist().inv_cdf(1 - SIGNIFICANCE / max(1, len(models) - 1))
        for model, rival in permutations(models, 2):
            gains = (means[rival] - means[model]).drop_nulls().to_numpy()
            t = intercept(gains, overlap=horizon - 1).t
            tests.append((horizon, model, rival, len(gains), t, None if t is None else t > bar))
    return pl.DataFrame(tests, tables.EVAL_RETURN_TESTS.schema, orient="row")


def decile_returns(predictions: pl.DataFrame, stocks: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """The monthly excess returns of each model's decile portfolios.

    Stocks are sorted before it is known which of them will have a return.
    """
    members = (
        predictions.filter(pl.col("model") != CONSTANT)
        .select("model", *STOCK_MONTH, portfolio=decile(forecast).over("model", "month").cast(pl.String))
        .join(stocks, on=STOCK_MONTH)
    )
    monthly = monthly_returns(members, ["model"], long="10", short="1")
    funding = pl.when(pl.col("portfolio") != HEDGE).then("rf").otherwise(0)
    return with_risk_free(monthly, series).with_columns(pl.col("ret") - funding).drop("rf")


def importance_shares(falls: pl.DataFrame) -> pl.DataFrame:
    """Each characteristic's importance over all refits, scaled to add up to one for each model."""
    total = pl.col("r2_fall").clip(0)
    return (
        falls.group_by("model", "characteristic")
        .agg(pl.sum("r2_fall"))
        .with_columns(importance=total / total.sum().over("model"))
    )
