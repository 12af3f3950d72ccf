"""Carry out an order: ask the model about each filing, and note which replies answer it."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.fingerprints import fingerprint
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.answer import parse_answer
from corecast.core_earnings.methods import MASKED
from corecast.core_earnings.paper.replies import read_paper
from corecast.core_earnings.readings.order import Order
from corecast.core_earnings.readings.prompting import load_prompts, prompt
from corecast.core_earnings.readings.saved import Reading, Readings
from corecast.llm.allowance import monthly_allowance
from corecast.llm.delivery import Route, deliver
from corecast.llm.jobs import Job
from corecast.llm.messages import Conversation, NoReply
from corecast.llm.session import USUAL_OUTPUT, Session
from corecast.llm.store import Damaged, Replies

SHAPE_REQUESTS = {"llm_prompts", "llm_parameters", "llm_context", "llm_overflow"}  # settings


def ask(session: Session, order: Order, documents: pl.DataFrame, companies: pl.DataFrame) -> None:
    """Ask the model about each of the `documents` by each of the order's methods, and save the readings."""
    settings, home = session.settings, session.replies.home
    prompts = load_prompts(settings.llm_prompts)
    rows = (
        documents.join(
            companies.select("cik", "ticker", known_as="name"), on="cik", how="left", maintain_order="left"
        )
        .with_columns(pl.col("period_end", "filed").cast(pl.String), name=pl.coalesce("name", "known_as"))
        .select("cik", "fiscal_year", "accession", "path", "period_end", "filed", "name", "ticker", "form")
    )
    own = settings.model_dump(include=SHAPE_REQUESTS, exclude_defaults=True)
    recipe = fingerprint(own, prompts if settings.llm_prompts else None) if own else None
    readings = [
        Reading(**row, method=method + MASKED * settings.llm_mask, model=settings.llm_model, recipe=recipe)
        for row in rows.iter_rows(named=True)
        for method in order.methods_for(row["form"])
    ]
    saved = Readings(home)
    if order.scheduled:  # A new model, prompt or release is no order to pay for every filing again.
        readings = [each for each in readings if not ((old := saved.earlier(each)) and old.replies)]
    elif not order.reread:
        readings = [each for each in readings if not _is_answered(each, saved.earlier(each), session.replies)]
    export_to, import_from = (
        Path(each) if each else None for each in (order.export_requests, order.import_replies)
    )
    route = Route(order.batch, export_to, import_from, partly=order.scheduled)
    with monthly_allowance(session) if order.scheduled else nullcontext():
        deliver(session, [_job(session, saved, each, prompts) for each in readings], route)


def _is_answered(reading: Reading, earlier: Reading | None, replies: Replies) -> bool:
    """Whether the same model has answered it as the user asks it now. A new release alone costs nothing."""
    if not (earlier and earlier.replies) or earlier.failure:
        return False
    is_same = (earlier.model, earlier.recipe, earlier.accession) == (
        reading.model,
        reading.recipe,
        reading.accession,
    )
    with suppress(Damaged):
        return is_same and all(map(replies.get, earlier.replies)) and not _unreadable(earlier, replies)
    return False


def _job(session: Session, saved: Readings, reading: Reading, prompts: dict[str, str]) -> Job:
    home, settings, note = session.replies.home, session.settings, None

    def conversation() -> Conversation:
        nonlocal note
        if not reading.path:
            raise NoReply("its document could not be had; see its problem under `documents`")
        try:
            filing = reading.filing(home)
        except CorecastError as error:
            raise NoReply(str(error)) from None
        reply = min(USUAL_OUTPUT, settings.llm_max_output)
        built, note = prompt(
            reading.base_method, filing, prompts, session.model.context, settings.llm_overflow, reply
        )
        return built

    def save(replies: list[str], failure: str | None) -> None:
        new = replace(reading, model=job.model or reading.model, replies=replies, note=note, failure=failure)
        saved.save(_in_force(new, saved.earlier(new), session.replies))

    job = Job(conversation, save, partial(_fault, reading.base_method))
    return job


def _in_force(new: Reading, earlier: Reading | None, replies: Replies) -> Reading:
    """The reading to keep. An attempt with no readable reply only adds its failure to an earlier good one."""
    if not (earlier and earlier.replies):
        return new
    if new.failure:
        return replace(earlier, failure=new.failure)
    if (why := _unreadable(new, replies)) and not _unreadable(earlier, replies):
        where = Replies(Path()).path(new.replies[-1]).as_posix()
        failure = f"{new.model}: {why}; the earlier reading stays; to ask again, delete {where} in the home"
        return replace(earlier, failure=failure)
    return new


def _unreadable(reading: Reading, replies: Replies) -> str | None:
    """Why the reading's last reply cannot be read. A lost file may come back, and so is no reason."""
    try:
        with suppress(Damaged):
            if reply := replies.get(reading.replies[-1]):
                return _fault(reading.base_method, reply.text())
    except NoReply as error:
        return str(error)
    return None


def _fault(method: str, text: str) -> str | None:
    """Why a reply lacks the form that its method asks for."""
    try:
        if method == "grounded":
            parse_answer(text)
        else:
            read_paper(method, text, Reported(net_income=0))
    except NoReply as error:
        return str(error)
    return None
