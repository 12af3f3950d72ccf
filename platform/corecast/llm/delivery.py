"""Carry conversations to their end: live, through batches, or through files that the user carries."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.llm import live
from corecast.llm.batches import Batches
from corecast.llm.importing import import_replies
from corecast.llm.jobs import Job
from corecast.llm.jsonl import REQUESTS, request_line
from corecast.llm.messages import NoReply, Request
from corecast.llm.session import Session

log = logging.getLogger("corecast")


@dataclass(frozen=True)
class Route:
    """How requests reach the model. The default is live calls."""

    batch: bool = False
    export_to: Path | None = None  # With either file, no server is called.
    import_from: Path | None = None
    partly: bool = False  # Send what fits under the cap, even if the rest does not.


def deliver(session: Session, jobs: Sequence[Job], route: Route) -> None:
    """Carry out the jobs, and save each with its replies or with why it has none.

    `session.fatal` tells if the calls stopped.
    """
    if route.import_from:
        import_replies(session, jobs, route.import_from)
    # Two runs at once would each start a batch of the same requests.
    with session.replies.lock("batches") if route.batch else nullcontext():
        batches = Batches(session)
        if route.export_to or route.import_from:
            _export(session, batches, jobs, route.export_to)
            return
        batches.collect()
        _check_estimate(session, batches, jobs, route)
        if route.batch:
            _in_batches(session, batches, jobs)
        else:
            session.each(lambda job: _advance(session, batches, job, partial(live.send, session)), jobs)
    session.finish()


def _in_batches(session: Session, batches: Batches, jobs: Sequence[Job]) -> None:
    """Advance the jobs through the Batch API. Each round sends every conversation's next request."""
    deadline = time.monotonic() + session.settings.llm_batch_wait
    while True:
        for job in jobs:
            _advance(session, batches, job, batches.add)
        if not batches.submit():
            continue  # to record why
        if all(job.is_done for job in jobs) or not batches.collect(until=deadline):
            batches.finish()
            return


def _advance(session: Session, batches: Batches, job: Job, send: Callable[[Request], None]) -> None:
    """Send a job's remaining requests in turn, and save its replies or why it stopped."""
    if job.is_done:
        return
    try:
        conversation = job.conversation()
        while request := (progress := session.progress(conversation, job.model)).next:
            if reason := batches.why_not(request):
                raise NoReply(reason)
            send(request)
    except NoReply as error:
        job.save([], str(error))
    else:
        job.save(progress.keys, None)
        job.is_done = True


def _check_estimate(session: Session, batches: Batches, jobs: Sequence[Job], route: Route) -> None:
    """Log the likely cost. Refuse a run that would pass the cap, unless it may be done in part."""
    calls, dollars = 0, 0.0
    for job in jobs:
        with suppress(NoReply):  # reported when its turn comes
            conversation = job.conversation()
            keys, request = session.progress(conversation)
            if request:
                done = len(keys) + bool(batches.why_not(request))
                calls += len(conversation.turns) - done
                dollars += session.estimate(conversation, done, route.batch)
    if not calls:
        return
    model = session.settings.llm_model
    estimate = f"{calls:,} call{'s' * (calls > 1)} to {model} would cost about ${dollars:,.4f}"
    if dollars > session.budget.cap and not route.partly:
        raise CorecastError(
            f"{estimate}, which is over the cap of ${session.budget.cap:g}. Nothing was sent. "
            "Raise --max-cost, or name fewer companies or years."
            + " --batch would halve the price."
            * (not route.batch)
        )
    _ = session.server.client  # raises what is wrong with the key or the address
    log.info("%s. The cap is $%g.", estimate, session.budget.cap)


def _export(session: Session, batches: Batches, jobs: Sequence[Job], path: Path | None) -> None:
    """Write each conversation's next request. A thread of three calls takes three rounds."""
    keys: set[str] = set()
    with REQUESTS.writing(path) if path else nullcontext(Path(os.devnull)) as draft, draft.open("wb") as file:

        def write(request: Request) -> None:
            if request.key not in keys:
                file.write(request_line(request, session.dialect))
                keys.add(request.key)
            how = (
                f"import the replies to {path}" if path else "export its next request with --export-requests"
            )
            raise NoReply(f"it awaits a reply: {how}")

        for job in jobs:
            _advance(session, batches, job, write)
    if path:
        log.info("%s holds %d requests.", path, len(keys))
