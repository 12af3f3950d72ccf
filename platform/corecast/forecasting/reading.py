"""Read the earnings models' inputs from the warehouse, and put them beside the company-years."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from corecast.forecasting import inputs
from corecast.forecasting.plugin import Plugin
from corecast.slices import Slice
from corecast.xbrl.fundamentals import YEAR

LONG = [*YEAR, "feature", "value"]
IS_TAG = "contains(feature, ':')"
BATCH = 200  # companies


def with_inputs(
    years: pl.DataFrame, added: Plugin, fundamentals: Slice, features: Slice, core: pl.DataFrame, items: Slice
) -> pl.DataFrame:
    """`company_years` with the inputs that the models of direction and of levels share."""
    ratios = _widen(features, f"NOT {IS_TAG}", years, inputs.ratios)
    amounts = items.select([*YEAR, "method", "category", "amount", "tax_effect"]).read()
    rows = inputs.with_inputs(years, ratios, core, amounts)
    return rows.join(added.feature_values(fundamentals.read()), on=YEAR) if added.features else rows


def with_tags(rows: pl.DataFrame, features: Slice) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows with their raw tags, and each tag's name by its number."""
    names = replace(features, conditions=(IS_TAG,)).select(["DISTINCT feature"]).read()["feature"]
    rows = rows.join(_widen(features, IS_TAG, rows, inputs.tags), on=YEAR, how="left")
    return rows, {str(inputs.tag_id(name)): name for name in names}


def _widen(
    features: Slice, condition: str, years: pl.DataFrame, widen: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Some companies at a time, as the long rows of a whole market would not fit in memory."""
    long = replace(features, conditions=(condition,)).select(LONG)
    batches = years.select("cik").unique().sort("cik").iter_slices(BATCH) if years.height else [years]
    return pl.concat(widen(long.where("cik", batch["cik"].to_list()).read()) for batch in batches)
