"""A document's tagged dollars, sorted by period."""

from functools import cached_property

import polars as pl

from corecast.base.periods import YEAR_DAYS, days
from corecast.core_earnings.printed.periods import QUARTER_SPAN, Periods


class Facts:
    """The flows that a filing tags. An older document has none."""

    def __init__(self, facts: pl.DataFrame, periods: Periods) -> None:
        self._flows = facts.filter(pl.col("unit") == "USD").drop_nulls(["period_start", "value"])
        self._span = QUARTER_SPAN if periods.is_quarter else YEAR_DAYS
        self._own = self._flows.filter(periods.is_own_fact, pl.col("value") != 0)
        # Each fact of the report's own period, as its concept, dimensions and value.
        self.own: list[tuple[str, str | None, float]] = self._own.select(
            "concept", "dimensions", "value"
        ).rows()
        self.own_sizes = {abs(value) for _, _, value in self.own}

    @cached_property
    def other_sizes(self) -> set[float]:
        """The sizes that only other periods have."""
        return set(self._flows["value"].abs()) - self.own_sizes

    @cached_property
    def earlier(self) -> dict[str, list[float]]:
        """Each concept's totals for the earlier periods that are as long as the report's."""
        totals = self._flows.filter(
            pl.col("period_end") < pl.lit(self._own["period_start"].min(), pl.Date),
            days("period_start", "period_end").is_between(*self._span),
            pl.col("dimensions").is_null(),
        )
        return dict(totals.group_by("concept").agg("value").iter_rows())
