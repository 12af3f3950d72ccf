"""Shaffer and Wang's tests of a measure of earnings, on the rows that all the measures compared have."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from corecast.core_earnings.methods import MASKED
from corecast.evaluation.core_samples import INCOME, INDUSTRY_YEAR, PRICE_HORIZONS, Sample, attrition
from corecast.evaluation.tables import EVAL_CORE_ATTRITION, EVAL_CORE_EARNINGS
from corecast.learning.regression import clustered_mean, regress

FIRM_YEARS = 4  # that a company needs for a regression of its own

_sic = pl.col("sic")
_financial, _utility = _sic.is_between(6000, 6999), _sic.is_between(4900, 4999)
SECTORS = {
    "all": pl.lit(True),
    "industrial": ~_financial & ~_utility,
    "financial": _financial,
    "utility": _utility,
}

Result = tuple[str, int, int, float, float | None]  # test, n, companies, estimate, standard error


def evaluate(samples: Iterable[Sample]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `eval_core_earnings` and of `eval_core_attrition`."""
    rows: list[tuple[object, ...]] = []
    counts: list[tuple[object, ...]] = []
    for sample in samples:
        counts += attrition(sample)
        per_share = sample.scale == "per_share"
        for sector, belongs in SECTORS.items():
            if (scaled := sample.rows.filter(belongs)).is_empty():
                continue
            about = (sample.name, sector, sample.scale)
            priced = {h: sample.priced(scaled, h)[-1][1] for h in PRICE_HORIZONS if per_share}
            for measure in (INCOME, *sample.measures):
                tests = _Tests(scaled, measure, cap=np.inf if per_share else 1.0)
                overall = (*tests.all_years(), *_price_fits(priced, measure))
                rows += [(*about, None, measure, *result) for result in overall]
                rows += [(*about, year, measure, *result) for year, result in tests.by_year()]
    table = pl.DataFrame(rows, EVAL_CORE_EARNINGS.schema, orient="row")
    # Rounding hides the order in which threads added the rows up, so that a rerun changes no digit.
    table = table.with_columns(pl.col(pl.Float64).fill_nan(None).round(9).round_sig_figs(9))
    return table.drop_nulls("estimate"), pl.DataFrame(counts, EVAL_CORE_ATTRITION.schema, orient="row")


def _price_fits(priced: dict[int, pl.DataFrame], measure: str) -> Iterator[Result]:
    """The adjusted R² of each horizon's price on the measure, with a multiple for each industry and year.

    There is no intercept, so R² is measured from zero, as Stata and statsmodels do.
    """
    for horizon, rows in priced.items():
        if rows.height:
            price, x = pl.col(f"price_{horizon}"), pl.col(measure)
            multiple = ((price * x).sum() / x.pow(2).sum()).over(INDUSTRY_YEAR)
            unexplained = rows.select((price - multiple * x).pow(2).sum() / price.pow(2).sum()).item()
            r2 = 1 - unexplained * rows.height / (rows.height - rows.n_unique(INDUSTRY_YEAR))
            yield f"price_r2_{horizon}", rows.height, rows["cik"].n_unique(), r2, None


class _Tests:
    """The tests of one measure in one sample. Each takes the rows that have the years that it needs."""

    def __init__(self, sample: pl.DataFrame, measure: str, cap: float) -> None:
        self._columns = {name: sample[name].to_numpy() for name in sample.columns}
        self._measure, self._cap = measure, cap
        self._firm, self._year = self._columns["cik"], self._columns["fiscal_year"]

    def all_years(self) -> Iterator[Result]:
        columns, measure = self._columns, self._measure
        now, before, income = columns[measure], columns[f"{measure}_before"], columns[INCOME]
        futures = {"1": columns["income_1"], "2": columns["income_2"]}
        futures["mean"] = (futures["1"] + futures["2"]) / 2
        yield from self._fit("persistence", None, now, before)
        for horizon, future in futures.items():
            name, error = "mae" if horizon == "1" else f"mae_{horizon}", self._error(now, future)
            yield from self._mean(name, error)
            if measure != INCOME:
                yield from self._mean(f"{name}_gain", self._error(income, future) - error)
            yield from self._fit(f"slope_{horizon}", f"r2_{horizon}", future, now, by_year=True)
        error = self._error(now, futures["1"])
        yield from self._mean("mse", error**2)
        if (known := ~np.isnan(error)).any():
            yield self._result("median_error", known, np.median(error[known]))
        yield from self._firm_r2(futures["1"], now)
        if measure != INCOME:
            yield from self._mean("share_up", (now > income).astype(float))
            adjustment_before = before - columns[f"{INCOME}_before"]
            yield from self._fit("adjustment_persistence", None, now - income, adjustment_before)
        if measure.endswith(MASKED) and (unmasked := measure.removesuffix(MASKED)) in columns:
            yield from self._fit("look_ahead", None, columns[unmasked] - now, futures["1"] - income)

    def by_year(self) -> Iterator[tuple[int, Result]]:
        error = self._error(self._columns[self._measure], self._columns["income_1"])
        for year in np.unique(self._year):
            for result in self._mean("mae", np.where(self._year == year, error, np.nan)):
                yield int(year), result

    def _error(self, guess: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(guess - outcome), self._cap)

    def _result(self, test: str, rows: np.ndarray, estimate: Any, error: Any = None) -> Result:
        counts = int(rows.sum()), len(np.unique(self._firm[rows]))
        return test, *counts, float(estimate), None if error is None else float(error)

    def _mean(self, test: str, values: np.ndarray) -> Iterator[Result]:
        if (rows := ~np.isnan(values)).any():
            yield self._result(test, rows, *clustered_mean(values[rows], self._firm[rows]))

    def _fit(
        self, slope: str, r2: str | None, y: np.ndarray, x: np.ndarray, by_year: bool = False
    ) -> Iterator[Result]:
        rows = ~np.isnan(y + x)
        y, x = (each[rows].clip(-self._cap, self._cap) for each in (y, x))
        if fit := regress(y, x, self._firm[rows], self._year[rows] if by_year else None):
            yield self._result(slope, rows, fit.coefficients[0], fit.standard_errors[0])
            if r2:
                yield self._result(r2, rows, fit.adjusted_r2)

    def _firm_r2(self, y: np.ndarray, x: np.ndarray) -> Iterator[Result]:
        """The mean of each company's own R², which with one regressor is the squared correlation."""
        capped = pl.col("y", "x").clip(-self._cap, self._cap)
        firms = (
            pl.DataFrame({"firm": self._firm, "y": y, "x": x})
            .drop_nans()
            .with_columns(capped)
            .group_by("firm", maintain_order=True)
            .agg(n=pl.len(), r2=pl.corr("y", "x").pow(2).fill_nan(0))
            .filter(pl.col("n") >= FIRM_YEARS)
        )
        if firms.height:
            yield "firm_r2", int(firms["n"].sum()), firms.height, *clustered_mean(firms["r2"], firms["firm"])
