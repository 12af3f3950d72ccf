"""The company-years, each with its pool's members: the forecasts that it is made from."""

from datetime import date

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import days
from corecast.core_earnings.methods import UNCHECKED, USER, XBRL, is_best
from corecast.forecasting.inputs.columns import pivot
from corecast.forecasting.targets import LEVELS
from corecast.market import estimates
from corecast.store.codes import Code
from corecast.store.problems import gather, problems_of

RETURN = "return_12m"
FEATURES = ["earnings_volatility", "operating_volatility", "swing_to_assets", "goodwill_to_assets"]
CORE_MODEL = "core_earnings"  # the model that forecasts with the `xbrl` measure
BY_DOCUMENT = "read"  # the kind of a better measure, which takes its place
MEMBER = {
    "target": pl.String,
    "kind": pl.String,
    "forecaster": pl.String,
    "forecast": pl.Float64,
    "age": pl.Int64,
}
STALE_RETURN = 183  # days
MOST = 10  # times the larger of a company's assets and its net income


def with_members(
    years: pl.DataFrame,
    forecasts: pl.DataFrame,
    core: pl.DataFrame,
    features: pl.DataFrame,
    analysts: pl.DataFrame,
    prices: pl.DataFrame,
    expected: pl.DataFrame,
    returns: pl.DataFrame,
    today: date,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`company_years` with `members`, which were known when the 10-K was filed, and any problems.

    Where analysts made forecasts in the month that follows, `updated_members` are those known when it closed.
    """
    years = estimates.with_own_eps(years, core, forecasts)
    forecasts, absurd = _credible(forecasts, years)
    own = forecasts.filter(model="corecast").select(
        *COMPANY_YEAR, stated_range=pl.col("net_income_q90") - pl.col("net_income_q10")
    )
    rows = (
        years.join(forecasts, on=COMPANY_YEAR, how="semi")
        .join(own, on=COMPANY_YEAR, how="left")
        .join(
            core.filter(method=XBRL).select(*COMPANY_YEAR, CORE_MODEL),
            on=COMPANY_YEAR,
            how="left",
        )
        .join(pivot(features, FEATURES), on=COMPANY_YEAR, how="left")
        .with_columns(filed="known_at")
    )
    # Overrides are made with hindsight, and so reach no forecast.
    measures = (
        core.join(rows.select(*COMPANY_YEAR, "filed"), on=COMPANY_YEAR)
        .filter(pl.col("method") != USER, pl.col("known_at") <= pl.col("filed"))
        .filter(is_best(*COMPANY_YEAR) & ~pl.col("method").is_in([XBRL, *UNCHECKED]))
    )
    levels = pl.concat(
        [
            forecasts.select(*COMPANY_YEAR, *LEVELS, kind="model", forecaster="model"),
            measures.select(
                *COMPANY_YEAR,
                net_income=CORE_MODEL,
                eps="core_eps",
                kind=pl.lit(BY_DOCUMENT),
                forecaster=pl.lit(CORE_MODEL),
            ),
        ]
    ).unpivot(
        LEVELS, index=[*COMPANY_YEAR, "kind", "forecaster"], variable_name="target", value_name="forecast"
    )
    levels = levels.with_columns(age=0)
    targets, unpriced = estimates.targets(analysts, prices)

    def from_analysts(rows: pl.DataFrame) -> tuple[list[pl.DataFrame], pl.DataFrame]:
        eps, problems = estimates.eps_forecasts(rows, analysts)
        aims = estimates.latest(
            rows.select(*COMPANY_YEAR, "made").join(targets, on="cik"), COMPANY_YEAR, "forecast"
        )
        found = {"eps": eps, RETURN: aims}
        return [
            each.with_columns(target=pl.lit(t), kind=pl.lit("analyst")) for t, each in found.items()
        ], problems

    at_filing, left_out = from_analysts(rows.with_columns(made="filed"))
    (later_eps, _), left_later = from_analysts(
        rows.with_columns(made=estimates.window_closes).filter(pl.col("made") <= today)
    )
    later_eps = later_eps.filter((pl.col("date") > pl.col("filed")).any().over(COMPANY_YEAR))
    updated = [levels.filter(target="eps").join(later_eps, on=COMPANY_YEAR, how="semi"), later_eps]
    returns = returns.rename({"outcome": f"next_{RETURN}", "outcome_known_at": f"next_{RETURN}_known_at"})
    rows = (
        estimates.with_returns(rows, returns, pl.col("filed"))
        .join(_listed([levels, *at_filing, _expected(rows, expected)], "members"), on=COMPANY_YEAR)
        .join(_listed(updated, "updated_members"), on=COMPANY_YEAR, how="left")
    )
    return rows, gather(absurd, unpriced, left_out, left_later)


def _credible(forecasts: pl.DataFrame, years: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The forecasts that do not dwarf their company, and problems for the rest.

    A regression's intercept can dwarf a shell company, and several such would outvote the other models.
    """
    sizes = years.select(*COMPANY_YEAR, size=pl.max_horizontal("total_assets", pl.col("net_income").abs()))
    rows = forecasts.join(sizes, on=COMPANY_YEAR)
    is_absurd = (pl.col("net_income").abs() > MOST * pl.col("size")).fill_null(False)
    reason = pl.format(f"not pooled: the forecast of {{}} is over {MOST} times the company's size", "model")
    return rows.filter(~is_absurd), problems_of(
        rows.filter(is_absurd).select(*COMPANY_YEAR, reason=reason),
        Code.IMPLAUSIBLE_FORECAST,
        pl.col("reason"),
    )


def _expected(rows: pl.DataFrame, expected: pl.DataFrame) -> pl.DataFrame:
    """The return models' last forecasts before the filing, from models no newer than the fiscal year's."""
    months = expected.select("cik", "known_at", fitted="fiscal_year").unique()
    last = (
        rows.select(*COMPANY_YEAR, "filed")
        .join(months, on="cik")
        .filter(
            pl.col("fitted") <= pl.col("fiscal_year"), days("known_at", "filed").is_between(0, STALE_RETURN)
        )
        .group_by(COMPANY_YEAR)
        .agg(pl.max("known_at"), age=days("known_at", "filed").min())
    )
    return last.join(expected.drop("fiscal_year"), on=["cik", "known_at"]).with_columns(
        target=pl.lit(RETURN), kind="model", forecaster="model", forecast="expected_return"
    )


def _listed(members: list[pl.DataFrame], name: str) -> pl.DataFrame:
    typed = (
        each.select(*COMPANY_YEAR, *(pl.col(n).cast(kind) for n, kind in MEMBER.items())) for each in members
    )
    known = pl.concat(typed, how="vertical_relaxed").filter(pl.col("forecast").is_finite())
    return known.sort(*COMPANY_YEAR, *MEMBER).group_by(COMPANY_YEAR).agg(pl.struct(*MEMBER).alias(name))
