"""Requests and replies, in the chat completions format that every compatible server speaks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from corecast.llm.tokens import count_tokens

Json = dict[str, Any]
TOKEN_MARGIN = 2  # No tokenizer in use needs twice the estimate for English text and tables.
SMALLEST_WINDOW = 1024  # A lower count is that of a server which does not count cached tokens.


class NoReply(Exception):
    """Why a request has no usable reply. It concerns one filing, and the others go on."""


class Usage(NamedTuple):
    """The token counts of one call."""

    input: int = 0
    output: int = 0
    cached: int = 0  # of the input
    cache_writes: int = 0  # of the input


@dataclass(frozen=True)
class Conversation:
    """The user's turns of one thread. Each is sent with the replies to those before it."""

    system: str
    turns: Sequence[str]
    schema: Json | None = None  # of the replies

    def messages(self, replies: Sequence[str]) -> list[dict[str, str]]:
        thread = [{"role": "system", "content": self.system}]
        for turn, reply in zip(self.turns, [*replies, None], strict=False):
            thread.append({"role": "user", "content": turn})
            thread += [] if reply is None else [{"role": "assistant", "content": reply}]
        return thread

    def input_tokens(self, reply: int = 0) -> list[int]:
        """The estimated input tokens of each call, if every reply has `reply` tokens."""
        total = count_tokens(self.system + (json.dumps(self.schema) if self.schema else "")) - reply
        return [total := total + reply + count_tokens(turn) for turn in self.turns]


@dataclass(frozen=True)
class Request:
    model: str
    messages: list[dict[str, str]]
    max_output: int
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """A digest of all that shapes the reply. Replies are filed under it, so it must never change."""
        asked = {"model": self.model, "messages": self.messages, **self.parameters}
        return sha256(json.dumps(asked, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    @cached_property
    def tokens(self) -> int:
        return sum(count_tokens(message["content"]) for message in self.messages)

    @property
    def worst_usage(self) -> Usage:
        """The most tokens that this request could be billed for."""
        most = TOKEN_MARGIN * (self.tokens + count_tokens(json.dumps(dict(self.parameters))))
        return Usage(most, self.max_output, cache_writes=most)

    @property
    def body(self) -> Json:
        cap = {"max_completion_tokens": self.max_output}
        return {"model": self.model, "messages": self.messages, **cap, **self.parameters}


@dataclass(frozen=True)
class Reply:
    """A server's answer as it came, whatever its shape."""

    response: Json
    max_output: int  # the cap that it was asked under
    dollars: float = 0.0

    @property
    def usage(self) -> Usage:
        paths: list[tuple[str, ...]] = [("prompt_tokens",), ("completion_tokens",)]
        paths += [("prompt_tokens_details", part) for part in ("cached_tokens", "cache_write_tokens")]
        counts = (dig(self.response, "usage", *path) for path in paths)
        return Usage(*(max(count, 0) if isinstance(count, int) else 0 for count in counts))

    @property
    def is_cut_off(self) -> bool:
        return bool(dig(self.response, "choices", 0, "finish_reason") == "length")

    def missed_input(self, request: Request) -> bool:
        """Whether the server dropped a part of the prompt without a word, as Ollama does."""
        return SMALLEST_WINDOW <= self.usage.input < 0.7 * request.tokens

    def text(self) -> str:
        """The reply's content. Raises NoReply if it is a refusal, cut off or empty."""
        choice = dig(self.response, "choices", 0)
        if refusal := dig(choice, "message", "refusal"):
            raise NoReply(f"the model refused: {_encodable(str(refusal)[:200])}")
        if self.is_cut_off:
            raise NoReply(
                f"the reply was cut off at {self.max_output:,} tokens; raise CORECAST_LLM_MAX_OUTPUT"
            )
        if dig(choice, "finish_reason") == "content_filter":
            raise NoReply("the server's content filter cut the reply off")
        content = dig(choice, "message", "content")
        if not isinstance(content, str) or not content.strip():
            raise NoReply("the reply is empty")
        return _encodable(content)


def without_reasoning(text: str) -> str:
    """The text after any `</think>`. Some local models think aloud before they answer."""
    return text.rpartition("</think>")[2]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON admits half a surrogate pair; UTF-8 does not


def dig(value: Any, *path: str | int) -> Any:
    """What lies at this path in some JSON, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
