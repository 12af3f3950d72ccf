"""The settings of the return models, which `Settings` inherits."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt, field_validator
from pydantic_settings import NoDecode

from corecast.base.errors import CorecastError

QUICK = ("ols3", "pls", "pcr", "elastic_net", "random_forest", "boosting", "rank_boosting")
ALL = ("ols", *QUICK[:4], "splines", *QUICK[4:], *(f"nn{layers}" for layers in range(1, 6)))


class ReturnSettings(BaseModel):
    return_models: Annotated[tuple[str, ...], NoDecode] = Field(
        QUICK, description="The return models to fit: `quick`, `all`, or names such as `pls,nn3`"
    )
    return_grid: Literal["quick", "paper"] = Field(
        "quick", description="How widely they are tuned. `paper` takes hours"
    )
    simulations: PositiveInt = Field(10, description="Repetitions of each world in `return_simulations`")

    @field_validator("return_models", mode="before")
    @classmethod
    def _known_models(cls, value: Any) -> Any:
        words = value.replace(",", " ").split() if isinstance(value, str) else value
        groups = {"quick": QUICK, "all": ALL}
        names = {name for word in words for name in groups.get(str(word).lower(), [str(word).lower()])}
        if not names or names - set(ALL):
            raise ValueError(f"give quick, all, or some of {', '.join(ALL)}")
        return tuple(name for name in ALL if name in names)


def check_installed(models: Iterable[str]) -> None:
    """Refuse the networks where JAX is not installed."""
    if any(name.startswith("nn") for name in models) and not find_spec("jax"):
        raise CorecastError(
            'The return models nn1 to nn5 need JAX. Install corecast\'s extra: pip install ".[networks]".'
        )
