"""One run's dealings with a model: which request is next, what it costs, and when to stop."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from corecast.base.errors import CorecastError
from corecast.base.fingerprints import fingerprint
from corecast.llm.dialect import Dialect
from corecast.llm.limits import Budget, Pace
from corecast.llm.messages import Conversation, Json, NoReply, Reply, Request, Usage
from corecast.llm.models import LONGEST_REPLY, chosen_model, reasons
from corecast.llm.server import Server
from corecast.llm.settings import LLMSettings
from corecast.llm.store import FOLDER, Replies, write_record

Item = TypeVar("Item")
USUAL_OUTPUT = 4000  # tokens a reply, for estimates
MOST_LOSSES = 4  # requests in a row, which is more than one filing has at a time
log = logging.getLogger("corecast")


class Progress(NamedTuple):
    """How far a conversation has come."""

    keys: list[str]  # of the replies that there are
    next: Request | None  # None when the conversation is over


class Session:
    """One run's model, server, budget and saved replies."""

    def __init__(self, settings: LLMSettings, home: Path) -> None:
        self.settings, self.replies = settings, Replies(home)
        self._stopping = threading.Event()
        self.server = Server(settings.llm_timeout, sleep=self.pause)
        self.model = chosen_model(settings, self.server.is_openai)
        self.dialect = Dialect(self.model.reasons, list(settings.llm_parameters or ()))
        self.budget = Budget(settings.max_cost)
        self._overrun = (
            home / FOLDER / "overruns" / f"{fingerprint(self.server.host, settings.llm_model)}.json"
        )
        self.budget.has_overrun = self._overrun.exists()
        self.fatal: CorecastError | None = None  # why no more calls go out
        self.pace = Pace(settings.llm_requests_per_minute, settings.llm_tokens_per_minute)
        self._fresh: set[str] = set()
        self._losses: list[str] = []  # since the last reply

    def progress(self, conversation: Conversation, model: str | None = None) -> Progress:
        """How far the saved replies carry a conversation. Raises NoReply if one of them ends it badly."""
        keys: list[str] = []
        texts: list[str] = []
        for _ in conversation.turns:
            request = self.request(conversation, texts, model or self.settings.llm_model)
            reply = self.replies.get(request.key)
            if reply is None or reply.error or (reply.is_cut_off and reply.max_output < request.max_output):
                return Progress(keys, request)
            if reply.missed_input(request):
                if reply.dollars == 0 and request.key not in self._fresh:
                    return Progress(keys, request)  # It is free to see whether the window has grown.
                raise NoReply(
                    f"the server read only {reply.usage.input:,} of about {request.tokens:,} tokens; "
                    "widen its context window, or set CORECAST_LLM_CONTEXT to it"
                )
            keys.append(request.key)
            texts.append(reply.text())
        return Progress(keys, None)

    def estimate(self, conversation: Conversation, done: int, batch: bool) -> float:
        """The likely dollars for the calls after the first `done`, with no credit for cached input."""
        output = min(USUAL_OUTPUT, self.settings.llm_max_output)
        calls = conversation.input_tokens(output)[done:]
        return sum(self.model.cost(Usage(tokens, output), batch) for tokens in calls)

    def each(self, work: Callable[[Item], None], items: Sequence[Item]) -> None:
        """Work on the items concurrently. After an interrupt, only the calls under way finish."""
        with ThreadPoolExecutor(self.settings.llm_concurrency) as pool:
            try:
                list(pool.map(work, items))
            except BaseException:
                self._stopping.set()
                raise

    def uncapped_cost(self, request: Request, batch: bool = False) -> float:
        """What a request could cost if the server ignored its output cap, as any but OpenAI's own may."""
        is_capped = self.server.is_openai and not self.budget.has_overrun
        output = request.max_output if is_capped else max(request.max_output, LONGEST_REPLY)
        return self.model.cost(request.worst_usage._replace(output=output), batch)

    def keep(self, key: str, reply: Reply, worst: Usage, sent: Json, batch: bool = False) -> Reply:
        """Price and save the server's reply to the body `sent`, and note if it ran past its cap."""
        billed = reply.billed(worst)
        if billed.output > 1.05 * reply.max_output:
            self.dialect.overran(sent)
            if not self.budget.has_overrun:
                self.budget.has_overrun = True
                write_record(self._overrun, {"host": self.server.host, "model": self.settings.llm_model})
                log.warning(
                    "A reply ran past its output cap. Until you delete %s, each call must have room for "
                    "%s tokens under the cost cap.",
                    self._overrun,
                    f"{LONGEST_REPLY:,}",
                )
        return self.save(key, reply, max(self.model.cost(billed, batch), reply.stated_cost))

    def save(self, key: str, reply: Reply, dollars: float | None) -> Reply:
        """Charge for a reply, and store it unless the server broke it off."""
        reply = replace(reply, response=self.server.without_key(reply.response), dollars=dollars)
        if reply.error:
            self.budget.charge_lost(dollars or 0)
            return reply
        self.budget.charge(dollars or 0, reply.usage)  # first, as it is billed even if the disk is full
        self.replies.put(key, reply)
        self._fresh.add(key)
        self._losses = []
        return reply

    def lose(self, reason: str) -> None:
        """Note a request that failed through no fault of its filing. Several in a row stop the run."""
        self._losses.append(reason)
        if len(self._losses) >= MOST_LOSSES:
            self.stop(CorecastError(f"{MOST_LOSSES} requests in a row failed, the last as {reason}."))

    def finish(self) -> None:
        """Fail a run whose every request was lost, however few they were."""
        if self._losses and not self._fresh:
            self.stop(CorecastError(f"No request was answered: {self._losses[-1]}."))

    def stop(self, error: CorecastError) -> None:
        self.fatal = self.fatal or error
        self._stopping.set()

    def pause(self, seconds: float) -> None:
        """Wait, or raise NoReply as soon as the run stops."""
        if self._stopping.wait(seconds):
            raise NoReply(f"not asked, as the run stopped: {self.fatal or 'it was interrupted'}")

    def request(self, conversation: Conversation, replies: Sequence[str], model: str) -> Request:
        parameters: Json = {} if reasons(model) else {"temperature": 0}
        if conversation.schema:
            shape = {"name": "answer", "strict": True, "schema": conversation.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": shape}
        parameters |= self.settings.llm_parameters or {}
        return Request(
            model,
            conversation.messages(replies),
            self.settings.llm_max_output,
            {name: value for name, value in parameters.items() if value is not None},
        )
