"""What came of each forecast, and by how much it surprised."""

from collections.abc import Callable

import numpy as np
import polars as pl

from corecast.base.forms import is_amendment
from corecast.base.keys import FILING
from corecast.forecasting.quarterly.anchors import MODELLED, latest_assets
from corecast.forecasting.quarterly.history import later, quarters_left, reports, to_year_end
from corecast.forecasting.quarterly.horizons import HORIZONS, THIS_YEAR
from corecast.forecasting.quarterly.shares import later_eps, with_shares
from corecast.learning.quantiles import QUANTILE_LEVELS, normal_score
from corecast.xbrl.panel import is_trainable, with_document_lines, without_document_lines

KEY = [*FILING, "horizon", "target"]


def outcomes(forecasts: pl.DataFrame, statements: pl.DataFrame) -> pl.DataFrame:
    """Those of `corecast`'s forecasts whose outcome is public, each with it as it was first reported."""
    plain = _scored(
        without_document_lines(forecasts), without_document_lines(statements.filter(is_trainable))
    )
    has_documents = (pl.col("source") == "document") | pl.col("from_document").is_not_null()
    named = statements.filter(~is_amendment, has_documents.any().over("cik"))
    return with_document_lines(plain, _scored(forecasts, named), KEY, ["chance_up", "year_before"])


def _scored(forecasts: pl.DataFrame, statements: pl.DataFrame) -> pl.DataFrame:
    rows = with_shares(reports(statements)).with_columns(assets=latest_assets)
    actuals = pl.concat(
        _actuals(rows, horizon, target) for horizon in HORIZONS for target in (*MODELLED, "eps")
    )
    found = forecasts.rename({"known_at": "forecast_known_at"}).join(actuals.drop_nulls("actual"), on=KEY)
    scores = normal_score(found.select(QUANTILE_LEVELS.keys()).to_numpy(), found["actual"].to_numpy())
    return found.with_columns(
        surprise=(pl.col("actual") - pl.col("estimate")).round(6), standardised_surprise=np.round(scores, 4)
    )


def _actuals(rows: pl.DataFrame, horizon: str, target: str) -> pl.DataFrame:
    span = "" if horizon == "next_quarter" else "_ttm"

    def at_end(figure: str, read: Callable[[str, int], pl.Expr] = later) -> pl.Expr:
        if horizon != THIS_YEAR:
            return read(figure, 4 if span else 1)
        # After a change of year end, the fiscal year that was forecast is never reported.
        return to_year_end(lambda left: pl.when(later(quarters_left, left) == 4).then(read(figure, left)))

    is_eps = target == "eps"
    return rows.select(
        *FILING,
        horizon=pl.lit(horizon),
        target=pl.lit(target),
        actual=(at_end(f"eps_diluted{span}", later_eps) if is_eps else at_end(target + span)).round(6),
        outcome_accession=at_end("accession"),
        known_at=at_end("known_at"),
        scale=pl.col("assets") / (pl.col("shares") if is_eps else 1),
    )
