"""What each 10-Q and 10-K changed: how far it surprised our forecast, and how far that then moved."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.xbrl.panel import ever_in_panel, has_joined

FORECASTS = "model = 'corecast' AND horizon = 'next_12_months' AND target = 'net_income'"
OUTCOMES = "horizon = 'next_quarter' AND target IN ('net_income', 'revenue')"
LONGEST_QUARTER = 125  # days. Some have 16 or 17 weeks.


def news(companies: pl.DataFrame, forecasts: pl.DataFrame, outcomes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The dated rows of each of `definitions.NEWS`, in a column of that name.

    It takes the `FORECASTS` rows of `forecasts`, and the `OUTCOMES` rows of `forecast_outcomes`.
    """
    forecasts, outcomes = (without_previews(rows, companies) for rows in (forecasts, outcomes))
    score, width = pl.col("standardised_surprise"), (pl.col("hi80") - pl.col("lo80")).shift()
    follows = (pl.col("period_end").diff().dt.total_days() <= LONGEST_QUARTER) & (width > 0)
    revision = pl.when(follows).then(pl.col("estimate").diff() / width).over("cik")
    return {
        "surprise": newest(outcomes.filter(target="net_income"), surprise=score),
        "revenue_surprise": newest(outcomes.filter(target="revenue"), revenue_surprise=score),
        "revision": newest(forecasts, revision=revision),
    }


def without_previews(rows: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """Before a company joins the panel, it has forecasts only if it is named. Those must move no ranks."""
    return rows.filter(has_joined(companies) | ~ever_in_panel(companies))


def newest(reports: pl.DataFrame, **figures: pl.Expr) -> pl.DataFrame:
    """These figures of each report that has the first of them, and a later period than any filed before it.

    Of a company's reports of one day, only the last counts.
    """
    end = pl.col("period_end")
    return (
        reports.sort("cik", "known_at", "period_end", "accession")
        .filter(end == end.cum_max().over("cik"))
        .select(*COMPANY_YEAR, "known_at", **figures)
        .drop_nulls(next(iter(figures)))
        .unique(["cik", "known_at"], keep="last", maintain_order=True)
    )
