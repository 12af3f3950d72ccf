"""Scores of the direction models. Intervals and tests resample whole companies, whose years go together."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation.scores import SPAN, by_segment, outcome
from corecast.learning.auc import auc

RESAMPLES = 500

probability = pl.col("probability")
brier = ((probability - outcome) ** 2).mean().round(10)
tenth = (10 * probability).floor().clip(0, 9).alias("bin")


class Bootstrap:
    """AUCs of the sample itself, then of each resample. All models share the resamples, which pairs them."""

    def __init__(self, ciks: pl.Series) -> None:
        self._ciks = ciks.unique().sort().to_numpy()
        count = max(1, len(self._ciks))
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        self._weights = np.column_stack([np.ones(count), draws.T]).astype(np.float32)

    def pooled(self, rows: pl.DataFrame, resample: bool = True) -> np.ndarray:
        """The AUC of all the rows together."""
        weights = self._weights[self._ciks.searchsorted(rows["cik"].to_numpy())] if resample else None
        return auc(rows["probability"].to_numpy(), rows["outcome"].to_numpy(), weights)

    def yearly_mean(self, rows: pl.DataFrame, resample: bool = True) -> np.ndarray:
        """The mean of the yearly AUCs, over the years that have both outcomes."""
        aucs = np.ma.masked_invalid(
            [self.pooled(year, resample) for year in rows.partition_by("fiscal_year")]
        )
        return np.asarray(aucs.mean(axis=0).filled(np.nan))


def _interval(name: str, aucs: np.ndarray) -> dict[str, float | None]:
    draws = aucs[1:][np.isfinite(aucs[1:])]
    ends = np.quantile(draws, [0.025, 0.975]) if len(draws) else [np.nan] * 2
    values = zip((name, f"{name}_lo", f"{name}_hi"), (aucs[0], *ends), strict=True)
    return {column: round(float(value), 8) if np.isfinite(value) else None for column, value in values}


def _groups(
    rows: pl.DataFrame, by: list[str], **scores: pl.Expr
) -> Iterator[tuple[dict[str, Any], pl.DataFrame]]:
    for group in rows.partition_by(by):
        yield group.select(*(pl.first(name) for name in by), **scores).row(0, named=True), group


def _frame(rows: Iterator[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None)


def by_year(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of `eval_direction`: each model's AUC and Brier score in each year."""
    bootstrap = Bootstrap(rows["cik"])
    groups = _groups(
        rows, ["fiscal_year", "target", "model"], n=pl.len(), share_up=outcome.mean(), brier=brier
    )
    return _frame(row | _interval("auc", bootstrap.pooled(group)) for row, group in groups)


def overall(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of `eval_direction_overall`: scores over the test years.

    Only the segment `all` is resampled.
    """
    bootstrap, gap = Bootstrap(rows["cik"]), (probability - outcome).mean().over(tenth).abs().mean().round(10)
    groups = _groups(
        by_segment(rows), ["target", "model", "segment"], **SPAN, brier=brier, calibration_error=gap
    )
    return _frame(
        row
        | _interval("mean_auc", bootstrap.yearly_mean(group, row["segment"] == "all"))
        | _interval("pooled_auc", bootstrap.pooled(group, row["segment"] == "all"))
        for row, group in groups
    )


def pairs(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of `eval_direction_pairs`: each model's gain in AUC on each rival, on their common rows."""
    bootstrap = Bootstrap(rows["cik"])
    models = rows.filter(pl.col("fiscal_year") >= FIRST_TEST_YEAR).partition_by(
        "target", "model", as_dict=True
    )
    whole = {key: bootstrap.yearly_mean(own) for key, own in models.items()}

    def on_common_rows(key: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[int, np.ndarray]:
        common = models[key].join(models[other], on=COMPANY_YEAR, how="semi", maintain_order="left")
        is_part = 0 < common.height < models[key].height
        return common.height, bootstrap.yearly_mean(common) if is_part else whole[key]

    def tests() -> Iterator[dict[str, Any]]:
        for one, other in (pair for pair in permutations(models, 2) if pair[0][0] == pair[1][0]):
            (n, ours), (_, theirs) = on_common_rows(one, other), on_common_rows(other, one)
            if n and np.isfinite((gains := ours - theirs)[0]):
                no_better = (1 + (~(gains[1:] > 0)).sum()) / (1 + RESAMPLES)
                names = {"target": one[0], "model": one[1], "rival": other[1]}
                yield names | {"n": n, "p_value": float(no_better)} | _interval("auc_gain", gains)

    return _frame(tests())


def calibration(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows of `eval_calibration`: the share of rises in each tenth of probability."""
    tested = rows.filter(pl.col("fiscal_year") >= FIRST_TEST_YEAR)
    return tested.group_by("target", "model", tenth).agg(
        n=pl.len(), probability=probability.mean().round(10), share_up=outcome.mean().round(10)
    )


def importance(yearly: pl.DataFrame) -> pl.DataFrame:
    """The rows of `eval_importance`: the test years' mean, by feature and by statement."""
    model = ["target", "model"]
    shares = yearly.filter(pl.col("fiscal_year") >= FIRST_TEST_YEAR).with_columns(
        pl.col("importance") / pl.col("fiscal_year").n_unique().over(model)
    )
    totals = (
        shares.group_by(*model, *by).agg(pl.sum("importance").round(10))
        for by in (["statement", "feature"], ["statement"])
    )
    return pl.concat(totals, how="diagonal")
