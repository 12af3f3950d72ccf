"""Pool several firms' capital market assumptions into one mean and one covariance for an optimiser."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from corecast.base.errors import CorecastError
from corecast.pooling.file import sheet
from corecast.pooling.model import consensus
from corecast.pooling.model.rubin import Priors
from corecast.userfiles import Field, number

FIELDS = {name: sheet.FIELDS[name] for name in ("forecaster", "forecast", "se")} | {
    "asset": Field(str, ("asset_class", "group", "ticker")),
    "volatility": Field(number, ("vol", "risk")),
    "volatility_se": Field(number),
}
MIN_EIGENVALUE = 1e-4  # eigenvalue of a correlation matrix


@dataclass(frozen=True, eq=False)
class Assumptions:
    """The assets' pooled expected returns, volatilities and correlations."""

    assets: list[str]
    mean: np.ndarray
    mean_sd: np.ndarray  # the doubt about each mean, which is not in the covariance
    volatility: np.ndarray
    correlation: np.ndarray
    notes: list[str]

    @property
    def covariance(self) -> np.ndarray:
        return np.asarray(self.correlation * np.outer(self.volatility, self.volatility))

    def summary(self) -> pl.DataFrame:
        """One row an asset, with its row of the covariance matrix."""
        figures = {name: getattr(self, name) for name in ("mean", "mean_sd", "volatility")}
        matrix = {f"cov {name}": row for name, row in zip(self.assets, self.covariance, strict=True)}
        return pl.DataFrame({"asset": self.assets} | figures | matrix)


def pool_assumptions(source: Any) -> Assumptions:
    """Pool each firm's expected returns and covariances.

    The rows have `forecaster`, `asset` and `forecast`, and a column for each asset. Those hold correlations
    if there is a `volatility`, and otherwise covariances. One triangle is enough.
    """
    rows, assets, where = _read(source)
    count, place = len(assets), pl.col("question")
    matrices, variances = [], []
    for own in rows.partition_by("forecaster"):
        matrix = np.full((count, count), np.nan)
        matrix[own["question"].to_numpy()] = own.select(str(n) for n in range(count)).to_numpy()
        if "volatility" not in rows:
            sheet.refuse(
                own, where, ~(_diagonal(count) > 0).fill_null(False), "its variance must be above zero"
            )
            variances.append(own.with_columns(volatility=_diagonal(count).sqrt()))
            matrix /= np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
        for faulty, fault in (
            (np.abs(matrix) > 1.001, "a correlation is outside -1 to 1. With covariances, drop `volatility`"),
            (
                np.abs(matrix.diagonal()[:, None] - 1) > 0.001,
                "its correlation with itself is not 1. Correct it",
            ),
            (
                np.abs(matrix - matrix.T) > 0.011,
                "the matrix is not symmetric. Correct it, or give one triangle",
            ),
        ):
            sheet.refuse(own, where, place.is_in(np.flatnonzero(faulty.any(axis=1)).tolist()), fault)
        matrices += [matrix, matrix.T]
    rows = (pl.concat(variances) if variances else rows).sort("question", "line")
    sheet.refuse(
        rows, where, ~(pl.col("volatility") > 0).fill_null(False), "it needs a volatility above zero"
    )
    relative = pl.col("volatility_se") / pl.col("volatility") if "volatility_se" in rows else None
    means = _pooled(rows, where, pl.col("forecast"), pl.col("se") if "se" in rows else None)
    logs = _pooled(rows, where, pl.col("volatility").log(), relative)
    correlation, notes = _correlation(np.array(matrices), assets)
    mean, sd = means.select("mean", "sd").to_numpy().T
    return Assumptions(assets, mean, sd, np.exp(logs["mean"].to_numpy()), correlation, notes)


def _read(source: Any) -> tuple[pl.DataFrame, list[str], str]:
    table, where = sheet.open_source(source, FIELDS)
    sheet.require(table, {name: name for name in ("forecaster", "asset", "forecast")})
    assets = table.parse({"asset": FIELDS["asset"]}, "asset")["asset"].unique(maintain_order=True).to_list()
    fields = FIELDS | {f"{n}": Field(number, (name,)) for n, name in enumerate(assets)}
    table, _ = sheet.open_source(source, fields)
    if len(assets) > 1 or "volatility" not in table.positions:
        sheet.require(table, {str(n): name for n, name in enumerate(assets)})
    rows = table.parse(fields, "forecast")
    sheet.check_percent_signs(
        table, rows.with_columns(table.cells["line"]), where, ["forecast", "se", "volatility"]
    )
    rows = rows.with_columns(
        table.cells["line"], question=pl.col("asset").replace_strict(assets, range(len(assets)))
    ).unique(rows.columns, keep="first", maintain_order=True)
    twice = ~pl.struct("forecaster", "asset").is_first_distinct()
    sheet.refuse(rows, where, twice, "this forecaster has given this asset already. Remove one row")
    return rows if "0" in rows else rows.with_columns(pl.lit(1.0).alias("0")), assets, where


def _diagonal(count: int) -> pl.Expr:
    return pl.concat_list(str(n) for n in range(count)).list.get(pl.col("question"))


def _pooled(rows: pl.DataFrame, where: str, value: pl.Expr, se: pl.Expr | None) -> pl.DataFrame:
    """Each asset's consensus of a `value`.

    Without standard errors the firms count alike, and all of their disagreement is spread.
    """
    if se is None:
        rows = rows.select(
            "question", forecast=value, se=1e-3 * value.std().over("question").fill_null(0) + 1e-9
        )
        found = consensus.describe(rows, Priors(), "partial")
        return found.with_columns(sd=pl.when(pl.col("spread").is_not_null()).then("sd"))
    sheet.refuse(rows, where, ~(se > 0).fill_null(False), "it needs a standard error above zero")
    return consensus.describe(rows.select("question", forecast=value, se=se), Priors(), "partial")


def _correlation(matrices: np.ndarray, assets: list[str]) -> tuple[np.ndarray, list[str]]:
    """The firms' mean correlation matrix, made positive definite, and a note of any repair.

    The mean of valid matrices is valid. Rounding, or firms that skip assets, can call for a repair.
    """
    matrices[:, range(len(assets)), range(len(assets))] = 1
    for one, other in np.argwhere(np.isnan(matrices).all(axis=0))[:1]:
        raise CorecastError(f"No forecaster relates {assets[one]!r} to {assets[other]!r}. Fill in that cell.")
    both = np.ma.masked_invalid(matrices).reshape(-1, 2, len(assets), len(assets))
    mean = both.mean(axis=1).mean(axis=0).filled()
    values, vectors = np.linalg.eigh(mean)
    if values.min() >= MIN_EIGENVALUE:
        return mean, []
    valid = (vectors * values.clip(MIN_EIGENVALUE)) @ vectors.T
    valid = (valid + valid.T) / 2 / np.sqrt(np.outer(valid.diagonal(), valid.diagonal()))
    moved = np.abs(valid - mean).max()
    return valid, [
        f"The mean correlations were not positive definite. The repair moved one by {moved:.3f} at most."
    ]
