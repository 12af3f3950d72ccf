"""The company-years, each with the list of forecasts that its pool is made from."""

from datetime import date

import polars as pl

from corecast.forecasting import analysts, inputs
from corecast.forecasting.outcomes import LEVELS
from corecast.periods import days
from corecast.pooling import estimates
from corecast.problems import gather, problems_of
from corecast.xbrl.fundamentals import YEAR

RETURN = "return_12m"
FEATURES = ["earnings_volatility", "operating_volatility", "swing_to_assets", "goodwill_to_assets"]
CORE = "core_earnings"  # the model that forecasts with the `xbrl` measure
READ = "read"  # the kind of an LLM's measure
CHECKED = "grounded"  # the LLM method whose amounts are found in the filing, and taxed
OFFER = {
    "target": pl.String,
    "kind": pl.String,
    "forecaster": pl.String,
    "forecast": pl.Float64,
    "age": pl.Int64,
}
STALE_RETURN = 183  # days
MOST = 10  # times the larger of a company's assets and its net income


def candidates(
    years: pl.DataFrame,
    forecasts: pl.DataFrame,
    core: pl.DataFrame,
    features: pl.DataFrame,
    said: pl.DataFrame,
    prices: pl.DataFrame,
    expected: pl.DataFrame,
    returns: pl.DataFrame,
    today: date,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`company_years` with `offers`, which were known when the 10-K was filed, and any problems.

    Where analysts spoke in the month that follows, `updated_offers` are those known when it closed.
    """
    forecasts, absurd = _credible(forecasts, years)
    own = forecasts.filter(model="corecast").select(
        *YEAR, stated_range=pl.col("net_income_q90") - pl.col("net_income_q10")
    )
    ranges = forecasts.group_by(YEAR).agg(lowest=pl.min("eps"), highest=pl.max("eps"))
    rows = (
        years.join(ranges, on=YEAR)
        .join(own, on=YEAR, how="left")
        .join(core.filter(method="xbrl").select(*YEAR, "core_eps", CORE), on=YEAR, how="left")
        .join(inputs.pivot(features, FEATURES), on=YEAR, how="left")
        .with_columns(filed="known_at")
    )
    measures = core.filter(pl.col("method").str.starts_with(CHECKED)).join(
        rows.select(*YEAR, "filed"), on=YEAR
    )
    levels = pl.concat(
        [
            forecasts.select(*YEAR, *LEVELS, kind="model", forecaster="model"),
            measures.filter(pl.col("known_at") <= pl.col("filed")).select(
                *YEAR, net_income=CORE, eps="core_eps", kind=pl.lit(READ), forecaster=pl.lit(CORE)
            ),
        ]
    ).unpivot(LEVELS, index=[*YEAR, "kind", "forecaster"], variable_name="target", value_name="forecast")
    levels = levels.with_columns(age=0)
    targets, unpriced = estimates.targets(said, prices)

    def from_analysts(rows: pl.DataFrame) -> tuple[list[pl.DataFrame], pl.DataFrame]:
        eps, problems = estimates.eps(rows, said)
        aims = estimates.latest(rows.select(*YEAR, "made").join(targets, on="cik"), YEAR, "forecast")
        found = {"eps": eps, RETURN: aims}
        return [
            each.with_columns(target=pl.lit(t), kind=pl.lit("analyst")) for t, each in found.items()
        ], problems

    at_filing, left_out = from_analysts(rows.with_columns(made="filed"))
    (later_eps, _), left_later = from_analysts(
        rows.with_columns(made=analysts.closes).filter(pl.col("made") <= today)
    )
    later_eps = later_eps.filter((pl.col("date") > pl.col("filed")).any().over(YEAR))
    updated = [levels.filter(target="eps").join(later_eps, on=YEAR, how="semi"), later_eps]
    returns = returns.rename({"outcome": f"next_{RETURN}", "outcome_known_at": f"next_{RETURN}_known_at"})
    rows = (
        estimates.with_returns(rows, returns, pl.col("filed"))
        .join(_listed([levels, *at_filing, _expected(rows, expected)], "offers"), on=YEAR)
        .join(_listed(updated, "updated_offers"), on=YEAR, how="left")
    )
    return rows, gather(absurd, unpriced, left_out, left_later)


def _credible(forecasts: pl.DataFrame, years: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A regression's intercept can dwarf a shell company, and several such would outvote the other models."""
    sizes = years.select(*YEAR, size=pl.max_horizontal("total_assets", pl.col("net_income").abs()))
    rows = forecasts.join(sizes, on=YEAR)
    is_absurd = (pl.col("net_income").abs() > MOST * pl.col("size")).fill_null(False)
    reason = pl.format(f"not pooled: the forecast of {{}} is over {MOST} times the company's size", "model")
    return rows.filter(~is_absurd), problems_of(
        rows.filter(is_absurd).select(*YEAR, reason=reason), pl.col("reason")
    )


def _expected(rows: pl.DataFrame, expected: pl.DataFrame) -> pl.DataFrame:
    """The return models' last word before the filing, from models no newer than the fiscal year's."""
    months = expected.select("cik", "known_at", fitted="fiscal_year").unique()
    last = (
        rows.select(*YEAR, "filed")
        .join(months, on="cik")
        .filter(
            pl.col("fitted") <= pl.col("fiscal_year"), days("known_at", "filed").is_between(0, STALE_RETURN)
        )
        .group_by(YEAR)
        .agg(pl.max("known_at"), age=days("known_at", "filed").min())
    )
    return last.join(expected.drop("fiscal_year"), on=["cik", "known_at"]).with_columns(
        target=pl.lit(RETURN), kind="model", forecaster="model", forecast="expected_return"
    )


def _listed(offers: list[pl.DataFrame], name: str) -> pl.DataFrame:
    typed = (each.select(*YEAR, *(pl.col(n).cast(kind) for n, kind in OFFER.items())) for each in offers)
    known = pl.concat(typed, how="vertical_relaxed").filter(pl.col("forecast").is_finite())
    return known.sort(*YEAR, *OFFER).group_by(YEAR).agg(pl.struct(*OFFER).alias(name))
