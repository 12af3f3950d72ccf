"""Live calls: each is paced, kept under the cap, tried again and put in the form that the server takes."""

from contextlib import suppress
from functools import partial

from corecast.base.errors import CorecastError
from corecast.llm.messages import Json, NoReply, Reply, Request
from corecast.llm.server import BrokenOff, ServerError
from corecast.llm.session import Session

GATEWAY_GAVE_UP = (408, 502, 504, 524)  # The model behind it may have gone on, and billed.


def send(session: Session, request: Request) -> None:
    """Get this request's reply into the store, or raise NoReply."""
    before = session.replies.get(request.key)
    with session.replies.lock(request.key):
        if session.replies.get(request.key) != before:
            return
        try:
            _until_taken(session, request)
        except ServerError as error:
            if not error.is_about_filing:
                session.lose(str(error))
            raise
        except CorecastError as error:
            session.stop(error)
            raise NoReply(str(error)) from None


def _until_taken(session: Session, request: Request) -> None:
    body = session.dialect.body(request)
    while True:
        try:
            return session.server.call(partial(_attempt, session, request, body))
        except ServerError as error:
            if not (error.refusal and (other := session.dialect.after(error, request, body))):
                raise
            body = other


def _attempt(session: Session, request: Request, body: Json) -> None:
    """Make one call, and charge for whatever it may have cost."""
    import httpx2
    import openai

    server, budget = session.server, session.budget
    session.pause(0)
    client, worst = server.client, request.worst_usage
    worst_cost = session.model.cost(worst)
    uncapped_cost = session.uncapped_cost(request)
    held = budget.hold(worst_cost, uncapped_cost)
    try:
        session.pause(session.pace.book(request.tokens))
        raw = client.chat.completions.with_raw_response.create(
            model=request.model, messages=[], extra_body=body
        )
        response = None
        with suppress(ValueError, RecursionError):
            response = raw.http_response.json()
        if not (isinstance(response, dict) and ("choices" in response or response.get("error"))):
            budget.charge_lost(worst_cost)
            raise ServerError(f"{server.host} sent no chat completion: {server.quote(raw.text)}")
        reply = session.keep(request.key, Reply(response, request.max_output), worst, body)
        budget.expect_more((reply.dollars or 0) - uncapped_cost)
        if reply.error:
            raise BrokenOff(f"{server.host} broke off its reply: {server.quote(reply.error)}")
    except openai.APITimeoutError:  # The model may still be writing.
        budget.charge_lost(held)
        raise
    except openai.APIError as error:
        is_dropped = isinstance(error, openai.APIConnectionError) and not isinstance(
            error.__cause__, httpx2.ConnectError
        )
        if is_dropped or getattr(error, "status_code", None) in GATEWAY_GAVE_UP:
            budget.charge_lost(worst_cost)
        raise
    finally:
        budget.release(held)
