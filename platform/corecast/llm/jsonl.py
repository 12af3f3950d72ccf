"""The Batch API's files: a request a line going out, and a result a line coming back."""

import json
import re
from collections.abc import Mapping
from typing import Final

from corecast.llm.messages import Request, dig
from corecast.llm.session import Session

ENDPOINT: Final = "/v1/chat/completions"


def request_line(request: Request) -> bytes:
    line = {"custom_id": request.key, "method": "POST", "url": ENDPOINT, "body": request.body}
    return json.dumps(line).encode() + b"\n"


def keep_results(session: Session, text: str, max_output: int, held: Mapping[str, float]) -> dict[str, str]:
    """Save each reply. Gives why the other lines have none, by their key or else by their number.

    `held` has the worst case of each request that this run sent.
    """
    failures = {}
    for number, line in enumerate(text.split("\n"), 1):  # splitlines would also cut inside JSON strings
        if not line.strip():
            continue
        try:
            result = json.loads(line)
        except ValueError:
            result = None
        key, body = dig(result, "custom_id"), dig(result, "response", "body")
        if not (isinstance(key, str) and re.fullmatch("[0-9a-f]{64}", key)):
            failures[f"line {number}"] = "it is not JSON with the custom_id of an exported request"
        elif not dig(body, "choices"):
            message = dig(result, "error", "message") or dig(body, "error", "message") or "it holds no reply"
            failures[key] = f"the batch request failed: {session.server.quote(message)}"
        elif not (saved := session.replies.get(key)) or (saved.is_cut_off and saved.response != body):
            session.keep(key, body, max_output, batch=True, worst_cost=held.get(key, 0.0))
    return failures
