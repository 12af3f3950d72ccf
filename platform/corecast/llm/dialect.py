"""The form of request that a server takes, as a run learns it from refusals and replies."""

import logging
import re
from collections.abc import Collection

from corecast.base.errors import CorecastError
from corecast.llm.messages import CAP_NAMES, Json, Request
from corecast.llm.server import ServerError, stated_window

# What corecast adds and can do without, with the words by which a server names each.
OPTIONAL = {"temperature": "temperature", "response_format": "response_format|json_schema"}
TOO_HIGH = re.compile(r"context|too (?:large|high|big)|exceed|at most|less than|maximum|range|<=", re.I)
SHORTEST_REPLY = 250  # tokens
log = logging.getLogger("corecast")


class Dialect:
    """What one run has learnt of its server. A request's key does not depend on it."""

    def __init__(self, reasons: bool, own: Collection[str]) -> None:
        """`own` names the user's parameters, which are never left out."""
        self._own = own
        # Reasoning models refuse the older name aloud, while some other servers ignore the newer one.
        self._cap_names = CAP_NAMES if reasons else CAP_NAMES[::-1]
        self._refused: set[str] = set()
        self._ignored: set[str] = set()

    def body(self, request: Request, max_output: int | None = None, batch: bool = False) -> Json:
        """The request as the server takes it. A batch file names its cap as OpenAI's format does."""
        best = min(self._cap_names, key=lambda name: (name in self._refused, name in self._ignored))
        kept = {name: value for name, value in request.parameters.items() if name not in self._refused}
        cap = {CAP_NAMES[0] if batch else best: max_output or request.max_output}
        return {"model": request.model, "messages": request.messages, **cap, **kept}

    def overran(self, body: Json) -> None:
        """Note that the reply to this body was longer than its cap, so that the other name is tried."""
        self._ignored |= set(CAP_NAMES) & set(body)

    def leave_out(self, words: str) -> bool:
        """Stop sending the optional parameters that a refusal names, and tell if any was still being sent."""
        named = {name for name, pattern in OPTIONAL.items() if re.search(pattern, words)}
        new = named - self._refused - set(self._own)
        self._refused |= new
        for name in sorted(new):
            log.warning("The server refuses `%s`, so this run leaves it out.", name)
        return bool(new)

    def after(self, error: ServerError, request: Request, sent: Json) -> Json | None:
        """The body to send in place of a refused one, or None if there is nothing else to try."""
        (name,) = set(CAP_NAMES) & set(sent)
        words, cap = error.refusal, sent[name]
        self.leave_out(words)
        if re.search(rf"\b(?:{'|'.join(CAP_NAMES)}|{cap})\b", words) and TOO_HIGH.search(words):
            return self.body(request, lower) if (lower := _lower_cap(words, request, cap)) else None
        if name in words:
            self._refused.add(name)
        if (body := self.body(request, cap)) != sent and not self._refused >= set(CAP_NAMES):
            return body
        if own := [
            each for each in self._own if each in sent and re.search(rf"\b{re.escape(each)}\b", words)
        ]:
            raise CorecastError(f"{error}. Check {own[0]} in CORECAST_LLM_PARAMETERS.")
        return None


def _lower_cap(words: str, request: Request, cap: int) -> int | None:
    """What the stated window leaves beside the prompt, or else half the cap. None if that is too little."""
    window = stated_window(words)
    if window and request.tokens > 1.2 * window:  # The prompt alone is too long.
        return None
    room = (window or 0) - int(1.05 * request.tokens)
    lower = room if SHORTEST_REPLY <= room < cap else cap // 2
    return lower if lower >= SHORTEST_REPLY else None
