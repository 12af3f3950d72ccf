import polars as pl
import pytest

from corecast.base.keys import COMPANY_YEAR
from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from corecast.forecasting.direction import analysts
from corecast.forecasting.inputs import features as inputs
from corecast.forecasting.inputs import text
from corecast.forecasting.sample import company_years
from corecast.forecasting.tables import TEXT_FEATURES
from corecast.xbrl.fundamentals import fundamentals
from invented import core_tables, facts_from, features_of


class Simulated:
    """A simulated market's tables, and `rows(companies)`: the sample that the models see."""

    def __init__(self, companies, facts):
        self.companies, self.facts = companies, facts
        self.fundamentals = fundamentals(facts)[0]
        self.long, made = features_of(facts), core_tables(facts)
        self.core, self.items = made["core_earnings"], made["core_adjustments"]

    def until(self, day):
        return Simulated(self.companies, self.facts.filter(pl.col("filed") <= day))

    def rows(self, companies=None, words=None):
        core, is_tag = self.core, pl.col("feature").str.contains(":")
        known = company_years(self.fundamentals, self.companies if companies is None else companies)
        rows = inputs.with_inputs(known, inputs.ratios(self.long.filter(~is_tag)), core, self.items)
        rows = rows.join(inputs.tags(self.long.filter(is_tag)), on=COMPANY_YEAR)
        rows = text.with_text(
            rows, pl.DataFrame(schema=TEXT_FEATURES.schema) if words is None else words, core
        )
        return rows.with_columns(**dict.fromkeys(analysts.INPUTS, pl.lit(None, pl.Float64)))


@pytest.fixture(scope="session")
def simulated():
    market = simulate(companies=200, first_year=2016, last_year=2022)
    companies = [
        {"cik": c.cik, "ticker": c.ticker, "sic": c.sic, "named": False, "panel_from": 1993} for c in market
    ]
    return Simulated(pl.DataFrame(companies), pl.concat(facts_from(c.cik, companyfacts(c)) for c in market))
