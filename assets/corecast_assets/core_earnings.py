"""Non-recurring items, and earnings without them."""

import logging
from collections.abc import Iterator

import polars as pl

from corecast.base.errors import CorecastError
from corecast.core_earnings.readings import results
from corecast.core_earnings.readings.asking import ask
from corecast.core_earnings.tables import CORE_ADJUSTMENTS, CORE_EARNINGS, CORE_READINGS, CORE_REJECTIONS
from corecast.core_earnings.xbrl import items
from corecast.slices import Slice
from corecast.store.update import Update
from corecast_assets.declare import table_assets
from corecast_assets.step import Step
from corecast_resources.llm import LLM

SPENT = "dollars in this run"
log = logging.getLogger("corecast")


@table_assets(
    CORE_READINGS,
    CORE_REJECTIONS,
    CORE_ADJUSTMENTS,
    CORE_EARNINGS,
    group="core_earnings",
    edges={
        CORE_READINGS: ["companies", "documents", "fundamentals"],
        CORE_REJECTIONS: ["core_readings"],
        CORE_ADJUSTMENTS: ["core_readings", "fundamentals", "xbrl_facts"],
        CORE_EARNINGS: ["core_readings", "core_adjustments", "fundamentals"],
    },
    resources=["llm"],
)
def core_earnings(
    step: Step, companies: pl.DataFrame, documents: pl.DataFrame, fundamentals: Slice, xbrl_facts: Slice
) -> Iterator[Update]:
    """Run the `xbrl` method, ask a model what the run's order says, and make rows of the saved replies."""
    yield from step.by_company(
        items.core_earnings,
        fundamentals,
        xbrl_facts.where("concept", items.CONCEPTS),
        writes=[CORE_ADJUSTMENTS, CORE_EARNINGS],
        batch=1000,
        method=items.METHOD,
    )
    llm: LLM = step.context.resources.llm
    fatal = _ask(step, llm, companies, documents) if llm.order.methods else None
    home, today = step.settings.home, step.settings.today
    ledger, stored = step.ledger(CORE_READINGS), step.context.resources.tables.load_own(CORE_READINGS).read()
    yield from results.updates(home, ledger, step.years, today, documents, fundamentals, stored)
    if fatal:  # only now, so that what did arrive is in the tables
        raise fatal


def _ask(step: Step, llm: LLM, companies: pl.DataFrame, documents: pl.DataFrame) -> CorecastError | None:
    """Carry out the order, and give the error that stopped the calls, if one did."""
    session, wanted = llm.session(), llm.order.documents(documents, step.settings.home)
    ask(session, llm.order, wanted.filter(pl.col("fiscal_year").is_in(step.years)), companies)
    spent = session.budget
    log.info(
        "The model gave %d new replies, for $%.4f. `corecast show` prints the results.",
        spent.calls,
        spent.spent,
    )
    step.metadata[CORE_READINGS] = {
        "model": step.settings.llm_model,
        "calls in this run": spent.calls,
        "input tokens in this run": spent.input_tokens,
        "output tokens in this run": spent.output_tokens,
        SPENT: round(spent.spent, 6),
    }
    return session.fatal
