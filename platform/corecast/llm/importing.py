"""Take in a file of replies that the user carried, and file each under the model that wrote it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from corecast.llm.jobs import Job
from corecast.llm.jsonl import read_results
from corecast.llm.messages import Conversation, NoReply, Reply
from corecast.llm.models import KNOWN, author, find_model
from corecast.llm.session import Session
from corecast.userfiles import read_text

MOST_NAMED = 10  # lines
UNKNOWN = "no request of this order has that custom_id; give the companies and settings of its export"
log = logging.getLogger("corecast")


def import_replies(session: Session, jobs: Sequence[Job], path: Path) -> None:
    """Save the file's replies to the jobs' requests, and name the lines that hold none."""
    results, failures = read_results(session.server, read_text(path), session.settings.llm_max_output)
    by_key = defaultdict(list)
    for key, reply in results:
        by_key[key].append(reply)
    asked = session.settings.llm_model
    models = list(dict.fromkeys([asked, *(author(reply, asked) for _, reply in results), *KNOWN]))
    matched: set[str] = set()
    for job in jobs:
        with suppress(NoReply):  # reported when its turn comes
            conversation = job.conversation()
            for model in models:
                matched |= _follow(session, job, conversation, model, by_key)
    failures = {key: why for key, why in failures.items() if key not in matched}
    failures |= dict.fromkeys([key for key in by_key if key not in matched], UNKNOWN)
    for where, reason in list(failures.items())[:MOST_NAMED]:
        log.warning("%s, %s: %s.", path, where, reason)
    for model in sorted({job.model for job in jobs if job.model} - {asked}):
        log.warning(
            "%s has replies by %s, which are filed under it. To go on with it, set CORECAST_LLM_MODEL.",
            path,
            model,
        )
    log.info("%s gave %d new replies, and %d lines with none.", path, session.budget.calls, len(failures))


def _follow(
    session: Session, job: Job, conversation: Conversation, model: str, by_key: dict[str, list[Reply]]
) -> set[str]:
    """Save the replies to the thread that `model` was asked, as far as it goes, and give their keys."""
    matched: set[str] = set()
    texts: list[str] = []
    with suppress(NoReply):
        for turn in range(1, len(conversation.turns) + 1):
            key = session.request(conversation, texts, model).key
            worth = partial(_worth, job=job, is_last=turn == len(conversation.turns))
            for reply in sorted(by_key.get(key, ()), key=worth):
                matched.add(key)
                job.model = author(reply, model)
                own_key = session.request(conversation, texts, job.model).key
                if not (saved := session.replies.get(own_key)) or worth(reply) > worth(saved):
                    _keep(session, own_key, reply, job.model)
            if not (saved := session.replies.get(key)):
                break
            texts.append(saved.text())
    return matched


def _worth(reply: Reply, job: Job, is_last: bool) -> tuple[int, int]:
    """How far a reply gets: to no text, by its length; to text that cannot be read; or to a good answer."""
    try:
        text = reply.text()
    except NoReply:
        return 0, reply.usage.output
    return (1 if is_last and job.fault(text) else 2), 0


def _keep(session: Session, key: str, reply: Reply, model: str) -> None:
    """Save a reply at its own model's batch price, which is unknown without that price or its tokens."""
    prices = session.model if model == session.settings.llm_model else find_model(model)
    usage = reply.usage
    session.save(key, reply, prices.cost(usage, batch=True) if prices and usage.input else None)
