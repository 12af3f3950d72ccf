"""Non-recurring items, and earnings without them."""

import logging
from collections.abc import Iterator

import polars as pl

from corecast.base.errors import CorecastError
from corecast.core_earnings import build, migration, statement, stored, tables
from corecast.core_earnings.filing import updates as filing
from corecast.core_earnings.overrides import read_overrides
from corecast.core_earnings.readings import results
from corecast.core_earnings.readings.asking import ask
from corecast.core_earnings.tables import CORE_CANDIDATES, CORE_FINDINGS, CORE_OVERRIDES, CORE_READINGS
from corecast.core_earnings.xbrl import accounts
from corecast.slices import Slice
from corecast.store.update import Update
from corecast.xbrl.figures import FACT_COLUMNS
from corecast.xbrl.tables import STATEMENTS
from corecast_assets.declare import table_assets
from corecast_assets.step import Step
from corecast_resources.llm import LLM

SPENT = "dollars in this run"
log = logging.getLogger("corecast")


@table_assets(
    CORE_READINGS,
    CORE_FINDINGS,
    CORE_CANDIDATES,
    CORE_OVERRIDES,
    tables.CORE_ITEMS,
    tables.CORE_BY_PERIOD,
    tables.CORE_EARNINGS,
    tables.CORE_ADJUSTMENTS,
    tables.CORE_REJECTIONS,
    group="core_earnings",
    history=["statements", "xbrl_facts"],
    edges={
        CORE_READINGS: ["companies", "documents", "statements"],
        CORE_FINDINGS: ["core_readings", "documents", "statements"],
        CORE_CANDIDATES: ["core_findings"],
        CORE_OVERRIDES: ["companies"],
        tables.CORE_ITEMS: ["core_findings", "core_candidates", "core_overrides", "statements", "xbrl_facts"],
        tables.CORE_BY_PERIOD: ["core_items", "statements"],
        tables.CORE_EARNINGS: ["core_by_period", "statements"],
        tables.CORE_ADJUSTMENTS: ["core_items", "statements", "xbrl_facts"],
        tables.CORE_REJECTIONS: ["core_items"],
    },
    resources=["llm"],
)
def core_earnings(
    step: Step, companies: pl.DataFrame, documents: pl.DataFrame, statements: Slice, xbrl_facts: Slice
) -> Iterator[Update]:
    """Read the documents, by a model too if the run's order says so, and make every method's bridges."""
    home, today = step.settings.home, step.settings.today
    if step.ledger(STATEMENTS).entries.is_empty() and xbrl_facts.select(["count(*)"]).read().item():
        raise CorecastError("Core earnings need `statements`, which is not built yet. Select it too.")
    overrides, problems = read_overrides(step.settings.overrides, companies)
    yield Update.whole({CORE_OVERRIDES: overrides}, problems)
    yield from migration.updates(step.own)
    llm: LLM = step.context.resources.llm
    fatal = _ask(step, llm, companies, documents) if llm.order.methods else None

    figures = statements.select(stored.STATEMENT_COLUMNS)
    read = pl.concat([step.own(CORE_FINDINGS).read(), step.own(CORE_READINGS).read()], how="diagonal")
    yield from results.updates(home, step.ledger(CORE_READINGS), step.years, today, documents, figures, read)
    held = figures.where("cik", set(documents["cik"])).read()
    yield from filing.updates(home, step.ledger(CORE_FINDINGS), step.years, documents, held, step.workers)

    yield from step.by_company(
        build.core_earnings,
        statements.select(statement.COLUMNS),
        xbrl_facts.where("concept", accounts.CONCEPTS).select(FACT_COLUMNS),
        *map(step.own, (CORE_FINDINGS, CORE_CANDIDATES, CORE_OVERRIDES)),
        writes=build.TABLES,
        history=True,
        batch=200,
    )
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
