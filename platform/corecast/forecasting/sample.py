"""The company-years that models learn from and forecast."""

from datetime import timedelta

import polars as pl
import polars.selectors as cs

from corecast.forecasting.outcomes import NEEDS, with_outcomes
from corecast.forms import is_original_10k
from corecast.periods import training_cutoff
from corecast.problems import problems_of
from corecast.slices import Slice
from corecast.splitter import Split, split_at_cutoff
from corecast.xbrl.fundamentals import YEAR
from corecast.xbrl.history import is_standard

MIN_COMPANIES, MIN_OUTCOMES = 30, 150
OUTCOMES = cs.starts_with("next_", "outcome_")

can_forecast = pl.all_horizontal(
    pl.col("net_income", "known_at").is_not_null(), pl.col("total_assets") > 0
).fill_null(False)


def company_years(fundamentals: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """Each company-year with its outcomes, and whether it is `in_panel` and `wanted` as a forecast."""
    joined = pl.col("fiscal_year") >= pl.col("panel_from")
    return (
        with_outcomes(fundamentals)
        .join(companies.select("cik", "sic", "named", "panel_from"), on="cik")
        .with_columns(
            in_panel=joined.fill_null(False) & is_standard,
            wanted=(joined.fill_null(True) | pl.col("named")) & is_original_10k,
            target_period_end=_a_year_after(pl.col("period_end")),
        )
        .drop("named", "panel_from", "spell", "series")
    )


def read_company_years(fundamentals: Slice, companies: pl.DataFrame) -> pl.DataFrame:
    return company_years(fundamentals.select(NEEDS).read(), companies)


def split(rows: pl.DataFrame, year: int) -> Split:
    """What the models of a fiscal year may learn from, and what they forecast. Both are in order of time."""
    trains = pl.col("in_panel") & (pl.col("outcome_year") < year)
    _, past, present = split_at_cutoff(rows, year, OUTCOMES, can_forecast & trains)
    made = pl.max_horizontal("known_at", pl.lit(training_cutoff(year)))  # no sooner than its model
    present = present.filter(can_forecast, "wanted").with_columns(made)
    return Split(year, past.sort("known_at", *YEAR), present.sort("known_at", *YEAR))


def left_out(rows: pl.DataFrame) -> pl.DataFrame:
    reason = "no forecast: it needs net income, positive total assets and a filing date"
    return problems_of(rows.filter("wanted", ~can_forecast), reason)


def too_few(past: pl.DataFrame) -> str | None:
    """Why these rows cannot train a model, if they cannot."""
    companies = past["cik"].n_unique()
    if companies >= MIN_COMPANIES and past.height >= MIN_OUTCOMES:
        return None
    return (
        f"too few companies to train on: {companies}, with {past.height} outcomes known by the year's start "
        f"({MIN_COMPANIES} and {MIN_OUTCOMES} are needed)"
    )


def _a_year_after(period_end: pl.Expr) -> pl.Expr:
    """The month end nearest to a year later, as the last day of a 52/53-week year is not known in advance."""
    return (period_end - timedelta(days=15)).dt.offset_by("1y").dt.month_end()
