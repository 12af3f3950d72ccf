"""A pool that has learned from past outcomes, and its predictive distribution.

That distribution is the pool's own past errors, each over the size of error that its question led one to
expect. So it holds the error that all forecasters share, which no number of them can average away.

Rows are forecasts, in order of `question`. They have `forecaster`, `kind`, `forecast` and `trust`, and their
question's `scale` and any `risk_*` columns. Past rows also have its `outcome` and `year`.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs
from scipy.special import stdtrit

from corecast.learning.learners import Bounds, winsoriser
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.learning.storage import storable
from corecast.pooling.model import consensus
from corecast.pooling.model.record import Record, codes, forecaster_errors, learn
from corecast.pooling.model.rubin import Pooling, Priors

METHODS = ("corecast", "mean", "median", "inverse_variance", "best_forecaster")
PRIORS = Priors(
    relative_spread=0.1
)  # The record has explained the usual disagreement, so little spread is left.
YEAR_SD = 0.15  # the prior for how much whole years differ, in the log of their errors' size
FULL_RECORD, STUDENT_DEGREES = (
    100,
    8,
)  # With fewer errors, their shape leans on Student's with so many degrees.
ROWS_PER_RISK = 15
RIDGE = 4  # A risk's slope has a prior of about 0.5, so that risks which move together cannot run wild.
MAX_DEVIATION = 3  # A forecast counts as no further from the median than this many typical errors.
Engine = Literal["exact", "pymc"]

forecast = pl.col("forecast")


def trust(age: pl.Expr, half_life: float) -> pl.Expr:
    """A forecast's weight for its age: it halves every `half_life` days."""
    return pl.lit(0.5).pow((age / half_life).clip(0, 30))


@storable
class ErrorSize:
    """Gives the size of error to expect of each question."""

    floor: float
    bounds: Bounds
    centre: np.ndarray
    slopes: np.ndarray
    usual: float  # the log of the size at the centre

    def __call__(self, questions: pl.DataFrame) -> np.ndarray:
        risks = self.bounds(_risks(questions, self.floor)[:, : len(self.slopes)])
        return np.asarray(
            np.exp(self.usual + ((risks - self.centre) * self.slopes).sum(axis=1)) * _scale(questions)
        )


@storable
class Pool:
    """A way of combining forecasts, fitted to past outcomes."""

    method: str
    typical: ErrorSize  # before any pooling
    record: Record
    priors: Priors = PRIORS
    pooling: Pooling = "partial"
    size: ErrorSize | None = None  # of the pool's own error; None is the question's scale
    shape: np.ndarray | None = None  # the quantiles of that error over its size

    def adjusted(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows without their bias or wild values, and with the `se` that their weight implies."""
        typical, traits = self.typical(_questions(rows))[codes(rows["question"])], self.record.traits(rows)
        return rows.with_columns(
            forecast=_clipped_forecast(typical) - traits["bias"] * typical,
            se=pl.Series(typical * self.record.usual_se) / (rows["trust"] * traits["weight"]).sqrt(),
        )

    def centres(self, rows: pl.DataFrame) -> np.ndarray:
        """Each question's point forecast, by the pool's method."""
        if self.method == "corecast":
            return consensus.means(self.adjusted(rows), self.priors, self.pooling)
        se = pl.col("past_se")
        centre = {
            "mean": forecast.mean(),
            "median": forecast.median(),
            "inverse_variance": (forecast / se**2).sum() / (1 / se**2).sum(),
            "best_forecaster": forecast.get(se.arg_min()),
        }[self.method]
        past = self.record.forecasters
        worst = past["se"].to_numpy().max() * 1.001  # so that a newcomer is never the best
        rows = rows.with_columns(
            past_se=pl.col("forecaster").replace_strict(past["forecaster"], past["se"], default=worst)
        )
        return rows.group_by("question", maintain_order=True).agg(centre)["forecast"].to_numpy()

    def predict(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One row a question, with the quantiles of its outcome."""
        assert self.shape is not None
        questions = _questions(rows)
        quantiles = self.centres(rows)[:, None] + (self.size or _scale)(questions)[:, None] * self.shape
        return questions.select("question").hstack(
            pl.DataFrame(quantiles, list(QUANTILE_LEVELS), orient="row")
        )


def fit(
    past: pl.DataFrame,
    method: str = "corecast",
    engine: Engine = "exact",
    priors: Priors = PRIORS,
    pooling: Pooling = "partial",
) -> Pool:
    """Learn the forecasters' track record from past questions, then the distribution of the pool's errors."""
    questions = _questions(past)
    outcomes = questions["outcome"].to_numpy()
    typical = _fit_error_size(questions, outcomes - questions["middle"].to_numpy())
    unit = typical(questions)[codes(past["question"])]
    if method == "corecast":
        errors = past.with_columns(error=(_clipped_forecast(unit) - pl.col("outcome")) / unit)
        record = learn(errors) if engine == "exact" else _sampled(errors)
    else:
        errors = past.with_columns(error=(forecast - pl.col("outcome")) / unit)
        record = Record(forecaster_errors(errors).with_columns(bias=0.0, weight=1.0))
    pool = Pool(method, typical, record, priors, pooling)
    misses = outcomes - pool.centres(past)
    levels = np.array(list(QUANTILE_LEVELS.values()))
    if method == "mean":  # the plain baseline: the same interval for all, in units of their scale
        sizes = np.quantile(np.abs(misses) / _scale(questions), np.abs(2 * levels - 1), method="weibull")
        return replace(pool, shape=np.sign(levels - 0.5) * sizes)
    size = _fit_error_size(questions, misses)
    standard = misses / size(questions)
    empirical_weight = min(1, len(standard) / FULL_RECORD)
    student = stdtrit(STUDENT_DEGREES, levels) * np.abs(standard).mean()
    shape = (
        empirical_weight * np.quantile(standard, levels, method="weibull") + (1 - empirical_weight) * student
    )
    middle = empirical_weight * np.median(standard)
    shape = (shape - middle) * _widening_factor(standard, codes(questions["year"]))
    return replace(pool, size=size, shape=shape + middle * (method == "corecast"))


def _sampled(errors: pl.DataFrame) -> Record:
    from corecast.pooling.model.sampling import sample_record

    return sample_record(errors)


def _clipped_forecast(typical: np.ndarray) -> pl.Expr:
    """Each forecast, clipped to within `MAX_DEVIATION` typical errors of its question's median."""
    middle, reach = forecast.median().over("question"), pl.Series(MAX_DEVIATION * typical)
    return forecast.clip(middle - reach, middle + reach)


def _questions(rows: pl.DataFrame) -> pl.DataFrame:
    distinct = forecast.unique().sort()  # so that copies do not pass for agreement
    return rows.group_by("question", maintain_order=True).agg(
        (cs.by_name("scale", "outcome", "year", require_all=False) | cs.starts_with("risk_")).first(),
        middle=distinct.median(),
        disagreement=(distinct - distinct.median()).abs().mean(),
    )


def _scale(questions: pl.DataFrame) -> np.ndarray:
    return questions["scale"].to_numpy()


def _risks(questions: pl.DataFrame, floor: float) -> np.ndarray:
    apart = (pl.col("disagreement") / pl.col("scale") + floor).log()
    return questions.select(apart, cs.starts_with("risk_").cast(pl.Float64)).to_numpy()


def _fit_error_size(past: pl.DataFrame, misses: np.ndarray) -> ErrorSize:
    """Regress the log of the errors' size on the forecasters' disagreement and the questions' risks."""
    sizes = np.abs(misses) / _scale(past)
    floor = 0.1 * (np.median(sizes) or sizes.mean() or 1e-9)
    risks, logs = _risks(past, floor)[:, : max(1, past.height // ROWS_PER_RISK)], np.log(sizes + floor)
    bounds = winsoriser(risks)
    centre = bounds(risks).mean(axis=0)
    inputs = bounds(risks) - centre
    slopes = np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(len(centre)), inputs.T @ logs)
    return ErrorSize(floor, bounds, centre, slopes, logs.mean())


def _widening_factor(standard: np.ndarray, year: np.ndarray) -> float:
    """The factor that widens the intervals for a short track record.

    Whole years go wrong together, so a record of few years may have been lucky, however many rows it has. The
    intervals widen by one standard error of its size, and for what was fitted to those rows.
    """
    logs = np.log(np.abs(standard) + 0.1)
    gaps = np.bincount(year, logs - logs.mean()) / np.bincount(year)
    between = (2 * YEAR_SD**2 + (gaps**2).sum()) / (1 + len(gaps))
    return float(np.exp(np.sqrt(between / len(gaps)))) * (1 + 3 / len(standard))
