"""The stocks that the return models see: the home's companies, or every security of the price file."""

from typing import NamedTuple

import polars as pl

from corecast.market.months import month
from corecast.xbrl.panel import ever_in_panel, gets_forecasts, has_joined, without_document_lines

# To be in a home at all, a company has often had to survive. So the whole market's models see filings and
# market values only in a month when this share of its stocks has them, and having them says next to nothing.
NEARLY_ALL = 0.95
fit_year = (month.dt.year() - (month.dt.month() < 6)).cast(pl.Int32)  # of the fit that a month's close feeds


class Universe(NamedTuple):
    """Monthly prices, with each row's part in the models.

    `in_panel` rows train and are scored, and `wanted` ones get forecasts. `filer` is the CIK whose filings a
    row may use.
    """

    stock: str  # the column that names a stock
    prices: pl.DataFrame

    @property
    def is_whole(self) -> bool:
        return self.stock == "security"

    @property
    def scored(self) -> pl.DataFrame:
        """The prices that give outcomes. An outsider's newer ones would make all others seem to have left."""
        return self.prices.filter("is_ever_in_panel")


def universe_of(prices: pl.DataFrame, security_prices: pl.DataFrame, companies: pl.DataFrame) -> Universe:
    """The whole market if the home has its prices, and otherwise the companies."""
    is_member = has_joined(companies)
    if security_prices.is_empty():
        rows = without_document_lines(prices).with_columns(fiscal_year=fit_year)
        parts = {"in_panel": is_member, "wanted": gets_forecasts(companies), "filer": pl.col("cik")}
        return Universe(
            "cik", rows.with_columns(**parts, is_ever_in_panel=ever_in_panel(companies)).drop("fiscal_year")
        )

    def is_usual(has: pl.Expr) -> pl.Expr:
        return has & (has.mean().over("month") >= NEARLY_ALL)

    has_value = is_usual(is_member) | is_usual(pl.col("market_value").is_not_null())
    rows = security_prices.with_columns(fiscal_year=fit_year).with_columns(
        market_value=pl.when(has_value).then("market_value"),
        filer=pl.when(is_usual(is_member)).then("cik"),
        in_panel=True,
        wanted=True,
        is_ever_in_panel=True,
    )
    return Universe("security", rows.drop("fiscal_year"))
