"""What a model costs and takes, and the requests that it accepts."""

import logging
import re
from dataclasses import dataclass, replace

from corecast.base.errors import CorecastError
from corecast.llm.messages import Reply, Usage
from corecast.llm.settings import LLMSettings

BATCH_DISCOUNT = 0.5
LONG_PROMPT = 272_000  # tokens, beyond which GPT-6 charges more
LONGEST_REPLY = 128_000  # tokens that a model is taken to be able to write when nothing caps it
log = logging.getLogger("corecast")


@dataclass(frozen=True)
class LanguageModel:
    """A model's prices, in dollars a million tokens, and its context window."""

    input: float
    cached: float
    output: float
    context: int = 112_000  # input tokens that leave room for a reply
    reasons: bool = False  # GPT-6, which takes no temperature and has surcharges
    ends: str | None = None  # the day on which its maker shuts it down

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
    "gpt-4o": LanguageModel(2.50, 1.25, 10, ends="2027-01-14"),
}
CURRENT = ", ".join(name for name, model in KNOWN.items() if not model.ends)


def _undated(name: str) -> str:
    return re.sub(r"-\d{4}-\d\d-\d\d$", "", name)


def find_model(name: str) -> LanguageModel | None:
    return KNOWN.get(_undated(name))


def reasons(name: str) -> bool:
    """Whether the name is that of one of OpenAI's reasoning models."""
    return bool(re.match(r"gpt-[5-9]|o\d", name))


def author(reply: Reply, asked: str) -> str:
    """The model that wrote a reply. That is the one asked, if the reply names no model or a version of it."""
    named = reply.response.get("model")
    if not (isinstance(named, str) and named.strip() and named.isprintable()):
        return asked
    ours, theirs = (
        _undated(name).lower().rpartition("/")[2].removesuffix("-latest") for name in (asked, named)
    )
    is_version = ours not in KNOWN and (ours in theirs or theirs in ours)
    return asked if ours == theirs or is_version else _undated(named)


def chosen_model(settings: LLMSettings, is_openai: bool) -> LanguageModel:
    """The chosen model's prices and window. The settings override what is known.

    Only the user can say that a model is free, as a server on this machine may be a proxy for a paid one.
    """
    name, prices = settings.llm_model, settings.llm_prices
    model = find_model(name)
    if not (model or prices):
        raise CorecastError(
            f"The price of {name} is unknown, so its cost cannot be capped. If it runs on your own machine, "
            "set CORECAST_LLM_PRICES=0. Otherwise set that to its dollars a million input and output tokens, "
            f"such as 0.1,0.5, or use one of: {CURRENT}."
        )
    if is_openai and prices and not any(prices):
        raise CorecastError("CORECAST_LLM_PRICES is 0, but OpenAI charges. Unset it, or set OPENAI_BASE_URL.")
    model = model or LanguageModel(0, 0, 0, reasons=reasons(name))
    if model.ends:
        log.warning("OpenAI's shutdown date for %s is %s. Move to one of: %s.", name, model.ends, CURRENT)
    if prices:
        model = replace(model, input=prices[0], cached=prices[0], output=prices[1])
    return replace(model, context=settings.llm_context or model.context)
