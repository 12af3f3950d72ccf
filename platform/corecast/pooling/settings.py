"""The settings of the pool, which `Settings` inherits."""

from typing import Literal

from pydantic import BaseModel, Field, PositiveFloat


class PoolSettings(BaseModel):
    pool_engine: Literal["exact", "pymc"] = Field(
        "exact", description="`pymc` samples each forecaster's bias and skill, heavy tails and herding"
    )
    pool_half_life: PositiveFloat = Field(90, description="The days in which a forecast's weight halves")
    pool_prior_spread: PositiveFloat = Field(
        0.1, description="The scale of the prior on the spread of views, over the forecasts' own scatter"
    )
