"""Requests and replies, in the chat completions format that every compatible server speaks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from math import inf
from typing import Any, NamedTuple

from corecast.llm.tokens import count_tokens

Json = dict[str, Any]
TOKEN_MARGIN = 2  # No tokenizer in use needs twice the estimate for English text and tables.
CAP_NAMES = ("max_completion_tokens", "max_tokens")
BROKEN_OFF = ("error", "abort", "insufficient_system_resource")  # finish reasons that are the server's fault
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


@dataclass(frozen=True)
class Reply:
    """A server's answer as it came, whatever its shape."""

    response: Json
    max_output: int  # the cap that it was asked under
    dollars: float | None = None  # unknown only for one that was imported

    def _figure(self, *path: str) -> float:
        figure = dig(self.response, "usage", *path)
        return figure if isinstance(figure, int | float) and 0 < figure < inf else 0

    @property
    def usage(self) -> Usage:
        """The server's counts, with 0 for any it lacks. Thinking is output, wherever it is counted."""
        prompt, output = self._figure("prompt_tokens"), self._figure("completion_tokens")
        thinking = self._figure("completion_tokens_details", "reasoning_tokens")
        output += thinking if thinking > output else 0
        if prompt:
            output = max(output, self._figure("total_tokens") - prompt)
        cache = (
            self._figure("prompt_tokens_details", part) for part in ("cached_tokens", "cache_write_tokens")
        )
        return Usage(int(prompt), int(output), *(int(min(count, prompt)) for count in cache))

    def billed(self, worst: Usage) -> Usage:
        """The usage to pay for. A count that the server lacks is taken at its worst."""
        usage = self.usage
        written = count_tokens(str(dig(self.response, "choices", 0, "message")))
        unstated = max(worst.output, written, int(self._figure("total_tokens")) - worst.input)
        return (usage if usage.input else worst)._replace(output=usage.output or unstated)

    @property
    def stated_cost(self) -> float:
        """The dollars that a gateway says it charged, or 0."""
        return self._figure("cost")

    @property
    def error(self) -> str | None:
        """What went wrong, if the server failed in mid-reply. Such a reply is no answer."""
        choice = dig(self.response, "choices", 0)
        if error := dig(choice, "error") or dig(self.response, "error"):
            return str(dig(error, "message") or error)
        finish = dig(choice, "finish_reason")
        return f"its finish_reason is {finish}" if finish in BROKEN_OFF else None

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
        if self.error:
            raise NoReply("the server broke off its reply; --llm would ask again")
        if self.is_cut_off and 0 < self.usage.output < 0.9 * self.max_output:
            raise NoReply(
                f"the reply was cut off at {self.usage.output:,} tokens, where the server had no more room; "
                "lower CORECAST_LLM_CONTEXT, or widen its window and raise CORECAST_LLM_MAX_OUTPUT"
            )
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


def total_dollars(replies: Sequence[Reply]) -> float | None:
    """What the replies cost together, or None if the cost of any is unknown."""
    known = [reply.dollars for reply in replies if reply.dollars is not None]
    return sum(known) if len(known) == len(replies) else None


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
