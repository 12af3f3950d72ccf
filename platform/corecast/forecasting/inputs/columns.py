"""How the models' inputs are held: each is a column whose name starts with `x_`."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.base.keys import COMPANY_YEAR

FEATURE = "x_"
TAGS = ["tag_ids", "tag_values"]  # a row's raw tags, as lists: there are thousands, and each row has few
INPUTS = cs.starts_with(FEATURE) | cs.by_name(TAGS, require_all=False)

# A company's usual yearly change in net income, in dollars
swing = pl.col(FEATURE + "swing_to_assets").cast(pl.Float64) * pl.col("total_assets")


def columns(features: Iterable[str]) -> list[str]:
    """The column names of these features."""
    return [FEATURE + name for name in features]


def pivot(features: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Long rows of `feature` and `value` as a column for each name.

    A name with no rows gets one too, as a column that only later years brought would shift the random draws.
    """
    names = list(names)
    years = features.select(COMPANY_YEAR).unique(maintain_order=True).with_row_index("row")
    places = pl.DataFrame({"feature": names}, {"feature": pl.String}).with_row_index("column")
    cells = features.join(places, on="feature").join(years, on=COMPANY_YEAR)
    wide = np.full((len(names), years.height), np.nan, np.float32)  # polars' pivot reads every row for each
    wide[cells["column"], cells["row"]] = cells["value"].cast(pl.Float32)
    return years.drop("row").hstack(
        pl.DataFrame(dict(zip(columns(names), wide, strict=True)), nan_to_null=True)
    )


def with_features(rows: pl.DataFrame, features: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """Add each feature as a column. A value that is not finite becomes null."""
    numbers = {FEATURE + name: feature.cast(pl.Float32) for name, feature in features.items()}
    return rows.with_columns(**{name: pl.when(x.is_finite()).then(x) for name, x in numbers.items()})


def matrix(rows: pl.DataFrame) -> np.ndarray:
    """The feature columns, with NaN for unknown."""
    return rows.select(cs.starts_with(FEATURE).cast(pl.Float32)).to_numpy()


def feature_names(rows: pl.DataFrame) -> list[str]:
    return [name.removeprefix(FEATURE) for name in rows.columns if name.startswith(FEATURE)]
