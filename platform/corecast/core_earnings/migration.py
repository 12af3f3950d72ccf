"""Give findings to the bridges that release 0.2.0 made of a model's replies.

Bridges are now built from findings. Without these, one whose reply or document is lost would be erased.
"""

from collections.abc import Callable, Iterator

import polars as pl

from corecast.core_earnings import tables
from corecast.core_earnings.stored import KEY
from corecast.slices import Slice
from corecast.store.schema import Table
from corecast.store.update import Update


def updates(stored: Callable[[Table], Slice]) -> Iterator[Update]:
    """The findings and candidates of each such bridge that has none yet."""
    bridges = stored(tables.CORE_EARNINGS).matching("is_best IS NULL AND method <> 'xbrl'").read()
    if bridges.is_empty():
        return
    bridges = bridges.join(stored(tables.CORE_FINDINGS).read(), on=KEY, how="anti")
    readings = stored(tables.CORE_READINGS).read().drop("fiscal_year")
    findings = bridges.join(readings, on=KEY, how="left").with_columns(span=pl.lit("year"))
    accepted, rejected = (
        stored(table).read().join(bridges, on=KEY, how="semi").with_columns(basis=pl.lit("disclosed"))
        for table in (tables.CORE_ADJUSTMENTS, tables.CORE_REJECTIONS)
    )
    accepted = accepted.with_columns(
        stated_tax=pl.when(tax_reason="as the filing states").then("tax_effect"),
        untaxed=pl.when(tax_effect=0).then("tax_reason"),
    )
    candidates = pl.concat([accepted, rejected], how="diagonal").with_columns(
        position=pl.int_range(1, pl.len() + 1).over(KEY)
    )
    yield Update(
        tables.CORE_FINDINGS,
        findings.select(KEY),
        pl.DataFrame(findings.to_dicts(), tables.CORE_FINDINGS.schema),
        companions={tables.CORE_CANDIDATES: candidates},
    )
