"""Launch the Dagster jobs for a command-line run, unless the ledger shows that there is no work."""

import logging
from typing import TYPE_CHECKING, Any

from corecast.core_earnings.order import Order
from corecast.core_earnings.readings import saved_readings
from corecast.errors import CorecastError
from corecast.filings import find_documents
from corecast.fingerprints import fingerprint
from corecast.periods import fiscal_year_of
from corecast.refresh import circumstances, first_year
from corecast.settings import SOURCES, Settings
from corecast.sources.archive import file_stamp, located
from corecast.sources.catalog import Sources
from corecast.sources.documents import manifest_of
from corecast.warehouse import Warehouse
from corecast_app.instance import dagster_home

if TYPE_CHECKING:
    from dagster import AssetKey, AssetMaterialization, Definitions

log = logging.getLogger("corecast")


def launch(sources: Sources, selection: str | None = None, order: Order | None = None) -> None:
    settings = sources.settings
    warehouse = Warehouse(settings.home).create()

    def has_work() -> bool:
        return bool(selection or order) or not warehouse.has_run(_state(sources, warehouse))

    if sources.online or has_work():
        _execute("refresh_sources", settings, selection)
    if not has_work():
        log.info("Nothing has changed since the last run.")
        return
    warehouse.record_run(None)
    _execute(
        "build_tables", settings, selection, (first_year(warehouse), fiscal_year_of(settings.today)), order
    )
    if selection and "return_simulations" in selection:
        _execute("simulate", settings, selection)
    if not selection:
        warehouse.record_run(_state(sources, warehouse))


def _state(sources: Sources, warehouse: Warehouse) -> str:
    """A fingerprint of all that a run depends on, and of what it leaves behind."""
    settings = sources.settings
    documents, fact_files = warehouse["documents"], warehouse["fact_files"]
    files = located(fact_files, settings.home).values()
    paths = [settings.home / path for path in documents["path"].drop_nulls()]
    paths += [*find_documents(settings.filings), manifest_of(settings.filings)] if settings.filings else []
    paths += saved_readings(settings.home)
    return fingerprint(
        circumstances(settings),
        sources.documents_online,
        sources.archive if settings.facts else None,
        [file.stamp() for file in files],
        [(path, file_stamp(path)) for path in paths],
        documents,
        warehouse.query("SELECT * FROM ledger WHERE asset <> 'run'"),
    )


def _execute(
    job: str,
    settings: Settings,
    selection: str | None,
    years: tuple[int, int] | None = None,
    order: Order | None = None,
) -> None:
    import dagster as dg  # takes seconds, which a run with no work is spared
    from dagster._core.errors import DagsterAssetCheckFailedError, DagsterExecutionInterruptedError

    from corecast_app.definitions import with_plugin
    from corecast_app.jobs import covering
    from corecast_resources.event_log import kept_open

    definitions = with_plugin(settings.plugin)
    resolved, keys = definitions.resolve_job_def(job), None
    if selection:
        keys = list(select_assets(selection, definitions) & set(resolved.asset_layer.executable_asset_keys))
        if not keys:
            return
    config = {
        name: str(value)
        for name in ("home", "panel", "as_of", *SOURCES)
        if (value := getattr(settings, name))
    }
    if settings.years:
        config["years"] = "{}-{}".format(*settings.years)
    quiet = {"console": {"config": {"log_level": "CRITICAL"}}}  # the UI still has every event
    asked = {"llm": {"config": order.config()}} if order else {}
    run_config = {"resources": {"settings": {"config": config}} | asked, "loggers": quiet}
    complete = not (selection or settings.years or settings.as_of)
    with dg.DagsterInstance.from_config(str(dagster_home(settings.home))) as instance, kept_open(instance):
        try:
            result = resolved.execute_in_process(
                run_config,
                instance=instance,
                asset_selection=keys,
                tags=covering(settings, *years, complete) if years else None,
            )
        except DagsterExecutionInterruptedError:
            raise CorecastError("The run was stopped. Run it again to carry on from here.") from None
        except DagsterAssetCheckFailedError as error:
            raise CorecastError(
                f"{error} Was the table edited? Move the warehouse away to rebuild it."
            ) from None
    if years:
        _say_what_was_done([event.materialization for event in result.get_asset_materialization_events()])


def _say_what_was_done(made: "list[AssetMaterialization]") -> None:
    def by_asset(label: str) -> list[Any]:
        return list({m.asset_key: m.metadata[label].value for m in made if label in m.metadata}.values())

    written = by_asset("rows written in this run")
    log.info(
        "Wrote %s rows to %d tables; %d others had nothing to do. Spent $%.2f.",
        f"{sum(written):,}",
        len(written) - written.count(0),
        written.count(0),
        sum(by_asset("dollars in this run")),
    )


def select_assets(selection: str, definitions: "Definitions") -> set["AssetKey"]:
    import dagster as dg

    graph = definitions.resolve_asset_graph()
    try:
        keys = dg.AssetSelection.from_coercible(selection.split(",")).resolve(graph)
    except Exception:  # the parser raises a bare Exception
        keys = set()
    if not keys:
        names = ", ".join(key.to_user_string() for key in graph.toposorted_asset_keys)
        raise CorecastError(f"--select {selection!r} matches no asset. The assets are: {names}.")
    return set(keys)
