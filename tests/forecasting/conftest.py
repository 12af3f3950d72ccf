import polars as pl
import pytest

from corecast.core_earnings.bridge import bridge
from corecast.core_earnings.tagged import adjustments
from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from corecast.forecasting import analysts, inputs, text
from corecast.forecasting.sample import company_years
from corecast.tables import TEXT_FEATURES
from corecast.xbrl.features import features
from corecast.xbrl.fundamentals import YEAR, fundamentals
from invented import facts_from


@pytest.fixture(scope="session")
def simulated():
    """A simulated market's tables, and `rows(companies)`: the sample that the models see."""
    market = simulate(companies=200, first_year=2016, last_year=2022)
    facts = pl.concat(facts_from(company.cik, companyfacts(company)) for company in market)
    years, _ = fundamentals(facts)
    long, items = features(years, facts), adjustments(years, facts)
    core, is_tag = bridge(years, items, "xbrl"), pl.col("feature").str.contains(":")

    class Simulated:
        companies = pl.DataFrame(
            [
                {"cik": c.cik, "ticker": c.ticker, "sic": c.sic, "named": False, "panel_from": 1993}
                for c in market
            ]
        )
        fundamentals = years

        def rows(self, companies=companies, words=None):
            known = company_years(years, companies)
            rows = inputs.with_inputs(known, inputs.ratios(long.filter(~is_tag)), core, items)
            rows = rows.join(inputs.tags(long.filter(is_tag)), on=YEAR)
            rows = text.with_text(
                rows, pl.DataFrame(schema=TEXT_FEATURES.schema) if words is None else words, core
            )
            return rows.with_columns(**dict.fromkeys(analysts.INPUTS, pl.lit(None, pl.Float64)))

    return Simulated()
