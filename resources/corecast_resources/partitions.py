"""The fiscal years as Dagster's partitions, and which of them a run covers."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import count

import dagster as dg
from dagster._utils import schedules

from corecast.base.periods import FIRST_YEAR

EACH_JUNE = "0 0 1 6 *"
_search = schedules._croniter_string_iterator


def _ticks(start: float, cron: str, zone: str, ascending: bool = True, offset: int = 0) -> Iterator[datetime]:
    """The times of a schedule, from `start` on. The fiscal years' starts are counted off.

    Dagster has no shortcut for a yearly schedule, and its searches took a fifth of a small build.
    """
    if (cron, zone, offset) != (EACH_JUNE, "UTC", 0):
        return _search(start, cron, zone, ascending, offset)
    step, now = 1 if ascending else -1, datetime.fromtimestamp(start, UTC)
    junes = (datetime(year, 6, 1, tzinfo=UTC) for year in count(now.year, step))
    return (june for june in junes if (june >= now if ascending else june <= now))


schedules._croniter_string_iterator = _ticks  # type: ignore[assignment]
# The last is the year after the open one: a 10-Q of September belongs to a year that ends next June.
FISCAL_YEARS = dg.TimeWindowPartitionsDefinition(
    start=str(FIRST_YEAR), cron_schedule=EACH_JUNE, fmt="%Y", end_offset=2
)
THIS_AND_EARLIER_YEARS = dg.TimeWindowPartitionMapping(
    start_offset=-100, allow_nonexistent_upstream_partitions=True
)
PARTITION_TAG = "dagster/partition"
BACKFILL_TAG = "dagster/backfill"
RANGE_TAGS = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


def year_range(keys: Iterable[str]) -> range:
    years = sorted(map(int, keys))
    return range(years[0], years[-1] + 1)


def year_tags(first: int = FIRST_YEAR) -> dict[str, str]:
    """The tags of a run from this fiscal year to the last. By default that is every year."""
    return dict(zip(RANGE_TAGS, (str(first), str(FISCAL_YEARS.get_last_partition_key())), strict=True))


def covers_every_year(run: dg.DagsterRun) -> bool:
    return year_tags().items() <= run.tags.items()


def cover_every_year(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """Widen a run that has yet to start its steps. They read their partitions from this object's tags.

    Our own builds get their years this way too. Given a range at its launch, Dagster plans each year of every
    asset and check, those with no partitions included, and thousands of those plans stay open for good.
    """
    assert isinstance(run.tags, dict)
    if not run.tags.pop(PARTITION_TAG, None):  # Dagster cannot repeat a run that has both kinds of tag
        instance.add_run_tags(run.run_id, year_tags())
    run.tags.update(year_tags())
