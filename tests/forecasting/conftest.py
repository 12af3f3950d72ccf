import polars as pl
import pytest

from corecast.base.keys import COMPANY_YEAR
from corecast.base.workers import Workers
from corecast.demo.edgar_files import companyfacts
from corecast.demo.market import simulate
from corecast.forecasting.direction import analysts
from corecast.forecasting.inputs import features as inputs
from corecast.forecasting.inputs import text
from corecast.forecasting.inputs.columns import pivot
from corecast.forecasting.quarterly import inputs as quarterly
from corecast.forecasting.quarterly import scoring
from corecast.forecasting.quarterly.build import Forecaster
from corecast.forecasting.quarterly.history import NEEDS
from corecast.forecasting.sample import company_years
from corecast.forecasting.tables import FORECASTS, TEXT_FEATURES
from corecast.home.warehouse import HomeWarehouse
from corecast.store.ledger import Ledger
from corecast.xbrl.fundamentals import fundamentals
from corecast.xbrl.statements.table import statements
from corecast.xbrl.tables import STATEMENTS
from invented import core_tables, facts_from, features_of


class Simulated:
    """A simulated market's tables, and `rows(companies)`: the sample that the models see."""

    def __init__(self, companies, facts):
        self.companies, self.facts = companies, facts
        self.fundamentals = fundamentals(facts)[0]
        self.long, made = features_of(facts), core_tables(facts)
        self.core, self.items = made["core_earnings"], made["core_adjustments"]
        self.statements = STATEMENTS.conform(statements(facts)[0]).filter(pl.col("span") != "year")
        self.core_by_period = made["core_by_period"]

    def until(self, day):
        return Simulated(self.companies, self.facts.filter(pl.col("filed") <= day))

    def reports(self, companies=None):
        """What `forecasts` is made from: `read_reports`' two frames."""
        companies = self.companies if companies is None else companies
        rows, per_share = quarterly.prepare(self.statements.select(NEEDS), self.core_by_period, companies)
        years = self.fundamentals.select(*COMPANY_YEAR, "known_at", "source")
        cover = pivot(self.long.filter(pl.col("feature").is_in(quarterly.COVER)), quarterly.COVER)
        return quarterly.with_context(rows, years.join(cover, on=COMPANY_YEAR, how="left")), per_share

    def forecasts(self, home, years, rows=None, shipped=None):
        """A new warehouse with the years' `forecasts`, from `reports` or from other such rows."""
        warehouse, (own, per_share) = HomeWarehouse(home).create(), self.reports()
        forecaster = Forecaster(Ledger(warehouse, FORECASTS), Workers(1), home, scoring.NAMES, shipped)
        for update in forecaster.run(years, own if rows is None else rows, per_share):
            warehouse.write(update)
        return warehouse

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


@pytest.fixture(scope="session")
def quarterly_home(simulated, tmp_path_factory):
    return simulated.forecasts(tmp_path_factory.mktemp("quarterly"), range(2020, 2022))
