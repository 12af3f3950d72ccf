"""The company-years that models learn from and forecast."""

from datetime import timedelta

import polars as pl
import polars.selectors as cs

from corecast.base.forms import is_original_10k
from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import training_cutoff
from corecast.forecasting.outcomes import NEEDS, with_outcomes
from corecast.learning.split import Split, split_at
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.problems import problems_of
from corecast.xbrl.panel import gets_forecasts, in_panel, without_document_lines

OUTCOMES = cs.starts_with("next_", "outcome_")

can_forecast = pl.all_horizontal(
    pl.col("net_income", "known_at").is_not_null(), pl.col("total_assets") > 0
).fill_null(False)


def company_years(fundamentals: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """Each company-year with its outcomes, and whether it is `in_panel` and `wanted` as a forecast.

    It has no line that a document filled: `filled` forecasts with those.
    """
    return (
        with_outcomes(without_document_lines(fundamentals))
        .join(companies.select("cik", "sic"), on="cik")
        .with_columns(
            in_panel=in_panel(companies),
            wanted=gets_forecasts(companies) & is_original_10k,
            target_period_end=_a_year_after(pl.col("period_end")),
        )
        .drop("spell", "series", "from_document")
    )


def read_company_years(fundamentals: Slice, companies: pl.DataFrame) -> pl.DataFrame:
    return company_years(fundamentals.select(NEEDS).read(), companies)


def split(rows: pl.DataFrame, year: int) -> Split:
    """What the models of a fiscal year may learn from, and what they forecast. Both are in order of time."""
    wanted = pl.col("wanted") & (pl.col("fiscal_year") == year)
    parts = split_at(
        training_cutoff(year), rows, OUTCOMES, can_forecast & pl.col("in_panel"), can_forecast & wanted
    )
    return Split(*(part.sort("known_at", *COMPANY_YEAR) for part in parts))


def left_out(rows: pl.DataFrame) -> pl.DataFrame:
    """A problem for each company-year that is wanted and that no model can forecast."""
    reason = "no forecast: it needs net income, positive total assets and a filing date"
    return problems_of(rows.filter("wanted", ~can_forecast), Code.CANNOT_FORECAST, reason)


def _a_year_after(period_end: pl.Expr) -> pl.Expr:
    """The month end nearest to a year later, as the last day of a 52/53-week year is not known in advance."""
    return (period_end - timedelta(days=15)).dt.offset_by("1y").dt.month_end()
