"""The settings of the earnings models."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator


class ForecastSettings(BaseModel):
    models: str | None = Field(
        None, description="The earnings models to run, with commas between; by default all"
    )
    grid: Literal["quick", "full"] = Field(
        "quick",
        description="`full` tunes `random_forest` and `boosting` on the paper's grids, which takes hours",
    )
    protocol: Literal["expanding", "rolling"] = Field(
        "expanding",
        description="`rolling` trains those two on two years and tunes them on the third, as the paper does",
    )
    plugin: Path | None = Field(
        None, description="A Python file with your own features, estimators and assets"
    )

    @field_validator("models", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return ",".join(map(str, value)) if isinstance(value, list) else value

    @property
    def chosen_models(self) -> set[str] | None:
        """The names in `models`, or None for all. The pool and the scores always need three baselines."""
        if not self.models:
            return None
        return {
            "random_walk",
            "seasonal_random_walk",
            "core_earnings",
            *self.models.lower().replace(",", " ").split(),
        }
