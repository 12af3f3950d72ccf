"""A home's reports as the model sees them, for the other scripts here."""

import polars as pl

from corecast.forecasting.plugin import Plugin
from corecast.forecasting.quarterly import inputs
from corecast.home.tables import TABLES
from corecast.slices import Slice


def read(home) -> pl.DataFrame:
    def whole(name: str) -> Slice:
        return Slice(home, TABLES[name])

    annual = inputs.read_annual(whole("fundamentals"), whole("xbrl_features"), Plugin())
    return inputs.read_reports(
        whole("statements"), whole("core_by_period"), annual, home["companies"], home.home
    )[0]
