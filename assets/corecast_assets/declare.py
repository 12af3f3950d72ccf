"""Turn a function and the tables that it writes into assets, with their partitions, lineage and columns."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import get_type_hints

import dagster as dg

from corecast.base.code_versions import release_version
from corecast.settings import Settings
from corecast.slices import Slice
from corecast.store.schema import Table
from corecast.store.update import Update
from corecast_assets.step import Step
from corecast_resources.io_manager import StepOutput
from corecast_resources.partitions import FISCAL_YEARS, THIS_AND_EARLIER_YEARS, year_range

log = logging.getLogger("corecast")
Compute = Callable[..., Iterable[Update] | None]
Span = Callable[[Settings], tuple[int, int]]
NOT_IN_A_BUILD = SOURCES, SIMULATIONS = "sources", "simulations"  # groups


def every_year(settings: Settings) -> tuple[int, int]:
    return 0, 9999


def asked_years(settings: Settings) -> tuple[int, int]:
    """Those of the `years` setting."""
    return settings.years or every_year(settings)


def asked_and_earlier_years(settings: Settings) -> tuple[int, int]:
    """For forecasts that are also the pool's track record."""
    return 0, asked_years(settings)[1]


def table_assets(
    *tables: Table,
    group: str,
    years: Span | None = every_year,
    history: Sequence[str] = (),
    edges: Mapping[Table, Sequence[str]] = {},
    after: Sequence[dg.AssetKey] = (),
    resources: Sequence[str] = (),
    rows: Mapping[str, str] = {},
    is_whole: bool = False,
    is_urgent: bool = False,
) -> Callable[[Compute], dg.AssetsDefinition]:
    """Make an asset of each table. One step writes them all, whichever a run selects.

    The function takes a `Step`, and input tables by name: each a frame, or a `Slice` if so annotated. It
    gives the updates to write, or None if it did nothing.

    - `years`: the first and last of a run's years that it does. None is for tables with no partitions.
    - `history`: the inputs that bring every earlier year with them.
    - `edges`: what a table is made from. By default the first is made from every input, and the rest like it.
    - `after`: assets that it follows without loading them.
    - `rows`: for a `Slice`, SQL for the only rows that it gets.
    - `is_whole`: it works on all companies together, so it is skipped unless an input or a setting changed.
    - `is_urgent`: it goes before any other step that is ready.
    """

    def decorate(function: Compute) -> dg.AssetsDefinition:
        inputs = {
            name: kind for name, kind in get_type_hints(function).items() if name not in ("step", "return")
        }
        usual = edges.get(tables[0], list(inputs))

        def run(context: dg.AssetExecutionContext, **loaded: Slice) -> Iterator[dg.Output[StepOutput]]:
            selected = [table for table in tables if dg.AssetKey(table.name) in context.selected_asset_keys]
            step = Step(context, tables, _years_to_do(context, years) if years else range(0))
            if group not in NOT_IN_A_BUILD and not context.resources.build.has_work(context):
                return
            loaded |= {name: loaded[name].matching(condition) for name, condition in rows.items()}
            work = partial(_call, function, step, loaded, inputs)
            if years and not step.years:
                log.info(
                    "%s: nothing is done, as the years setting leaves these years out.", function.__name__
                )
            elif (updates := step.unless_done(work, loaded.values()) if is_whole else work()) is not None:
                # A backfill asks for the others in their turn, once all that they are made from is ready.
                unselected = [] if step.is_backfill else [table for table in tables if table not in selected]
                output = StepOutput(updates, step.years if years else None, tables, unselected, step.metadata)
                yield from (dg.Output(output, table.name) for table in selected)

        return dg.multi_asset(
            name=function.__name__,
            description=function.__doc__,
            outs={table.name: _out(table, group) for table in tables},
            ins={
                name: dg.AssetIn(
                    dagster_type=Slice, partition_mapping=THIS_AND_EARLIER_YEARS if name in history else None
                )
                for name in inputs
            },
            deps=after,
            internal_asset_deps={t.name: {*map(dg.AssetKey, edges.get(t, usual)), *after} for t in tables},
            partitions_def=FISCAL_YEARS if years else None,
            backfill_policy=dg.BackfillPolicy.single_run(),
            required_resource_keys={"settings", "workers", "tables", "build", *resources},
            op_tags={"dagster/priority": int(is_urgent)},
            can_subset=True,
        )(run)

    return decorate


def _call(
    function: Compute, step: Step, loaded: Mapping[str, Slice], kinds: Mapping[str, type]
) -> Iterable[Update] | None:
    """Read the inputs that the function takes as frames, and call it."""
    with step.reading():
        given = {name: rows if kinds[name] is Slice else rows.read() for name, rows in loaded.items()}
    return function(step, **given)


def _years_to_do(context: dg.AssetExecutionContext, span: Span) -> range:
    chosen, (first, last) = year_range(context.partition_keys), span(context.resources.settings)
    return range(max(chosen[0], first), min(chosen[-1], last) + 1)


def _out(table: Table, group: str) -> dg.AssetOut:
    columns = [
        dg.TableColumn(name, column.sql_type, column.description) for name, column in table.columns.items()
    ]
    return dg.AssetOut(
        description=table.description,
        group_name=group,
        kinds={"duckdb"},
        io_manager_key="tables",
        code_version=release_version(),
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        is_required=False,
    )
