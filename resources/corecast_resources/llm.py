"""The language model as a resource. Its config is one run's order, and by default that asks nothing."""

from dataclasses import dataclass

import dagster as dg

from corecast.core_earnings.readings.order import METHODS, Order
from corecast.llm.session import Session
from corecast.settings import Settings


@dataclass(frozen=True)
class LLM:
    order: Order
    settings: Settings

    def session(self) -> Session:
        """The key is read from the environment, and is never a part of any config."""
        cap = self.settings.max_cost if self.order.max_cost is None else self.order.max_cost
        return Session(self.settings.model_copy(update={"max_cost": cap}), self.settings.home)


def _optional(kind: object, description: str) -> dg.Field:
    return dg.Field(kind, is_required=False, description=description)


@dg.resource(
    required_resource_keys={"settings"},
    config_schema={
        "methods": _optional([str], f"Any of {', '.join(METHODS)}. With none, no money is spent."),
        "companies": _optional([int], "The CIKs whose 10-Ks are read"),
        "folder": _optional(str, "With no companies: read those whose documents are in this folder"),
        "years": _optional([int], "The first and last fiscal year; by default only the latest 10-K"),
        "quarters": _optional(bool, "`grounded` also reads the 10-Qs since the latest 10-K, or in `years`"),
        "reread": _optional(bool, "Ask again where this release's request differs from the answered one"),
        "max_cost": _optional(float, "The most dollars to spend"),
        "batch": _optional(bool, "Use the Batch API"),
        "export_requests": _optional(str, "Write the requests to this JSONL file instead of sending them"),
        "import_replies": _optional(str, "Read replies from this JSONL file instead of asking"),
        "scheduled": _optional(bool, "Draw on the `monthly_cost` setting, and send only what fits"),
    },
    description="OpenAI or a compatible server, and what this run may ask of it.",
)
def llm(context: dg.InitResourceContext) -> LLM:
    return LLM(Order(**context.resource_config), context.resources.settings)
