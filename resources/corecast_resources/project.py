"""The settings of a run, and the resources that follow from them."""

import dagster as dg

from corecast import settings as corecast_settings
from corecast.settings import Settings
from corecast.sources.catalog import Sources
from corecast.warehouse import Warehouse
from corecast.workers import Workers

IN_THE_LAUNCHPAD = (
    "home",
    "panel",
    "years",
    "as_of",
    "models",
    "grid",
    "protocol",
    *corecast_settings.SOURCES,
)


def _described(name: str) -> dg.Field:
    return dg.Field(str, is_required=False, description=Settings.model_fields[name].description)


@dg.resource(
    config_schema={name: _described(name) for name in IN_THE_LAUNCHPAD},
    description="What this config leaves out comes from the environment and corecast.toml.",
)
def settings(context: dg.InitResourceContext) -> Settings:
    return corecast_settings.load(**context.resource_config)


@dg.resource(
    required_resource_keys={"settings"}, description="EDGAR, or the local copies that stand in for it."
)
def sources(context: dg.InitResourceContext) -> Sources:
    return Sources(context.resources.settings)


@dg.resource(required_resource_keys={"settings"}, description="The DuckDB file.")
def warehouse(context: dg.InitResourceContext) -> Warehouse:
    chosen: Settings = context.resources.settings
    opened = Warehouse(chosen.home).create()
    if chosen.as_of:
        opened.refuse_later_than(chosen.as_of)
    return opened


@dg.resource(required_resource_keys={"settings"}, description="The processes that parse and fit.")
def workers(context: dg.InitResourceContext) -> Workers:
    return Workers(context.resources.settings.workers, context.resources.settings.cluster)
