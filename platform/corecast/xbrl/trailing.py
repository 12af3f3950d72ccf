"""What 10-Qs have reported since a 10-K. It is shown beside a forecast, and never feeds one."""

from datetime import timedelta

import polars as pl

from corecast.base.keys import FILING
from corecast.xbrl.figures import year_to_date_figures
from corecast.xbrl.formulas import resolve
from corecast.xbrl.lines import LINES


def reported_since(year: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """For rows of `fundamentals`: the latest `quarters` of the next year, with net income `to_date`, for the
    same quarters a `year_before`, and over the `trailing` twelve months."""
    following = year.with_columns(
        period_start=pl.col("period_end") + timedelta(days=1), known_at=pl.date(9999, 1, 1)
    )
    found = resolve(
        year_to_date_figures(facts, following), {"net_income": LINES["net_income"]}, [*FILING, "quarters"]
    )
    return (
        found.filter(pl.col("quarters") == pl.max("quarters").over(FILING))
        .join(year, on=FILING)
        .select(
            *FILING,
            "quarters",
            to_date="value",
            year_before="prior",
            trailing=pl.col("net_income") + pl.col("value") - pl.col("prior"),
        )
    )
