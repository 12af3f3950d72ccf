"""The Batch API's files: a request a line going out, and a result a line coming back."""

import json
import re
from pathlib import Path
from typing import Final

from corecast.base.outputs import Output
from corecast.llm.dialect import Dialect
from corecast.llm.messages import Reply, Request, dig
from corecast.llm.server import Server

ENDPOINT: Final = "/v1/chat/completions"
MAX_DEPTH = 100  # levels of JSON. A real reply has about ten.


def _holds_only_requests(path: Path) -> bool:
    with path.open("rb") as lines:
        return all(re.match(rb'\{"custom_id": "[0-9a-f]{64}", "method": |\s*$', line) for line in lines)


REQUESTS = Output("file of requests", _holds_only_requests)


def request_line(request: Request, dialect: Dialect) -> bytes:
    body = dialect.body(request, batch=True)
    return (
        json.dumps({"custom_id": request.key, "method": "POST", "url": ENDPOINT, "body": body}).encode()
        + b"\n"
    )


def read_results(
    server: Server, text: str, max_output: int
) -> tuple[list[tuple[str, Reply]], dict[str, str]]:
    """Each reply with its key, and why lines have no whole one, by their key or else by their number."""
    replies, failures = [], {}
    for number, line in enumerate(text.split("\n"), 1):  # splitlines would also cut inside JSON strings
        if not line.strip():
            continue
        result = _parsed(line)
        key, body = dig(result, "custom_id"), dig(result, "response", "body")
        if not (isinstance(key, str) and re.fullmatch("[0-9a-f]{64}", key)):
            what = (
                f"its custom_id {server.quote(key)} is not that"
                if key
                else "it is not JSON with the custom_id"
            )
            failures[f"line {number}"] = f"{what} of an exported request"
            continue
        reply = Reply(body, max_output)
        if has_reply := dig(body, "choices"):
            replies.append((key, reply))
        if reply.error or not has_reply:
            message = dig(result, "error", "message") or reply.error or "it holds no reply"
            failures[key] = f"the batch request failed: {server.quote(message)}"
    return replies, failures


def _parsed(line: str) -> object:
    """A line's JSON, or None if it has none, or is nested too deep to be saved."""
    try:
        level = [result := json.loads(line)]
    except (ValueError, RecursionError):
        return None
    for _ in range(MAX_DEPTH):
        nested = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [item for items in nested for item in items]
    return None if level else result
