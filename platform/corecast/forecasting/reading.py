"""Read the earnings models' inputs from the warehouse, and put them beside the company-years."""

from collections.abc import Callable

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.inputs import features as built_in
from corecast.forecasting.plugin import Plugin
from corecast.slices import Slice
from corecast.xbrl.panel import without_document_lines

LONG = [*COMPANY_YEAR, "feature", "value"]
IS_TAG = "contains(feature, ':')"
BATCH = 200  # companies


def with_inputs(
    years: pl.DataFrame, added: Plugin, fundamentals: Slice, features: Slice, core: pl.DataFrame, items: Slice
) -> pl.DataFrame:
    """`company_years` with the inputs that the models of direction and of levels share."""
    ratios = _widen(features, f"NOT {IS_TAG}", years, built_in.ratios)
    amounts = items.select([*COMPANY_YEAR, "method", "category", "amount", "tax_effect"]).read()
    rows = built_in.with_inputs(years, ratios, without_document_lines(core), amounts)
    if not added.features:
        return rows
    return rows.join(added.feature_values(without_document_lines(fundamentals.read())), on=COMPANY_YEAR)


def with_tags(rows: pl.DataFrame, features: Slice) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows with their raw tags, and each tag's name by its number."""
    names = features.matching(IS_TAG).select(["DISTINCT feature"]).read()["feature"]
    rows = rows.join(_widen(features, IS_TAG, rows, built_in.tags), on=COMPANY_YEAR, how="left")
    return rows, {str(built_in.tag_id(name)): name for name in names}


def _widen(
    features: Slice, condition: str, years: pl.DataFrame, widen: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """Some companies at a time, as the long rows of a whole market would not fit in memory."""
    long = features.matching(condition).select(LONG)
    batches = years.select("cik").unique().sort("cik").iter_slices(BATCH) if years.height else [years]
    return pl.concat(widen(long.where("cik", batch["cik"].to_list()).read()) for batch in batches)
