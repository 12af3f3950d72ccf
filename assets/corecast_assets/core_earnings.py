"""Non-recurring items, and earnings without them."""

import logging
from collections.abc import Iterator
from functools import partial

import dagster as dg
import polars as pl

from corecast import tables
from corecast.core_earnings import labels, results, tagged
from corecast.core_earnings.asking import ask
from corecast.core_earnings.bridge import bridge
from corecast.evaluation import core_earnings as evaluation
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.warehouse import Update
from corecast_assets.declare import table_asset
from corecast_assets.incremental import by_company, whole, years_of
from corecast_resources.io_manager import Batches
from corecast_resources.llm import LLM

GROUP = "core_earnings"
log = logging.getLogger("corecast")


@table_asset(tables.CORE_ADJUSTMENTS, GROUP)
def core_adjustments(
    context: dg.AssetExecutionContext, fundamentals: Slice, xbrl_facts: Slice, core_readings: Slice
) -> Batches:
    """The `xbrl` method's items. Those of the other methods came with `core_readings`."""
    items = xbrl_facts.where("concept", tagged.CONCEPTS)
    return by_company(
        tables.CORE_ADJUSTMENTS,
        years_of(context),
        tagged.adjustments,
        fundamentals,
        items,
        batch=1000,
        method=tagged.METHOD,
    )


@table_asset(tables.CORE_EARNINGS, GROUP)
def core_earnings(context: dg.AssetExecutionContext, fundamentals: Slice, core_adjustments: Slice) -> Batches:
    method = tagged.METHOD
    items = core_adjustments.where("method", [method])
    return by_company(
        tables.CORE_EARNINGS,
        years_of(context),
        partial(bridge, method=method),
        fundamentals,
        items,
        batch=1000,
        method=method,
    )


@table_asset(tables.CORE_READINGS, GROUP)
def core_readings(
    context: dg.AssetExecutionContext,
    llm: dg.ResourceParam[LLM],
    companies: pl.DataFrame,
    documents: pl.DataFrame,
    fundamentals: Slice,
) -> Batches:
    """Asks only what the run's order says, and then makes rows of every saved reply."""
    years, fatal = years_of(context), None
    if llm.order.methods:
        session = llm.session()
        wanted = llm.order.documents(documents, llm.settings.home)
        ask(session, llm.order, wanted.filter(pl.col("fiscal_year").is_in(years)), companies)
        fatal, spent = session.fatal, session.budget
        log.info(
            "The model gave %d new replies, for $%.4f. `corecast show` prints the results.",
            spent.calls,
            spent.spent,
        )
        context.add_asset_metadata(
            {
                "model": llm.settings.llm_model,
                "calls in this run": spent.calls,
                "input tokens in this run": spent.input_tokens,
                "output tokens in this run": spent.output_tokens,
                "dollars in this run": round(spent.spent, 6),
            }
        )

    def updates() -> Iterator[Update]:
        yield from results.updates(fundamentals.warehouse, years, llm.settings.today)
        if fatal:  # only now, so that what did arrive is in the tables
            raise fatal

    return Batches(updates())


@table_asset(tables.EVAL_CORE_EARNINGS, "evaluation", yearly=False)
def eval_core_earnings(
    settings: dg.ResourceParam[Settings],
    companies: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
    core_readings: Slice,
) -> Batches:
    shares = core_readings.select([*tables.CORE_READINGS.key, "diluted_shares"]).read()
    tests = evaluation.evaluate(
        fundamentals.select(evaluation.NEEDS).read(), companies, core_earnings, shares
    )
    labelled = labels.read_labels(settings.labels) if settings.labels else pl.DataFrame(schema=labels.SCHEMA)
    items = core_adjustments.where("cik", set(labelled["cik"])).read()
    scores, problems = labels.score(labelled, core_earnings, items)
    return whole(tests, {tables.EVAL_CORE_LABELS: scores}, problems)
