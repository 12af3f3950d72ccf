"""What the filings, and the forecasts made from them, give the characteristics. Each row has a `known_at`."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.returns.definitions import ACCOUNTS, NEWS
from corecast.returns.news import newest, news, without_previews
from corecast.xbrl.panel import without_panel_documents

_READ = {name for _, formula in ACCOUNTS.values() for name in formula.meta.root_names()}
_OTHERS = {"market_value", "core_earnings", "trailing_income", "forecast", "forecast_gain", *NEWS}
NEEDS = [*COMPANY_YEAR, "form", "source", "from_document", "known_at", *sorted(_READ - _OTHERS)]
CORE = "method = 'xbrl' AND span = 'ttm'"


def accounts(
    companies: pl.DataFrame,
    fundamentals: pl.DataFrame,
    core: pl.DataFrame,
    forecasts: pl.DataFrame,
    outcomes: pl.DataFrame,
) -> list[pl.DataFrame]:
    """The 10-Ks, and then each kind of figure that a 10-Q renews too.

    `core` has the `CORE` rows of `core_by_period`. The last two are as `news` takes them.
    """
    estimate = pl.col("estimate")
    return [
        without_panel_documents(fundamentals.select(NEEDS), companies),
        newest(core, core_earnings=pl.col("core_earnings"), trailing_income=pl.col("net_income")),
        newest(
            without_previews(forecasts, companies),
            forecast=estimate,
            forecast_gain=estimate - pl.col("year_before"),
        ),
        *news(companies, forecasts, outcomes).values(),
    ]
