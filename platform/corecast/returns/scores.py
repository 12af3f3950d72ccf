"""How the return forecasts fared."""

from collections.abc import Iterable
from itertools import permutations
from statistics import NormalDist

import polars as pl

from corecast.learning.newey_west import intercept
from corecast.returns import tables
from corecast.returns.deciles import (
    SAMPLES,
    decile_returns,
    decile_scores,
    rank_ic,
    side_by_side,
    with_sizes,
)
from corecast.returns.outcomes import outcomes
from corecast.returns.portfolios import Terms, decile, openings, rounded
from corecast.returns.suite import CONSTANT
from corecast.returns.survival import survival, with_exits
from corecast.store.schema import Table

OUTPUTS = (
    tables.EVAL_RETURNS,
    tables.EVAL_RETURN_TESTS,
    tables.EVAL_RETURN_PORTFOLIOS,
    tables.DECILE_RETURNS,
    tables.EVAL_RETURN_IMPORTANCE,
)
SIGNIFICANCE = 0.05
forecast, outcome = pl.col("signal"), pl.col("outcome")


def evaluate(
    predictions: Iterable[pl.DataFrame],
    prices: pl.DataFrame,
    series: pl.DataFrame,
    falls: pl.DataFrame,
    terms: Terms,
    stock: str = "cik",
) -> dict[Table, pl.DataFrame]:
    """The rows of each of `OUTPUTS`. The predictions may come some models at a time, to save memory."""
    key, known = [stock, "month"], outcomes(prices, series, stock).drop("outcome_known_at")
    stocks, errors, deciles = with_exits(openings(prices, terms, stock), stock), [], []
    for rows in predictions:
        rows = rows.select(*key, "fiscal_year", "horizon", "model", signal="expected_return")
        held = with_sizes(stocks.join(rows, on=key, how="semi"))
        rows = rows.join(held.with_columns(tenth=decile(pl.col("size")).over("month")), on=key)
        errors.append(monthly_errors(rows.join(known, on=[*key, "horizon"])))
        deciles.append(decile_returns(rows.filter(pl.col("model") != CONSTANT, horizon=1), series, stock))
    monthly, returns, measure = (
        pl.concat(errors).sort("month"),
        pl.concat(deciles),
        held["size_measure"].first(),
    )
    scores, portfolios = accuracy(monthly), side_by_side(decile_scores(returns, series), list(tables.DECILE))
    overall = scores.filter(pl.col("fiscal_year").is_null(), horizon=1, stocks="all")
    found = (
        scores,
        diebold_mariano(monthly),
        portfolios.join(overall.select("model", "exit_rate", "caveat"), on="model"),
        side_by_side(returns, [*tables.DECILE, "month"]),
        importance_shares(falls),
    )
    return {
        table: table.conform(rounded(rows.with_columns(size_measure=pl.lit(measure, pl.String))))
        for table, rows in zip(OUTPUTS, found, strict=True)
    }


def monthly_errors(scored: pl.DataFrame) -> pl.DataFrame:
    """Sums of squared errors by model and month, for each sample and for the largest and smallest 30%."""
    groups = SAMPLES | {"large": pl.col("tenth") > 7, "small": pl.col("tenth") <= 3}
    return pl.concat(
        scored.lazy()
        .filter(chosen)
        .group_by("horizon", "model", "fiscal_year", "month")
        .agg(
            n=pl.len(),
            exits=pl.sum("leaves"),
            error=((outcome - forecast) ** 2).sum(),
            zero_error=(outcome**2).sum(),
            mean_error=((outcome - pl.col("past_mean").fill_null(0)) ** 2).sum(),
            rank_ic=rank_ic(outcome),
        )
        .with_columns(stocks=pl.lit(name))
        .collect()
        for name, chosen in groups.items()
    )


def accuracy(monthly: pl.DataFrame) -> pl.DataFrame:
    """Each model's out-of-sample R² and rank correlation, by fiscal year and over all years."""
    both = pl.concat([monthly, monthly.with_columns(fiscal_year=pl.lit(None, pl.Int32))])
    by = ["horizon", "model", "stocks", "fiscal_year"]
    found = both.group_by(by).agg(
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
    found = found.drop("series").with_columns(rank_ic_t=pl.Series(tests, dtype=pl.Float64))
    return found.join(survival(both, by), on=by, nulls_equal=True)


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


def importance_shares(falls: pl.DataFrame) -> pl.DataFrame:
    """Each characteristic's importance over all refits, scaled to add up to one for each model."""
    total = pl.col("r2_fall").clip(0)
    return (
        falls.group_by("model", "characteristic")
        .agg(pl.sum("r2_fall"))
        .with_columns(importance=total / total.sum().over("model"))
    )
