"""Shaffer and Wang's tests of a measure of earnings, on the rows that all the measures compared have."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.readings.saved import MASKED
from corecast.evaluation.tables import EVAL_CORE_EARNINGS
from corecast.learning.regression import clustered_mean, regress
from corecast.xbrl.panel import in_panel, without_document_lines, without_panel_documents

NEEDS = [
    *COMPANY_YEAR,
    "source",
    "from_document",
    "form",
    "known_at",
    "period_end",
    "net_income",
    "operating_income",
    "total_assets",
    "diluted_shares",
]
INCOME, OPERATING, XBRL = "net_income", "operating_income", "xbrl"
SCALES = {"assets": "total_assets", "per_share": "diluted_shares"}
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


def evaluate(
    fundamentals: pl.DataFrame, companies: pl.DataFrame, core: pl.DataFrame, readings: pl.DataFrame
) -> pl.DataFrame:
    """The rows of `eval_core_earnings`. `readings` gives the share counts of filings that have no XBRL."""
    methods = sorted({*core["method"]} - {XBRL})
    years = _company_years(fundamentals, companies, core, readings, [XBRL, *methods])
    plain = without_document_lines(without_panel_documents(fundamentals, companies))
    panel = _company_years(plain, companies, core, readings.clear(), [XBRL]).filter("in_panel")
    rows: list[tuple[object, ...]] = []
    for measures in _samples(methods):
        sample = (years if set(measures) & set(methods) else panel).drop_nulls([INCOME, *measures])
        for sector, belongs in SECTORS.items():
            for scale, size in SCALES.items():
                scaled = _scaled(sample.filter(belongs), [INCOME, *measures], size)
                for measure in (INCOME, *measures) if scaled.height else ():
                    about = ("+".join(measures), sector, scale)
                    tests = _Tests(scaled, measure, cap=1.0 if scale == "assets" else np.inf)
                    rows += [(*about, None, measure, *result) for result in tests.all_years()]
                    rows += [(*about, year, measure, *result) for year, result in tests.by_year()]
    table = pl.DataFrame(rows, EVAL_CORE_EARNINGS.schema, orient="row")
    # Rounding hides the order in which threads added the rows up, so that a rerun changes no digit.
    return table.with_columns(pl.col(pl.Float64).fill_nan(None).round(9).round_sig_figs(9)).drop_nulls(
        "estimate"
    )


def _samples(methods: Sequence[str]) -> list[tuple[str, ...]]:
    """The sets of measures to compare on common rows.

    Each measure costs rows: banks have no operating income, old filings no XBRL, and few are read by LLM.
    """
    groups = [(method,) for method in methods] + [tuple(methods)]
    groups += [(m.removesuffix(MASKED), m) for m in methods if m.removesuffix(MASKED) in {*methods} - {m}]
    samples = [(XBRL,), (XBRL, OPERATING)]
    return samples + [
        (*group, *more) for group in dict.fromkeys(groups) if group for more in ((), samples[1])
    ]


def _company_years(
    fundamentals: pl.DataFrame,
    companies: pl.DataFrame,
    core: pl.DataFrame,
    readings: pl.DataFrame,
    methods: list[str],
) -> pl.DataFrame:
    """A column a measure, with net income one and two years on. A changed year end breaks the chain."""
    from_text = (
        core.join(readings.select(*COMPANY_YEAR, "method", "diluted_shares"), on=[*COMPANY_YEAR, "method"])
        .join(fundamentals.drop_nulls(INCOME), on=COMPANY_YEAR, how="anti")
        .sort(pl.col("method") != "grounded", "method")  # Its figures are checked.
        .unique(COMPANY_YEAR, keep="first")
        .select(*COMPANY_YEAR, "period_end", INCOME, "diluted_shares")
    )
    years = pl.concat([fundamentals.drop_nulls(INCOME), from_text], how="diagonal")
    wide = core.pivot("method", on_columns=methods, index=COMPANY_YEAR, values="core_earnings")
    return (
        years.join(wide, on=COMPANY_YEAR, how="left")
        .join(companies.select("cik", "sic"), on="cik", how="left")
        .sort(COMPANY_YEAR)
        .with_columns(
            in_panel=in_panel(companies),
            income_1=_shifted(INCOME, 1),
            income_2=_shifted(INCOME, 2),
        )
    )


def _shifted(column: str, years: int) -> pl.Expr:
    """The company's figure that many years on, if the row that far away is of that year."""
    apart = days("period_end", pl.col("period_end").shift(-years)) / years
    is_that_year = apart.is_between(*YEAR_DAYS) & (pl.col("cik").shift(-years) == pl.col("cik"))
    return pl.when(is_that_year).then(pl.col(column).shift(-years))


def _scaled(sample: pl.DataFrame, measures: list[str], size: str) -> pl.DataFrame:
    """Every year's dollars over this year's size, so that a split or a new issue moves nothing."""
    before = {f"{measure}_before": _shifted(measure, -1) for measure in measures}
    return (
        sample.with_columns(**before)
        .filter(pl.col(size) > 0)
        .select(*COMPANY_YEAR, pl.col(*measures, *before, "income_1", "income_2") / pl.col(size))
    )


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
