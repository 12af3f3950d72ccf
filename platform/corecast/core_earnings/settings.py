"""The settings of core earnings."""

from pathlib import Path

from pydantic import Field

from corecast.llm.settings import LLMSettings
from corecast.sources.settings import SourceSettings


class CoreEarningsSettings(LLMSettings, SourceSettings):
    labels: Path | None = Field(None, description="A CSV of labelled non-recurring items to score against")
    overrides: Path | None = Field(None, description="A CSV of your own decisions on non-recurring items")
    scheduled_llm: str | None = Field(
        None, description="The methods with which `corecast ui` reads named companies' latest 10-Ks each day"
    )
