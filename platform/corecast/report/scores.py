"""The tables of scores that both the report and a run's summary give."""

import polars as pl

from corecast.report.wording import TextTable, cell
from corecast.store.warehouse import Warehouse


def levels(warehouse: Warehouse) -> TextTable:
    """The table of each model's error on next year's net income."""
    models = warehouse["eval_levels_overall"].filter(target="net_income", segment="all")
    pooled = warehouse["eval_pooling_overall"].filter(target="net_income", method="corecast")
    columns = ["model", "first_year", "last_year", "mae", "gain", "coverage80"]
    rows = [
        (model, f"{first}-{last}", f"{mae:.4f}", "" if gain is None else f"{gain:+.1%}", cell(held, ".1%"))
        for scores in (
            models.sort(-pl.col("gain"), "model"),
            pooled.with_columns(model=pl.lit("pooled"), gain=None),  # its own `gain` is on another rival
        )
        for model, first, last, mae, gain, held in scores.select(columns).rows()
    ]
    headers = ["model", "years", "error /\nassets", "gain on\nrandom walk", "80% range\nholds"]
    return TextTable("Next year's net income, out of sample", headers, rows)


def returns(warehouse: Warehouse) -> TextTable:
    """The table of each model's accuracy on next month's stock return."""
    scores = warehouse.query(
        """
        SELECT model, r2, rank_ic, net_sharpe FROM eval_returns
        LEFT JOIN (FROM eval_return_portfolios WHERE portfolio = 'long_short' AND weighting = 'equal')
             USING (model)
        WHERE fiscal_year IS NULL AND horizon = 1 AND eval_returns.stocks = 'all' ORDER BY r2 DESC, model
        """
    )
    rows = [(model, *map(cell, values, (".2%", ".3f", ".2f"))) for model, *values in scores.rows()]
    headers = ["model", "R² vs zero", "rank IC", "decile 10 - 1, net Sharpe"]
    return TextTable("Next month's stock return, out of sample", headers, rows)
