"""Launch the Dagster jobs for a command-line run, unless the ledger shows that there is no work."""

import logging
from collections import Counter
from difflib import get_close_matches
from importlib import import_module
from typing import TYPE_CHECKING, cast

from corecast.base.errors import CorecastError
from corecast.base.workers import Workers, collect_less_often
from corecast.core_earnings.readings.order import Order
from corecast.home.state import build_inputs
from corecast.home.warehouse import HomeWarehouse
from corecast.settings import SOURCES, Settings
from corecast.sources.catalog import Sources
from corecast.sources.downloading import fetch_ahead
from corecast.store.ledger import RunLedger
from corecast_app.instance import dagster_home
from corecast_app.outcome import are_empty, refuse_no_sources, why_empty

if TYPE_CHECKING:
    from dagster import AssetKey, AssetMaterialization, Definitions

SOURCES_JOB, BUILD_JOB, SIMULATIONS_JOB = "refresh_sources", "build_tables", "simulate"

log = logging.getLogger("corecast")


def launch(settings: Settings, sources: Sources, selection: str | None, order: Order | None) -> None:
    """Refresh the sources, and then build the tables. What `sources` has fetched is not asked for again."""
    collect_less_often()
    is_new = not (warehouse := HomeWarehouse(settings.home)).path.exists()
    if is_new and not selection and sources.documents_online and settings.named:
        _start_together(settings, sources)
    warehouse.create()

    ledger, inputs = RunLedger(warehouse), build_inputs(settings, warehouse)
    jobs = _jobs(settings, selection) if selection else dict.fromkeys([SOURCES_JOB, BUILD_JOB])
    selected = [key.to_user_string() for keys in jobs.values() for key in keys or ()]
    was_empty = are_empty(warehouse, selected)
    if SOURCES_JOB in jobs and (selection or sources.online or ledger.is_stale(inputs, "sources")):
        shared = {} if selection else {"sources": sources}  # Dagster swaps no resource in a part of a job
        _execute(SOURCES_JOB, settings, jobs[SOURCES_JOB], None, **shared)
        if shared and sources.online and (sizes := sources.edgar.client.received):
            log.info("EDGAR answered %d requests, with %.1f MB.", len(sizes), sum(sizes) / 1e6)
        if not selection:
            ledger.record(sources=(inputs := build_inputs(settings, warehouse)))
    if not selection:
        refuse_no_sources(warehouse)
    if not (selection or order or ledger.is_stale(inputs)):
        log.info("Nothing has changed since the last run.")
    elif made := [
        each
        for job, keys in jobs.items()
        if job != SOURCES_JOB
        for each in _execute(job, settings, keys, order)
    ]:
        _say_what_was_done(made)
    # Requests that were exported, or sent in a batch, fill no table yet.
    if was_empty and not order and are_empty(warehouse, selected):
        raise CorecastError(why_empty(warehouse, selected))


def _start_together(settings: Settings, sources: Sources) -> None:
    """Download a new home's companies while Dagster and the workers load. Each takes seconds."""
    Workers(settings.workers, settings.cluster).start(fetch_ahead.__module__)
    with sources.edgar.client.threads() as pool:
        downloads = pool.submit(fetch_ahead, sources)
        import_module("corecast_app.definitions")
        dagster_home(settings.home)
        downloads.result()


def _jobs(settings: Settings, selection: str) -> "dict[str, list[AssetKey] | None]":
    """The jobs that hold any selected asset, in the order in which they run, each with those assets."""
    from corecast_app.definitions import with_plugin

    definitions = with_plugin(settings.plugin)
    selected = select_assets(selection, definitions)
    jobs: dict[str, list[AssetKey] | None] = {
        job: list(keys)
        for job in (SOURCES_JOB, BUILD_JOB, SIMULATIONS_JOB)
        if (keys := selected & set(definitions.resolve_job_def(job).asset_layer.executable_asset_keys))
    }
    if len(jobs) > 1 and "simulations" not in selection and jobs.pop(SIMULATIONS_JOB, None):
        log.info("The simulations take minutes, so they run only by name: --select return_simulations")
    return jobs


def _execute(
    job: str,
    settings: Settings,
    keys: "list[AssetKey] | None",
    order: Order | None = None,
    **resources: object,
) -> "list[AssetMaterialization]":
    """Run a job, or the selected part of it, and give what it materialised."""
    import dagster as dg  # takes seconds, which a run with no work is spared
    from dagster._core.errors import DagsterAssetCheckFailedError, DagsterExecutionInterruptedError

    from corecast_app.definitions import with_plugin
    from corecast_resources.event_log import kept_open

    resolved = with_plugin(settings.plugin).resolve_job_def(job)
    config = {name: str(value) for name in ("home", "panel", *SOURCES) if (value := getattr(settings, name))}
    config["as_of"] = str(settings.as_of or "none")
    if settings.years:
        config["years"] = "{}-{}".format(*settings.years)
    quiet = {"console": {"config": {"log_level": "CRITICAL"}}}  # the UI still has every event
    asked = {"llm": {"config": order.config()}} if order and job == BUILD_JOB else {}
    run_config = {"resources": {"settings": {"config": config}} | asked, "loggers": quiet}
    with dg.DagsterInstance.from_config(str(dagster_home(settings.home))) as instance, kept_open(instance):
        try:
            result = resolved.execute_in_process(
                run_config, instance=instance, asset_selection=keys, resources=resources
            )
        except DagsterExecutionInterruptedError:
            raise CorecastError("The run was stopped. Run it again to carry on from here.") from None
        except DagsterAssetCheckFailedError as error:
            raise CorecastError(
                f"{error} Was the table edited? Run again, to rebuild the rows that failed."
            ) from None
    return [event.materialization for event in result.get_asset_materialization_events()]


def _say_what_was_done(made: "list[AssetMaterialization]") -> None:
    from corecast_assets.core_earnings import SPENT
    from corecast_resources.metadata import WRITTEN

    by_table: Counter[AssetKey] = Counter()
    for each in (each for each in made if WRITTEN in each.metadata):
        by_table[each.asset_key] += cast(int, each.metadata[WRITTEN].value)
    written = list(by_table.values())
    spent = next((each.metadata[SPENT].value for each in made if SPENT in each.metadata), 0)
    log.info(
        "Wrote %s rows to %d tables; %d others had nothing to do. Spent $%.2f.",
        f"{sum(written):,}",
        len(written) - written.count(0),
        written.count(0),
        spent,
    )


def select_assets(selection: str, definitions: "Definitions") -> set["AssetKey"]:
    import dagster as dg

    graph = definitions.resolve_asset_graph()
    try:
        keys = dg.AssetSelection.from_coercible(selection.split(",")).resolve(graph)
    except Exception:  # the parser raises a bare Exception
        keys = set()
    if not keys:
        names = [key.to_user_string() for key in graph.toposorted_asset_keys]
        nearest = ", ".join(get_close_matches(selection, names, cutoff=0))
        raise CorecastError(
            f"--select {selection!r} matches no asset. Each table is one; the nearest are {nearest}."
        )
    return set(keys)
