"""The JSON that `grounded` asks for. Saved replies have this shape, so fields may be added, never changed."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from corecast.core_earnings.categories import CATEGORIES, UNTAGGED
from corecast.llm.messages import Json, NoReply, without_reasoning

CATEGORY_NAMES = [name for name in CATEGORIES if name not in ("minority_interest", *UNTAGGED)]


class Claim(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    quote: str
    amount: str


class Item(Claim):
    description: str
    category: str
    effect: Literal["charge", "gain"]
    printed_as: Literal["dollars", "per_share", "tax_rate", "foreign_currency"] = "dollars"
    part_of: str | None = None  # the description of the item that includes this one
    is_untaxed: bool = False
    is_after_tax: bool = False
    in_discontinued_operations: bool = False
    tax_effect: Claim | None = None
    after_tax_amount: Claim | None = None
    minority_share: Claim | None = None


class Answer(BaseModel):
    items: list[Item]
    net_income: Claim | None = None
    diluted_eps: Claim | None = None
    diluted_shares: Claim | None = None
    no_tax_quote: str | None = None


def parse_answer(reply: str) -> Answer:
    """Parse and validate a reply, or raise NoReply.

    A server that ignores the schema may wrap the object in reasoning, prose or a code fence.
    """
    text = without_reasoning(reply)
    try:
        return Answer.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the whole"
        raise NoReply(f"the reply is not the JSON asked for ({where}: {first['msg']})") from None


def _strict(schema: Any) -> Any:
    """The schema as OpenAI's strict mode wants it: every property required, no others, and no defaults."""
    if not isinstance(schema, dict):
        return [_strict(each) for each in schema] if isinstance(schema, list) else schema
    kept = {name: _strict(value) for name, value in schema.items() if name not in ("title", "default")}
    closed = {"required": list(kept.get("properties", ())), "additionalProperties": False}
    return kept | closed if kept.get("type") == "object" else kept


SCHEMA: Json = _strict(Answer.model_json_schema())
SCHEMA["$defs"]["Item"]["properties"]["category"]["enum"] = CATEGORY_NAMES
