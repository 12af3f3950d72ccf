"""The pooling methods, as walk-forward models of the `candidates`."""

from functools import partial

import polars as pl

from corecast.forecasting import analysts
from corecast.forecasting.inputs import FEATURE, columns
from corecast.forecasting.models import Fitted, Model
from corecast.forecasting.outcomes import SCALES
from corecast.forecasting.sample import too_few
from corecast.pooling import predictive
from corecast.pooling.candidates import CORE, FEATURES, READ, RETURN
from corecast.pooling.intervals import ENDS
from corecast.pooling.rubin import Priors
from corecast.pooling.settings import PoolSettings

UPDATED = "corecast_updated"
DIGITS = {"net_income": 0, "eps": 6, RETURN: 6}
FLOOR = 0.002  # of assets

assets, income = pl.col("total_assets"), pl.col("net_income")
SIZES = {  # each a share of assets
    "range": pl.col("stated_range") / assets,
    "income": income / assets,
    "change": (income - pl.col("net_income_prior")) / assets,
    "gap": (pl.col(CORE) - income) / assets,
} | {name: pl.col(FEATURE + name).cast(pl.Float64) for name in FEATURES}
RISKS = {f"risk_{name}": (size.abs() + FLOOR).log() for name, size in SIZES.items()} | {
    "risk_size": assets.log(),
    "risk_loss": income < 0,
}


def methods(settings: PoolSettings) -> dict[str, Model]:
    chosen = PoolSettings(**settings.model_dump(include=set(PoolSettings.model_fields)))

    def model(method: str, offers: str) -> Model:
        rows = partial(_offering, offers)
        return Model(partial(_fit, method, chosen), columns(FEATURES), rows, version=repr(chosen))

    found = {method: model(method, "offers") for method in predictive.METHODS}
    return found | {UPDATED: model("corecast", "updated_offers")}


def _offering(offers: str, rows: pl.DataFrame) -> pl.DataFrame:
    day = pl.col("known_at") if offers == "offers" else analysts.closes
    return rows.with_columns(offers=offers, known_at=day).drop("updated_offers").drop_nulls("offers")


def _fit(method: str, settings: PoolSettings, past: pl.DataFrame) -> Fitted:
    pools: dict[str, predictive.Pool | str] = {}
    for target in DIGITS:
        # What an LLM read never trains, or reading one company would move the others.
        record = _offers(past, target, settings, read=False, outcome=pl.col(f"next_{target}"))
        record = _since_all_began(record.drop_nulls(["outcome", "scale"]))
        priors = Priors(relative_spread=settings.pool_prior_spread)
        pools[target] = too_few(record.unique("question")) or predictive.fit(
            record, method, settings.pool_engine, priors
        )

    def predict(rows: pl.DataFrame) -> pl.DataFrame:
        pooled = pl.concat(_predict(pool, _offers(rows, t, settings), t) for t, pool in pools.items())
        if method != "corecast":  # its rivals lack an interval for the same reasons
            pooled = pooled.drop("reason")
        return rows.drop("offers").with_row_index("question").join(pooled, on="question")

    return Fitted(predict)


def _since_all_began(record: pl.DataFrame) -> pl.DataFrame:
    """The years before a model joined were another pool's, so they are left out once they can be spared."""
    began = record.filter(pl.col("kind") != "analyst").group_by("kind").agg(pl.min("year"))["year"].max()
    recent = record.filter(pl.col("year") >= (began or 0))
    return record if too_few(recent.unique("question")) else recent


def _predict(pool: predictive.Pool | str, offers: pl.DataFrame, target: str) -> pl.DataFrame:
    """With no pool, for the reason given, or with no scale, the estimate is the median."""
    shortage = pool if isinstance(pool, str) else "the share count is unknown"
    found = offers.group_by("question").agg(
        estimate=pl.median("forecast"),
        reason=pl.lit(f"{target} is a plain median with no interval: {shortage}"),
    )
    scaled = offers.drop_nulls("scale")
    if not isinstance(pool, str) and scaled.height:
        # A new model sits out until it has a record. It may be wild, and its errors are in no interval yet.
        counts = pl.col("kind").is_in(["analyst", *pool.record.forecasters["kind"]])
        scaled = scaled.filter(counts | ~counts.any().over("question"))
        found = pl.concat(
            [pool.predict(scaled), found.join(scaled, on="question", how="anti")], how="diagonal"
        )
    ends = (pl.col(name) if name in found else pl.lit(None, pl.Float64).alias(name) for name in ENDS)
    return found.select(
        "question", "reason", *(end.round(DIGITS[target]) for end in ends), target=pl.lit(target)
    )


def _offers(
    rows: pl.DataFrame, target: str, settings: PoolSettings, read: bool = True, **more: pl.Expr
) -> pl.DataFrame:
    """One row a forecast. The measures of core earnings share one voice and one record: their mean."""
    scale = SCALES.get(target, pl.lit(1.0))
    is_measure, kind = pl.col("forecaster") == CORE, pl.col("kind")
    return (
        rows.with_row_index("question")
        .select(
            "question",
            "cik",
            "offers",
            year="fiscal_year",
            scale=pl.when(scale.is_finite() & (scale > 0)).then(scale),
            **RISKS,
            **more,
        )
        .explode("offers")
        .unnest("offers")
        .filter(pl.col("target") == target, (kind != READ) | read)
        .with_columns(
            forecast=pl.when(is_measure)
            .then(pl.mean("forecast").over("question", is_measure))
            .otherwise("forecast"),
            kind=kind.replace(READ, CORE),
            trust=predictive.trust(pl.col("age"), settings.pool_half_life),
        )
        .filter(~is_measure | pl.struct("question", "forecaster").is_first_distinct())
    )
