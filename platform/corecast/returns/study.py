"""The whole study on any panel of characteristics and returns, with no warehouse."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.keys import STOCK_MONTH
from corecast.learning.fits import forecast
from corecast.learning.walk_forward import Model
from corecast.market.months import month
from corecast.market.tables import MARKET_SERIES
from corecast.market.vendors import refuse_percent
from corecast.returns import scores, yearly
from corecast.returns.characteristics import for_next_month, ranked
from corecast.returns.outcomes import outcomes, with_macro
from corecast.returns.portfolios import Terms
from corecast.returns.settings import QUICK, ReturnSettings
from corecast.returns.tables import RETURN_IMPORTANCE, RETURN_PREDICTIONS
from corecast.returns.task import GRIDS, Grid
from corecast.store.schema import Table

OPTIONAL = ("market_value", "close", "dollar_volume")


@dataclass(frozen=True, eq=False)
class Study:
    """The tables that `study` gives."""

    tables: dict[str, pl.DataFrame]  # under the warehouse's names, such as `return_predictions`

    def summary(self) -> pl.DataFrame:
        """Each model's accuracy over all years and stocks, best first."""
        pooled = self.tables["eval_returns"].filter(pl.col("fiscal_year").is_null(), stocks="all")
        return pooled.drop("fiscal_year", "stocks").sort("horizon", -pl.col("r2"), "model")


def study(
    characteristics: pl.DataFrame,
    returns: pl.DataFrame,
    series: pl.DataFrame | None = None,
    *,
    stock: str = "cik",
    models: Sequence[str] | str = QUICK,
    grid: Grid = GRIDS["quick"],
    years: Sequence[int] | None = None,
    cost: float = 10,
) -> Study:
    """Refit each 30 June, forecast the next twelve months, and score the forecasts.

    Both frames have the `stock` column and `month`. `characteristics` holds raw values as known at that
    month's end, and perhaps an `industry`. `returns` holds the month's `ret`, and perhaps `market_value`,
    `close` and `dollar_volume`. `series` is the result of `corecast.market.factors.read_series`.
    """
    chosen = ReturnSettings.model_validate({"return_models": models}).return_models
    series = pl.DataFrame(schema=MARKET_SERIES.schema) if series is None else series
    given = _checked(characteristics, "characteristics", stock)
    prices = _checked(returns, "returns", stock, "ret").with_columns(pl.col("ret").fill_nan(None))
    refuse_percent(prices["ret"], "`returns`")
    ids = pl.concat([given["cik"], prices["cik"]]).unique().sort()
    number = pl.col("cik").replace_strict(ids, range(len(ids)), return_dtype=pl.Int64)
    given = given.with_columns(
        number, _or_null(given, "industry").rank("dense"), in_panel=True, security=pl.lit(None, pl.String)
    )
    prices = prices.select(number, "month", "ret", *(_or_null(prices, name) for name in OPTIONAL))

    names = given.drop(*STOCK_MONTH, "security", "industry", "in_panel").columns
    for name in (n for n in names if not (given[n].dtype.is_numeric() or given[n].dtype == pl.Boolean)):
        raise CorecastError(f"The characteristic {name} does not hold numbers. Drop that column.")
    rows, known = with_macro(for_next_month(ranked(given, names)), series), outcomes(prices, series)
    found, reasons = _walk(yearly.model(rows, known, chosen, grid), years or sorted(set(rows["fiscal_year"])))
    predictions = found[RETURN_PREDICTIONS]
    if predictions.is_empty():
        raise CorecastError(
            f"No year has forecasts: {reasons[-1] if reasons else 'none has characteristics'}."
        )
    found |= scores.evaluate([predictions], prices, series, found[RETURN_IMPORTANCE], Terms(cost))
    found[RETURN_PREDICTIONS] = (
        predictions.drop("security").with_columns(cik=ids.gather(predictions["cik"])).rename({"cik": stock})
    )
    return Study({table.name: rows for table, rows in found.items()})


def _walk(model: Model, years: Sequence[int]) -> tuple[dict[Table, pl.DataFrame], list[str]]:
    """The years' rows of each table, kept in memory, and the reasons why some have none."""
    found = {table: [table.conform(pl.DataFrame())] for table in (RETURN_PREDICTIONS, *yearly.DETAILS)}
    reasons: list[str] = []
    for year in years:
        if (split := model.split(year)).present.height:
            made = forecast(model.train, split)
            reasons.extend(made.problems["reason"])
            for table, rows in ({RETURN_PREDICTIONS: made.rows} | yearly.explained(made.details)).items():
                found[table] += [table.conform(rows.with_columns(fiscal_year=year))] if rows.height else []
    return {table: pl.concat(rows) for table, rows in found.items()}, reasons


def _checked(rows: pl.DataFrame, name: str, stock: str, *columns: str) -> pl.DataFrame:
    if missing := [column for column in (stock, "month", *columns) if column not in rows]:
        raise CorecastError(f"`{name}` has no column named {missing[0]}. Add it.")
    if rows["month"].dtype.is_numeric() or rows["month"].cast(pl.Date, strict=False).has_nulls():
        raise CorecastError(f"`{name}` has a month that is not a date. Give dates, such as 2020-01-31.")
    rows = rows.select(pl.exclude("cik", stock), cik=stock).with_columns(month.cast(pl.Date).dt.month_end())
    for which, when in rows.filter(pl.len().over(STOCK_MONTH) > 1).select(STOCK_MONTH).head(1).rows():
        raise CorecastError(
            f"`{name}` has a duplicate date: {which} has two rows for {when:%B %Y}. Keep one."
        )
    return rows


def _or_null(rows: pl.DataFrame, name: str) -> pl.Expr:
    return pl.col(name) if name in rows else pl.lit(None, pl.Float64).alias(name)
