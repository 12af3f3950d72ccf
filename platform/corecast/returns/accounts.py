"""What the filings, and the forecasts made from them, give the characteristics. Each row has a `known_at`."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.returns.definitions import ACCOUNTS
from corecast.xbrl.panel import ever_in_panel, has_joined, without_panel_documents

_READ = {name for _, formula in ACCOUNTS.values() for name in formula.meta.root_names()}
_OTHERS = {"market_value", "core_earnings", "forecast", "forecast_gain"}
NEEDS = [*COMPANY_YEAR, "form", "source", "from_document", "known_at", *sorted(_READ - _OTHERS)]


def accounts(
    companies: pl.DataFrame, fundamentals: pl.DataFrame, core_earnings: pl.DataFrame, forecasts: pl.DataFrame
) -> list[pl.DataFrame]:
    """The 10-Ks, and then each kind of news."""
    reports = without_panel_documents(fundamentals.select(NEEDS), companies)
    core = core_earnings.filter(method="xbrl").select(*COMPANY_YEAR, "core_earnings")
    # Before a company joins the panel, it has forecasts only if it is named. Those must move no ranks.
    outlook = (
        forecasts.filter(has_joined(companies) | ~ever_in_panel(companies), model="corecast")
        .select(*COMPANY_YEAR, "known_at", forecast="net_income")
        .join(reports.select(*COMPANY_YEAR, "net_income"), on=COMPANY_YEAR)
        .select(
            *COMPANY_YEAR, "known_at", "forecast", forecast_gain=pl.col("forecast") - pl.col("net_income")
        )
    )
    return [reports.join(core, on=COMPANY_YEAR, how="left"), outlook]
