"""The settings of a run, and the resources that follow from them."""

from collections.abc import Iterator

import dagster as dg

from corecast import settings as corecast_settings
from corecast.base.workers import Workers
from corecast.forecasting.names import check_names
from corecast.home.warehouse import HomeWarehouse
from corecast.settings import Settings
from corecast.sources.catalog import Sources
from corecast_resources.event_log import kept_open
from corecast_resources.liveness import sign_of_life
from corecast_resources.partitions import PARTITION_TAG, RANGE_TAGS, cover_every_year

# Dagster stores a run's config, so an address that may hold a password stays out of it.
NOT_IN_THE_LAUNCHPAD = {
    "contact",
    "edgar_url",
    "named",
    "predecessors",
    "schedule",
    "scheduled_llm",
    "monthly_cost",
}


def _described(name: str) -> dg.Field:
    return dg.Field(dg.Any, is_required=False, description=Settings.model_fields[name].description)


@dg.resource(
    config_schema={
        name: _described(name) for name in Settings.model_fields if name not in NOT_IN_THE_LAUNCHPAD
    },
    description="What this config leaves out comes from the environment and corecast.toml.",
)
def settings(context: dg.InitResourceContext) -> Iterator[Settings]:
    assert context.instance and context.run
    # With no partition, or with `years` in its config, a run does what `corecast run` would.
    if "years" in context.resource_config or not {PARTITION_TAG, *RANGE_TAGS} & set(context.run.tags):
        cover_every_year(context.instance, context.run)
    # These two are for the length of a run, and every run needs its settings.
    with sign_of_life(context.instance, context.run.run_id), kept_open(context.instance):
        check_names(chosen := corecast_settings.load(**context.resource_config))
        yield chosen


@dg.resource(
    required_resource_keys={"settings"}, description="EDGAR, or the local copies that stand in for it."
)
def sources(context: dg.InitResourceContext) -> Sources:
    return Sources(context.resources.settings)


@dg.resource(required_resource_keys={"settings"}, description="The DuckDB file.")
def warehouse(context: dg.InitResourceContext) -> HomeWarehouse:
    chosen: Settings = context.resources.settings
    opened = HomeWarehouse(chosen.home).create()
    if chosen.as_of:
        opened.refuse_later_than(chosen.as_of)
    return opened


@dg.resource(required_resource_keys={"settings"}, description="The processes that parse and fit.")
def workers(context: dg.InitResourceContext) -> Workers:
    return Workers(context.resources.settings.workers, context.resources.settings.cluster)
