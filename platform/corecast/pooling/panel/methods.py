"""The pooling methods, as walk-forward models of the company-years and their members."""

from functools import partial

import polars as pl

from corecast.forecasting.inputs.columns import FEATURE, columns
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.targets import LEVELS, SCALES
from corecast.forecasting.training import too_few
from corecast.learning.fits import Fit
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.learning.storage import storable
from corecast.market.estimates import window_closes
from corecast.pooling.model import predictive
from corecast.pooling.model.blend import Blend
from corecast.pooling.model.rubin import Priors
from corecast.pooling.panel import leader
from corecast.pooling.panel.members import BY_DOCUMENT, CORE_MODEL, FEATURES, RETURN
from corecast.pooling.settings import PoolSettings
from corecast.store.codes import Code

UPDATED = "corecast_updated"
DIGITS = {"net_income": 0, "eps": 6, RETURN: 6}
LOWEST = {RETURN: -1.0}  # A shareholder can lose no more than everything.
FLOOR = 0.002  # of assets

assets, income = pl.col("total_assets"), pl.col("net_income")
SIZES = {  # each a share of assets
    "range": pl.col("stated_range") / assets,
    "income": income / assets,
    "change": (income - pl.col("net_income_prior")) / assets,
    "gap": (pl.col(CORE_MODEL) - income) / assets,
} | {name: pl.col(FEATURE + name).cast(pl.Float64) for name in FEATURES}
RISKS = {f"risk_{name}": (size.abs() + FLOOR).log() for name, size in SIZES.items()} | {
    "risk_size": assets.log(),
    "risk_loss": income < 0,
}


def methods(settings: PoolSettings) -> dict[str, EarningsModel]:
    chosen = PoolSettings(**settings.model_dump(include=set(PoolSettings.model_fields)))

    def model(method: str, members: str) -> EarningsModel:
        rows = partial(_using, members)
        return EarningsModel(partial(_fit, method, chosen), columns(FEATURES), rows)

    found = {method: model(method, "members") for method in predictive.METHODS}
    return found | {UPDATED: model("corecast", "updated_members")}


def _using(members: str, rows: pl.DataFrame) -> pl.DataFrame:
    day = pl.col("known_at") if members == "members" else window_closes
    return rows.with_columns(members=members, known_at=day).drop("updated_members").drop_nulls("members")


@storable
class _Target:
    """How one target is pooled."""

    name: str
    pool: predictive.Pool | str  # or why there is none
    blends: dict[bool, Blend] | None = None  # with a leader, which is then not in the pool

    def __call__(self, members: pl.DataFrame) -> pl.DataFrame:
        if self.blends is None:
            found = _pooled(self.pool, members, self.name)
        else:
            own, others = leader.apart(members)
            found = leader.blended(self.blends, own, _pooled(self.pool, others, self.name))
        quantiles = pl.col(*QUANTILE_LEVELS).clip(LOWEST.get(self.name)).round(DIGITS[self.name])
        return found.with_columns(quantiles, target=pl.lit(self.name))


@storable
class _Method:
    name: str
    targets: list[_Target]
    half_life: float

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        pooled = pl.concat(
            (each(_members(rows, each.name, self.half_life)) for each in self.targets), how="diagonal"
        )
        if self.name != "corecast":  # its rivals need not repeat why an interval is missing
            pooled = pooled.drop("code", "reason")
        return rows.drop("members").with_row_index("question").join(pooled, on="question")


def _fit(method: str, settings: PoolSettings, past: pl.DataFrame) -> Fit:
    targets = [_fit_target(method, settings, past, target) for target in DIGITS]
    return Fit(_Method(method, targets, settings.pool_half_life))


def _fit_target(method: str, settings: PoolSettings, past: pl.DataFrame, target: str) -> _Target:
    def pool_of(members: pl.DataFrame) -> predictive.Pool | str:
        recent, priors = _since_all_began(members), Priors(relative_spread=settings.pool_prior_spread)
        return too_few(recent.unique("question")) or predictive.fit(
            recent, method, settings.pool_engine, priors
        )

    # What an LLM read never trains, or reading one company would move the others.
    outcome = pl.col(f"next_{target}")
    record = _members(past, target, settings.pool_half_life, with_documents=False, outcome=outcome)
    record = record.drop_nulls(["outcome", "scale"])
    if method != "corecast" or target not in LEVELS:
        return _Target(target, pool_of(record))
    own, others = leader.apart(record)
    pool = pool_of(others)
    return _Target(target, pool, leader.learn(own, _pooled(pool, others, target)))


def _since_all_began(record: pl.DataFrame) -> pl.DataFrame:
    """The record since the newest model joined, if that is enough. The years before were another pool's."""
    began = record.filter(pl.col("kind") != "analyst").group_by("kind").agg(pl.min("year"))["year"].max()
    recent = record.filter(pl.col("year") >= (began or 0))
    return record if too_few(recent.unique("question")) else recent


def _pooled(pool: predictive.Pool | str, members: pl.DataFrame, target: str) -> pl.DataFrame:
    """The pooled forecasts. With no pool, for the reason given, or with no scale, each is a plain median."""
    code = Code.NO_TRACK_RECORD if isinstance(pool, str) else Code.NO_ERROR_SCALE
    shortage = pool if isinstance(pool, str) else code.meaning
    found = members.group_by("question").agg(
        **dict.fromkeys(QUANTILE_LEVELS, pl.lit(None, pl.Float64)) | {"estimate": pl.median("forecast")},
        code=pl.lit(code.value),
        reason=pl.lit(f"{target} is a plain median with no interval: {shortage}"),
    )
    scaled = members.drop_nulls("scale")
    if not isinstance(pool, str) and scaled.height:
        # A new model sits out until it has a record. It may be wild, and its errors are in no interval yet.
        counts = pl.col("kind").is_in(["analyst", *pool.record.forecasters["kind"]])
        scaled = scaled.filter(counts | ~counts.any().over("question"))
        found = pl.concat(
            [pool.predict(scaled), found.join(scaled, on="question", how="anti")], how="diagonal"
        )
    return found


def _members(
    rows: pl.DataFrame, target: str, half_life: float, with_documents: bool = True, **more: pl.Expr
) -> pl.DataFrame:
    """One row a forecast. The best measure of core earnings speaks with the `xbrl` measure's record."""
    scale = SCALES.get(target, pl.lit(1.0))
    is_measure, kind = pl.col("forecaster") == CORE_MODEL, pl.col("kind")
    return (
        rows.with_row_index("question")
        .select(
            "question",
            "cik",
            "members",
            *([pl.col(f"leader_{target}").alias("leader")] if target in LEVELS else []),
            year="fiscal_year",
            scale=pl.when(scale.is_finite() & (scale > 0)).then(scale),
            **RISKS,
            **more,
        )
        .explode("members")
        .unnest("members")
        .filter(pl.col("target") == target, (kind != BY_DOCUMENT) | with_documents)
        .with_columns(
            forecast=pl.when(is_measure)
            .then(
                pl.col("forecast")
                .drop_nulls()
                .last()
                .over("question", is_measure, order_by=kind == BY_DOCUMENT)
            )
            .otherwise("forecast"),
            kind=kind.replace(BY_DOCUMENT, CORE_MODEL),
            trust=predictive.trust(pl.col("age"), half_life),
        )
        .filter(~is_measure | pl.struct("question", "forecaster").is_first_distinct())
    )
