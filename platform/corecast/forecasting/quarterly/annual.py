"""The `corecast` rows of the annual tables, which are those of `forecasts` at each 10-K."""

import polars as pl

from corecast.base.keys import FILING
from corecast.forecasting.inputs.columns import FEATURE, columns
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.targets import DIRECTIONS, LEVELS
from corecast.forecasting.training import too_few
from corecast.learning.fits import Fit
from corecast.learning.quantiles import QUANTILE_LEVELS, chance_above
from corecast.learning.storage import storable
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.problems import flag

AT_YEAR_END = "model = 'corecast' AND horizon = 'next_12_months' AND fiscal_quarter = 4"  # of `forecasts`
VALUES = [*QUANTILE_LEVELS, "chance_up", "drivers"]
INPUTS = columns(f"{name}_{target}" for name in VALUES for target in LEVELS)
ENDS = {"": "estimate", "_q10": "lo80", "_q25": "lo50", "_q75": "hi50", "_q90": "hi80"}
NO_FORECAST = "no forecast: the problems of `forecasts` say why"
NO_EPS = "no per-share forecast: reported EPS or the share count is unknown"


def read_forecasts(forecasts: Slice) -> pl.DataFrame:
    return forecasts.matching(AT_YEAR_END).select([*FILING, "target", *VALUES, "from_document"]).read()


def with_forecasts(years: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """The company-years with the `INPUTS`, from `read_forecasts`."""
    years = years.drop(INPUTS, strict=False)
    for target in LEVELS:
        own = forecasts.filter(target=target).select(
            *FILING, **{f"{FEATURE}{name}_{target}": name for name in VALUES}
        )
        years = years.join(own, on=FILING, how="left", maintain_order="left")
    return years


def _of(name: str, target: str = "net_income") -> pl.Expr:
    return pl.col(f"{FEATURE}{name}_{target}")


def _levels(past: pl.DataFrame) -> Fit:
    return Fit(_Levels(too_few(past)), {"net_income": _importance(past)})


def _directions(past: pl.DataFrame) -> Fit:
    return Fit(_Directions(too_few(past)), dict.fromkeys(DIRECTIONS, _importance(past)))


LEVEL_MODEL, DIRECTION_MODEL = EarningsModel(_levels, INPUTS), EarningsModel(_directions, INPUTS)


@storable
class _Levels:
    shortage: str | None

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        ends = {target + end: _of(name, target) for target in LEVELS for end, name in ENDS.items()}
        lacks_eps = (_of("estimate", "eps").is_null(), Code.NO_PER_SHARE_FORECAST, NO_EPS)
        return _flagged(rows.with_columns(**ends), self.shortage, lacks_eps)


@storable
class _Directions:
    """Unknown EPS takes net income's chance of a rise, and has none against its drift."""

    shortage: str | None

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        quantiles = rows.select(_of(name, "eps") for name in QUANTILE_LEVELS).to_numpy()
        with_drift = (rows["eps_diluted"] + rows["eps_drift"]).to_numpy()
        chances = (
            pl.coalesce(_of("chance_up", "eps"), _of("chance_up")),
            pl.lit(pl.Series(chance_above(quantiles, with_drift).round(6), nan_to_null=True)),
        )
        rows = pl.concat(
            rows.with_columns(target=pl.lit(target), probability=chance)
            for target, chance in zip(DIRECTIONS, chances, strict=True)
        )
        return _flagged(rows, self.shortage).filter(pl.col("omitted") | pl.col("probability").is_not_null())


def _flagged(rows: pl.DataFrame, shortage: str | None, *cases: tuple[pl.Expr, Code, str]) -> pl.DataFrame:
    """The rows with their problems. A year in which nothing could be trained has one, about no company."""
    is_missing = _of("estimate").is_null()
    is_untrained = is_missing.all() & pl.lit(shortage is not None)
    untrained = is_untrained, Code.TOO_LITTLE_HISTORY, shortage or ""
    return rows.with_columns(
        *flag(untrained, (is_missing, Code.UNKNOWN_INPUT, NO_FORECAST), *cases),
        *(pl.when(~is_untrained).then(name).alias(name) for name in FILING),
        omitted=is_missing,
        drivers=_of("drivers"),
    )


def _importance(past: pl.DataFrame) -> dict[str, float]:
    """How often each feature was among the drivers of the past forecasts."""
    named = past.select(_of("drivers").str.extract_all(r"\w+").explode().drop_nulls()).to_series()
    return dict(named.value_counts().sort(named.name).rows())
