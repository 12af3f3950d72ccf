"""OpenAI or a compatible server: the client, and what each of its errors means for a run."""

import json
import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random_exponential

from corecast.base.errors import CorecastError
from corecast.llm.messages import Json, NoReply, dig

if TYPE_CHECKING:
    import openai

Result = TypeVar("Result")
ATTEMPTS, TIMEOUT_ATTEMPTS, BROKEN_ATTEMPTS = 6, 2, 3  # The last two kinds may be billed each time.
LONGEST_PAUSE = 120  # seconds
SHORTEST_KEY = 20  # characters
TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|request too large|prompt is too long|input token count", re.I
)
FILTERED = re.compile(r"content[ _](?:filter|management|policy)|moderation", re.I)


class ServerError(NoReply):
    """A call that the server lost or refused."""

    def __init__(self, message: str, refusal: str = "", is_about_filing: bool = False) -> None:
        super().__init__(message)
        self.refusal = refusal  # all that it said against the request's form, which is never shown
        self.is_about_filing = is_about_filing  # so that it says nothing of the other requests


class BrokenOff(ServerError):
    """A failure in mid-reply, which gateways send with status 200."""


def stated_window(words: str) -> int | None:
    """The tokens that prompt and reply share, if an error states them."""
    found = re.search(r"(?:context length is|n_ctx\W+) ?(\d{3,9})", words)
    return int(found[1]) if found else None


class Server:
    """The client of one API server.

    The key stays in the environment and in the client. It is struck from whatever a server says.
    """

    def __init__(self, timeout: float, sleep: Callable[[float], object]) -> None:
        self._timeout, self._sleep = timeout, sleep
        self._url = os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"
        try:
            self.host = urlsplit(self._url).hostname
        except ValueError:
            self.host = None

    @property
    def is_openai(self) -> bool:
        return self.host == "api.openai.com"

    @cached_property
    def client(self) -> "openai.OpenAI":
        import openai  # takes a second, which a run that asks nothing is spared

        key = _key()
        if not (self.host and self._url.startswith(("http://", "https://"))):
            raise CorecastError("OPENAI_BASE_URL must be an address such as http://127.0.0.1:8080/v1.")
        if not key and self.is_openai:
            raise CorecastError("--llm needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
        if not (key.isascii() and key.isprintable()):
            raise CorecastError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        return openai.OpenAI(api_key=key or "none", base_url=self._url, timeout=self._timeout, max_retries=0)

    def call(self, action: Callable[[], Result], retry: bool = True) -> Result:
        """Run an API call, retrying transient errors.

        Raises NoReply if this call is lost, and CorecastError if all would be.
        """
        import openai

        def is_transient(error: BaseException) -> bool:
            if isinstance(error, openai.APIStatusError):
                is_busy = error.status_code in (408, 409, 429) or error.status_code >= 500
                return is_busy and error.type != "insufficient_quota" and not TOO_LONG.search(_words(error))
            return isinstance(error, openai.APIConnectionError | BrokenOff)

        def is_enough(state: RetryCallState) -> bool:
            fewer: dict[type, int] = {openai.APITimeoutError: TIMEOUT_ATTEMPTS, BrokenOff: BROKEN_ATTEMPTS}
            kind = type(state.outcome and state.outcome.exception())
            return not retry or state.attempt_number >= fewer.get(kind, ATTEMPTS)

        retrying = Retrying(
            retry=retry_if_exception(is_transient),
            wait=_pause,
            stop=is_enough,
            sleep=self._sleep,  # type: ignore[arg-type]
            reraise=True,
        )
        try:
            return retrying(action)
        except openai.APIError as error:
            failure = self._translate_error(error)
        raise failure  # outside the handler, so that no traceback carries the server's own words

    def without_key(self, response: Json) -> Json:
        """The response with the API key redacted, as a proxy may echo the request's headers.

        A short key is left: it is a dummy, and may be a word.
        """
        if len(key := _key()) < SHORTEST_KEY:
            return response
        return dict(json.loads(json.dumps(response).replace(json.dumps(key)[1:-1], "[key]")))

    def quote(self, words: object) -> str:
        """A server's words, fit for a message: short, printable and with secrets redacted."""
        secrets = [_key(), urlsplit(self._url).password]
        pattern = "|".join([*(rf"(?<!\w){re.escape(each)}" for each in secrets if each), r"\bsk-[\w*-]+"])
        text = re.sub(pattern, "[key]", str(words))
        return "".join(c if c.isprintable() else " " for c in text)[:300].rstrip(". ")

    def _translate_error(self, error: "openai.APIError") -> Exception:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return ServerError(f"no reply within {self._timeout:g} seconds; raise CORECAST_LLM_TIMEOUT")
        if not isinstance(error, openai.APIStatusError):
            return CorecastError(
                f"Cannot reach {self.host}. Check OPENAI_BASE_URL and that the server is up."
            )
        message = f"{self.host} answered {error.status_code}: "
        said = dig(error.body, "message") or dig(error.body, 0, "error", "message")
        message += self.quote(said or error.body or error.message)
        if error.type == "insufficient_quota" or error.status_code == 402:
            return CorecastError(f"The account's quota is spent ({message}). Add credit, and run again.")
        if FILTERED.search(_words(error)):
            return ServerError(message, is_about_filing=True)
        if error.status_code in (401, 403):
            return CorecastError(f"{message}. Check OPENAI_API_KEY.")
        if error.status_code in (404, 405):
            return CorecastError(
                f"{message}. Check CORECAST_LLM_MODEL and OPENAI_BASE_URL; most servers have no --batch."
            )
        refusal = _words(error) if error.status_code in (400, 422) else ""
        if error.status_code == 413 or TOO_LONG.search(_words(error)):
            window = stated_window(_words(error))
            room = (
                f"{window * 3 // 4}, which leaves room for a reply" if window else "the input that it takes"
            )
            advice = f"too long for the model ({message}); set CORECAST_LLM_CONTEXT to {room}"
            return ServerError(advice, refusal, is_about_filing=True)
        return ServerError(message, refusal)


def _words(error: "openai.APIError") -> str:
    """All that a server said. The client's own message leaves out a body of an unusual shape."""
    return f"{error.message} {error.body}"


def _key() -> str:
    return os.environ.get("OPENAI_API_KEY", "").strip()


def _pause(state: RetryCallState) -> float:
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = response.headers.get("retry-after", "") if response is not None else ""
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return min(float(asked), LONGEST_PAUSE)
    return wait_random_exponential(min=0.5, max=30)(state)
