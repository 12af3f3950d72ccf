"""The tables of scores that both the report and a run's summary give."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from corecast.report.model import Grid, Line
from corecast.report.terms import model_name
from corecast.report.wording import cell
from corecast.screen.tables import HORIZONS, TARGETS
from corecast.store.warehouse import Warehouse

Columns = Mapping[str, tuple[str, str]]  # each header's column and format
ERRORS = {"Forecasts": ("n", ","), "Error": ("mae", ".2%"), "Gain": ("gain", "+z.1%")}
OURS = ("corecast", "pooled", "blend")


class Scores(NamedTuple):
    """A table of scores. The column `model` names each row."""

    title: str
    rows: pl.DataFrame
    columns: Columns

    @property
    def grid(self) -> Grid:
        lines = [
            Line(
                [model_name(row["model"]), *(cell(row[name], spec) for name, spec in self.columns.values())],
                row["model"] in OURS,
            )
            for row in self.rows.to_dicts()
        ]
        return Grid(["", *self.columns], lines)


def renamed(column: str, ours: str) -> pl.Expr:
    """A `model` column in which `corecast` has another name, as it is not the forecast on the pages."""
    return pl.col(column).replace("corecast", ours).alias("model")


def forecasts(warehouse: Warehouse) -> Scores:
    """How the forecasts on the pages fared, for each horizon and target."""
    names = {
        (horizon, target): f"{name}, {span}"
        for horizon, span in HORIZONS.items()
        for target, name in TARGETS.items()
    }
    order = pl.DataFrame(
        [(*key, name) for key, name in names.items()], ["horizon", "target", "model"], orient="row"
    )
    ours = warehouse["eval_forecasts"].filter(model="corecast", segment="all").drop("model")
    columns = {**ERRORS, "80% range\nheld": ("coverage80", ".1%"), "AUC": ("auc", ".3f")}
    rows = order.join(ours, on=["horizon", "target"], maintain_order="left")
    return Scores("corecast's forecasts at every report, out of sample", rows, columns)


def quarters(warehouse: Warehouse) -> Scores:
    """Each model's error on next quarter's net income."""
    rows = warehouse["eval_forecasts"].filter(horizon="next_quarter", target="net_income", segment="all")
    return Scores(
        "Next quarter's net income, against simple rules", rows.sort(-pl.col("gain"), "model"), ERRORS
    )


def levels(warehouse: Warehouse) -> Scores:
    """Each model's error on next year's net income."""
    models = warehouse["eval_levels_overall"].filter(target="net_income", segment="all")
    return Scores(
        "Next year's net income from a 10-K, out of sample",
        models.sort(-pl.col("gain"), "model"),
        ERRORS | {"80% range\nheld": ("coverage80", ".1%")},
    )


def direction(warehouse: Warehouse) -> Scores:
    """Each model's skill in telling rises in EPS from falls."""
    overall = warehouse["eval_direction_overall"].filter(segment="all")
    against_trend = overall.filter(target="eps_up_vs_drift").select("model", net="pooled_auc")
    rows = overall.filter(target="eps_up").join(against_trend, "model", "left")
    columns = {"Forecasts": ("n", ","), "AUC": ("pooled_auc", ".3f"), "AUC against\ntrend": ("net", ".3f")}
    return Scores(
        "Will next year's EPS rise?", rows.sort(-pl.col("pooled_auc"), "model", nulls_last=True), columns
    )


def returns(warehouse: Warehouse) -> Scores:
    """Each model's accuracy on next month's stock return."""
    rows = warehouse.query(
        """
        SELECT model, r2, rank_ic, net_sharpe FROM eval_returns
        LEFT JOIN (FROM eval_return_portfolios WHERE portfolio = 'long_short' AND weighting = 'equal')
             USING (model)
        WHERE fiscal_year IS NULL AND horizon = 1 AND eval_returns.stocks = 'all' ORDER BY r2 DESC, model
        """
    )
    columns = {
        "R²": ("r2", ".2%"),
        "Rank\ncorrelation": ("rank_ic", ".3f"),
        "Sharpe\nratio": ("net_sharpe", ".2f"),
    }
    return Scores(
        "Next month's stock return, out of sample", rows.with_columns(renamed("model", "blend")), columns
    )
