"""What a model costs and takes, and the requests that it accepts."""

import re
from dataclasses import dataclass, replace

from corecast.base.errors import CorecastError
from corecast.llm.messages import Usage
from corecast.llm.settings import LLMSettings

BATCH_DISCOUNT = 0.5
LONG_PROMPT = 272_000  # tokens, beyond which GPT-6 charges more


@dataclass(frozen=True)
class LanguageModel:
    """A model's prices, in dollars a million tokens, and its context window."""

    input: float
    cached: float
    output: float
    context: int = 112_000  # input tokens that leave room for a reply
    reasons: bool = False  # GPT-6, which takes no temperature and has surcharges

    def cost(self, usage: Usage, batch: bool = False) -> float:
        fresh = usage.input - usage.cached + 0.25 * usage.cache_writes * self.reasons
        is_long = self.reasons and usage.input > LONG_PROMPT
        inputs = (fresh * self.input + usage.cached * self.cached) * (2 if is_long else 1)
        outputs = usage.output * self.output * (1.5 if is_long else 1)
        return (inputs + outputs) / 1e6 * (BATCH_DISCOUNT if batch else 1)


KNOWN = {  # OpenAI's list prices in January 2027
    "gpt-6-luna": LanguageModel(0.10, 0.01, 0.50, 922_000, reasons=True),
    "gpt-6.1-terra": LanguageModel(1, 0.05, 5, 922_000, reasons=True),
    "gpt-6.2-sol": LanguageModel(2, 0.10, 10, 922_000, reasons=True),
    "gpt-6.3-astra": LanguageModel(8, 0.40, 40, 922_000, reasons=True),
    "gpt-4o": LanguageModel(2.50, 1.25, 10),
}


def find_model(settings: LLMSettings, is_local: bool) -> LanguageModel:
    """The chosen model's prices and window.

    The settings override what is known. An unknown model is free only on this machine.
    """
    name = settings.llm_model
    model = KNOWN.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name))
    if not (model or settings.llm_prices or is_local):
        raise CorecastError(
            f"The price of {name} is unknown, so its cost cannot be capped. Set CORECAST_LLM_PRICES to its "
            f"dollars a million input and output tokens, such as 0.1,0.5, or use one of: {', '.join(KNOWN)}."
        )
    model = model or LanguageModel(0, 0, 0, reasons=bool(re.match(r"gpt-[5-9]|o\d", name)))
    if settings.llm_prices:
        price, output = settings.llm_prices
        model = replace(model, input=price, cached=price, output=output)
    return replace(model, context=settings.llm_context or model.context)
