"""The `corecast` model leads the pool: it has its own distribution, and is far ahead of the other models."""

import polars as pl

from corecast.base.keys import FILING
from corecast.forecasting.targets import LEVELS
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.pooling.model import blend
from corecast.pooling.model.blend import Blend

LEADER = "corecast"
YEARS = 5  # of the record. The leader improves as it trains, so older years flatter the others.
QUANTILES = list(QUANTILE_LEVELS)


def with_leader(years: pl.DataFrame, forecasts: pl.DataFrame) -> pl.DataFrame:
    """Add a `leader_<target>` of quantiles, from its rows of `forecasts` at each 10-K."""
    for target in LEVELS:
        own = forecasts.filter(target=target).select(*FILING, pl.struct(QUANTILES).alias(f"leader_{target}"))
        years = years.join(own, on=FILING, how="left", maintain_order="left")
    return years


def apart(members: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The leader's rows, with its quantiles, and the other members'. With no quantiles it is one of those."""
    leads = (pl.col("kind") == LEADER) & pl.col("leader").is_not_null()
    rows = members.with_columns(has_analysts=(pl.col("kind") == "analyst").any().over("question"))
    return rows.filter(leads).unnest("leader"), members.filter(~leads)


def learn(leader: pl.DataFrame, others: pl.DataFrame) -> dict[bool, Blend]:
    """A blend for the questions that have analysts, and one for the rest. `others` is the others' pool."""
    rows = _beside(leader, others).filter(pl.col("year") > pl.max("year") - YEARS)
    return {
        has_analysts: blend.learn(
            *(part[name].to_numpy() for name in (QUANTILES, "others", "outcome", "scale", "year"))
        )
        for (has_analysts,), part in rows.group_by("has_analysts", maintain_order=True)
    }


def blended(blends: dict[bool, Blend], leader: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Each question's blend of the leader with the others' pool, or else the leader, or else that pool."""
    found = []
    for (has_analysts,), part in _beside(leader, others).group_by("has_analysts", maintain_order=True):
        mixed = blends.get(has_analysts, Blend())(part[QUANTILES].to_numpy(), part["others"].to_numpy())
        found.append(part.select("question").hstack(pl.DataFrame(mixed, QUANTILES, orient="row")))
    rows = pl.concat([*found, leader.select("question", *QUANTILES), others], how="diagonal")
    return rows.unique("question", keep="first", maintain_order=True)


def _beside(leader: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The leader's rows for which the others have been pooled by their record."""
    pooled = others.drop_nulls("lo80").select("question", others="estimate")
    return leader.join(pooled, on="question", maintain_order="left")
