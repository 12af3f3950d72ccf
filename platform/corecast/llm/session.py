"""One run's dealings with a model: which request is next, what it may cost, and the live call."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from corecast.base.errors import CorecastError
from corecast.llm.limits import Budget, Pace
from corecast.llm.messages import Conversation, Json, NoReply, Reply, Request, Usage
from corecast.llm.models import find_model
from corecast.llm.server import Server
from corecast.llm.settings import LLMSettings
from corecast.llm.store import Replies

Item = TypeVar("Item")
USUAL_OUTPUT = 4000  # tokens a reply, for estimates


class Progress(NamedTuple):
    """How far a conversation has come."""

    keys: list[str]  # of the replies that there are
    next: Request | None  # None when the conversation is over


class Session:
    """One run's model, server, budget and saved replies."""

    def __init__(self, settings: LLMSettings, home: Path) -> None:
        self.settings, self.replies = settings, Replies(home)
        self._stopping = threading.Event()
        self.server = Server(settings.llm_timeout, sleep=self._sleep)
        self.model = find_model(settings, self.server.is_local)
        self.budget = Budget(settings.max_cost)
        self.fatal: CorecastError | None = None  # why no more calls go out
        self._pace = Pace(settings.llm_requests_per_minute, settings.llm_tokens_per_minute)
        self._fresh: set[str] = set()

    def progress(self, conversation: Conversation) -> Progress:
        """How far the saved replies carry a conversation. Raises NoReply if one of them ends it badly."""
        keys: list[str] = []
        texts: list[str] = []
        for _ in conversation.turns:
            request = self._request(conversation, texts)
            reply = self.replies.get(request.key)
            if reply is None or (reply.is_cut_off and reply.max_output < request.max_output):
                return Progress(keys, request)
            if reply.missed_input(request):
                if not reply.dollars and request.key not in self._fresh:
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

    def send(self, request: Request) -> None:
        """Get this request's reply into the store."""
        before = self.replies.get(request.key)
        with self.replies.lock(request.key):
            if self.replies.get(request.key) != before:
                return
            try:
                self._sleep(0)
                self.server.call(lambda: self._attempt(request))
            except CorecastError as error:
                self.fatal = self.fatal or error
                self._stopping.set()
                raise NoReply(str(error)) from None

    def keep(self, key: str, response: Json, max_output: int, batch: bool, worst_cost: float = 0.0) -> None:
        """Save a reply and charge for it. One that does not count its tokens is charged `most`."""
        response = self.server.without_key(response)
        reply = Reply(response, max_output)
        dollars = self.model.cost(reply.usage, batch) if reply.usage.input else worst_cost
        self.budget.charge(dollars, reply.usage)  # first, as it is billed even if the disk is full
        self.replies.put(key, replace(reply, dollars=dollars))
        self._fresh.add(key)

    def _attempt(self, request: Request) -> None:
        import httpx2
        import openai

        client, worst_cost = self.server.client, self.model.cost(request.worst_usage)
        self.budget.hold(worst_cost)
        try:
            self._sleep(self._pace.book(request.tokens))
            raw = client.chat.completions.with_raw_response.create(
                model=request.model, messages=[], extra_body=request.body
            )
            response = None
            with suppress(ValueError):
                response = raw.http_response.json()
            if not (isinstance(response, dict) and "choices" in response):
                self.budget.charge(worst_cost, Usage())
                raise NoReply(f"{self.server.host} sent no chat completion: {self.server.quote(raw.text)}")
            self.keep(request.key, response, request.max_output, batch=False, worst_cost=worst_cost)
        except openai.APIConnectionError as error:  # A time-out is one.
            if not isinstance(error.__cause__, httpx2.ConnectError):
                self.budget.charge(
                    worst_cost, Usage()
                )  # The server may have finished, and billed, without us.
            raise
        finally:
            self.budget.release(worst_cost)

    def _sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise NoReply(f"not asked, as the run stopped: {self.fatal or 'it was interrupted'}")

    def _request(self, conversation: Conversation, replies: Sequence[str]) -> Request:
        parameters: Json = {} if self.model.reasons else {"temperature": 0}
        if conversation.schema:
            shape = {"name": "answer", "strict": True, "schema": conversation.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": shape}
        parameters |= self.settings.llm_parameters or {}
        return Request(
            self.settings.llm_model,
            conversation.messages(replies),
            self.settings.llm_max_output,
            {name: value for name, value in parameters.items() if value is not None},
        )
