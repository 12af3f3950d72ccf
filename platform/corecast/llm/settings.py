"""How a model is asked. What one run asks is no setting: see `corecast.core_earnings.readings.order`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt, field_validator
from pydantic_settings import NoDecode

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
OWN_PARAMETERS = {"model", "messages", "n", "stream", "max_tokens", "max_completion_tokens", "service_tier"}


class LLMSettings(BaseModel):
    max_cost: Amount = Field(2.0, description="The most dollars that one run with `--llm` may spend")
    monthly_cost: Amount = Field(0, description="The most dollars that `scheduled_llm` may spend in a month")
    llm_model: str = Field("gpt-6-luna", description="The model that `--llm` asks")
    llm_prices: Annotated[tuple[Amount, Amount] | None, NoDecode] = Field(
        None,
        description="Dollars a million input and output tokens, such as `0.1,0.5`, or `0` for a model on "
        "your own machine; OpenAI's are known",
    )
    llm_context: PositiveInt | None = Field(
        None, description="The input tokens that the model takes; OpenAI's are known, and others get 112,000"
    )
    llm_max_output: PositiveInt = Field(16_000, description="The most tokens in a reply, reasoning included")
    llm_overflow: Literal["sections", "truncate", "refuse"] = Field(
        "sections", description="For a filing too long for the model: `sections`, `truncate` or `refuse`"
    )
    llm_parameters: Annotated[dict[str, Any] | None, NoDecode] = Field(
        None, description='More fields for each request, such as `{"reasoning_effort": "low"}`'
    )
    llm_prompts: Path | None = Field(None, description="A folder of your own prompts")
    llm_mask: bool = Field(False, description="Hide the company's name and the years from the model")
    llm_concurrency: PositiveInt = Field(8, description="Calls under way at once")
    llm_requests_per_minute: PositiveInt = Field(500, description="The most calls a minute")
    llm_tokens_per_minute: PositiveInt = Field(500_000, description="The most input tokens a minute")
    llm_timeout: Amount = Field(600, gt=0, description="Seconds to wait for a reply")
    llm_batch_wait: Amount = Field(600, description="Seconds that a run with `--batch` waits for its batches")

    @field_validator("llm_prices", mode="before")
    @classmethod
    def _pair(cls, value: Any) -> Any:
        pair = re.findall(r"[^\s,;$\[\]]+", value) if isinstance(value, str) else value
        if pair in (0, ["0"]):
            return 0, 0
        if pair is not None and not (isinstance(pair, list | tuple) and len(pair) == 2):
            raise ValueError("give the prices of input and of output, such as 0.1,0.5, or 0 for a free model")
        return pair

    @field_validator("llm_parameters", mode="before")
    @classmethod
    def _not_ours(cls, value: Any) -> Any:
        value = json.loads(value) if isinstance(value, str) else value
        if isinstance(value, dict) and (taken := sorted(OWN_PARAMETERS & set(value))):
            raise ValueError(f"leave out {', '.join(taken)}, on which the cost cap relies")
        return value
