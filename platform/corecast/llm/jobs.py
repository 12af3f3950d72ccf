"""One conversation to finish."""

from collections.abc import Callable
from dataclasses import dataclass, field

from corecast.llm.messages import Conversation


@dataclass(eq=False)
class Job:
    """A conversation, and how to judge and save its result.

    The conversation is built whenever it is needed, so that no run holds all its filings in memory.
    """

    conversation: Callable[[], Conversation]
    save: Callable[[list[str], str | None], None]  # takes the replies' keys, or why there are none
    fault: Callable[[str], str | None] = lambda _: None  # why the last reply's text cannot be read
    model: str | None = field(default=None, init=False)  # that wrote its imported replies
    is_done: bool = field(default=False, init=False)
