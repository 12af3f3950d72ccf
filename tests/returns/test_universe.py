"""The whole market's models see every security, and filings only where nearly all stocks have them."""

from datetime import date

import polars as pl
import pytest

from corecast.demo.market import month_end
from corecast.market import values
from corecast.market.prices import monthly_prices
from corecast.market.securities import security_prices
from corecast.market.tables import PRICES
from corecast.returns.accounts import NEEDS
from stocks import ranks_of, universe

MONTHS = [month_end(2020, n) for n in range(1, 7)]
COMPANIES = pl.DataFrame({"cik": range(1, 21)}).with_columns(
    ticker=pl.format("T{}", "cik"), sic=2834, named=False, panel_from=1993
)
REPORTS = COMPANIES.select(
    **dict.fromkeys(NEEDS + values.NEEDS, 1.0)
    | {"cik": "cik", "fiscal_year": 2018, "form": pl.lit("10-K"), "source": pl.lit("companyfacts")}
    | {"known_at": date(2019, 3, 1), "from_document": pl.lit(None, pl.String), "equity": "cik"}
)


@pytest.mark.parametrize(("filers", "sees_filings"), [(2, False), (18, False), (19, True)])
def test_filings_count_only_if_nearly_every_stock_has_them(filers, sees_filings):
    """The first stock is the most valuable, and the least traded."""
    companies = COMPANIES.head(filers)
    securities = COMPANIES.join(pl.DataFrame({"month": MONTHS}), how="cross").select(
        "month",
        security="ticker",
        cik=pl.when(pl.col("cik") <= filers).then("cik"),
        market_value=pl.when(pl.col("cik") <= filers).then(1 / pl.col("cik")),
        dollar_volume="cik",
        ret=0.01,
    )
    rows = ranks_of(universe(companies, securities=securities), companies, REPORTS)
    assert rows.height == securities.height and rows["in_panel"].all()
    assert {bool(rows[name].count()) for name in ("bm", "industry", "turn")} == {sees_filings}
    assert (rows.filter(cik=1)["mvel1"] > 0).unique().to_list() == [sees_filings]


def test_a_security_with_no_company_has_its_splits_taken_out(tmp_path):
    prices, splits = tmp_path / "prices.csv", tmp_path / "splits.csv"
    closes = {"T1": [10, 11, 11], "NA": [100, 100, 26]}
    pl.concat(
        pl.DataFrame({"ticker": name, "date": MONTHS[:3], "raw_close": each}) for name, each in closes.items()
    ).write_csv(prices)
    splits.write_text("ticker,date,ratio\nNA,2020-03-10,4")
    own = PRICES.conform(monthly_prices(prices, COMPANIES, REPORTS, splits)[0])
    rows, _ = security_prices(prices, COMPANIES, REPORTS, own, splits)
    assert rows.filter(month=MONTHS[2]).select("security", "cik", "ret", "close").rows() == [
        ("NA", None, pytest.approx(0.04), 26),
        ("T1", 1, 0, 11),
    ]
