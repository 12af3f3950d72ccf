"""The modelling sample, and the one walk-forward split of it."""

from datetime import timedelta
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from corecast.forecasting.outcomes import with_outcomes
from corecast.forms import is_original_10k
from corecast.periods import training_cutoff
from corecast.problems import problems_of
from corecast.xbrl.features import RATIOS
from corecast.xbrl.fundamentals import YEAR

MIN_COMPANIES, MIN_OUTCOMES = 30, 150
FEATURE = "x_"  # marks the sample's columns that models may read
OUTCOMES = cs.starts_with("next_", "outcome_")


class Split(NamedTuple):
    year: int
    past: pl.DataFrame  # panel rows whose outcomes were public by the year's cutoff
    present: pl.DataFrame  # the rows to forecast, without their outcomes


can_forecast = pl.all_horizontal(
    pl.col("net_income", "known_at").is_not_null(), pl.col("total_assets") > 0
).fill_null(False)


def company_years(fundamentals: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """Each company-year with its outcomes, and whether it is `in_panel` and `wanted` as a forecast."""
    joined = pl.col("fiscal_year") >= pl.col("panel_from")
    return (
        with_outcomes(fundamentals)
        .join(companies.select("cik", "named", "panel_from"), on="cik")
        .with_columns(
            in_panel=joined.fill_null(False) & (pl.col("source") == "companyfacts"),
            wanted=(joined.fill_null(True) | pl.col("named")) & is_original_10k,
            target_period_end=_a_year_after(pl.col("period_end")),
        )
        .drop("named", "panel_from", "spell")
    )


def sample(years: pl.DataFrame, features: pl.DataFrame, core_earnings: pl.DataFrame) -> pl.DataFrame:
    """`company_years` with one column for each of `RATIOS`, and the `xbrl` core earnings."""
    core = core_earnings.filter(method="xbrl").select(*YEAR, "core_earnings", "core_eps")
    wide = features.with_columns(pl.col("value").cast(pl.Float32)).pivot(
        "feature", on_columns=list(RATIOS), index=YEAR, values="value"
    )
    gap = pl.col("core_earnings") - pl.col("net_income")
    size = (pl.col("net_income").abs() + pl.col("net_income_prior").abs()) / 2
    ratios = {"core_gap": gap / pl.col("total_assets"), "core_gap_relative": gap / size}
    return (
        years.join(core, on=YEAR, how="left")
        .join(wide.rename({name: FEATURE + name for name in RATIOS}), on=YEAR, how="left")
        .with_columns(
            pl.when(ratio.is_finite()).then(ratio).alias(FEATURE + name) for name, ratio in ratios.items()
        )
    )


def split(rows: pl.DataFrame, year: int) -> Split:
    """What the models of a fiscal year may learn from, and what they forecast."""
    cutoff = training_cutoff(year)
    public = (pl.max_horizontal("known_at", "outcome_known_at") <= cutoff) & (pl.col("outcome_year") < year)
    rows = rows.filter(can_forecast)
    past = rows.filter("in_panel", public).sort(YEAR)
    present = (
        rows.filter("wanted", fiscal_year=year)
        .drop(OUTCOMES)
        .with_columns(pl.max_horizontal("known_at", pl.lit(cutoff)))
        .sort(YEAR)
    )
    return Split(year, past, present)


def left_out(rows: pl.DataFrame) -> pl.DataFrame:
    reason = "no forecast: it needs net income, positive total assets and a filing date"
    return problems_of(rows.filter("wanted", ~can_forecast), reason)


def too_few(past: pl.DataFrame, year: int) -> str | None:
    """Why these rows cannot train a model, if they cannot."""
    companies = past["cik"].n_unique()
    if companies >= MIN_COMPANIES and past.height >= MIN_OUTCOMES:
        return None
    return (
        f"too few companies to train on: {companies} in the panel, with {past.height} outcomes known by "
        f"30 June {year} ({MIN_COMPANIES} and {MIN_OUTCOMES} are needed)"
    )


def _a_year_after(period_end: pl.Expr) -> pl.Expr:
    """The month end nearest to a year later, as the last day of a 52/53-week year is not known in advance."""
    return (period_end - timedelta(days=15)).dt.offset_by("1y").dt.month_end()
