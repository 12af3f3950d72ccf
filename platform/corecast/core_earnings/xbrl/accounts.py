"""Each report's tagged items and lines: for a 10-K its three years, and for a 10-Q its quarter."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from corecast.base.keys import FILING, Filed
from corecast.base.periods import MAX_INTERIM_DAYS, QUARTER_DAYS, days
from corecast.base.tax_rates import statutory_rate
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment, money
from corecast.core_earnings.limits import is_pretax
from corecast.core_earnings.xbrl import tags
from corecast.xbrl.figures import DATES, FIGURE, by_dates, is_us_gaap_total, is_year, length
from corecast.xbrl.formulas import answers, by_concept, concepts

CONCEPTS = [*concepts(tags.ALL), tags.GROSS_TAX_ASSETS]
TO_DATE = -1  # Among the periods of a report, 0 is its own, and 1 and 2 are a 10-K's earlier years.
LEEWAY = 10  # days by which years of 52 and 53 weeks drift from the calendar


@dataclass
class Accounts:
    """What a report tags for one period."""

    items: dict[str, Adjustment] = field(default_factory=dict)  # by category
    lines: dict[str, float] = field(default_factory=dict)
    tax_rate: float = 0  # the statutory one

    @cached_property
    def pretax_items(self) -> list[Adjustment]:
        return list(filter(is_pretax, self.items.values()))

    def with_items(self, items: Iterable[Adjustment]) -> "Accounts":
        return Accounts({item.category: item for item in items}, self.lines, self.tax_rate)

    def times(self, factor: float) -> "Accounts":
        items = {name: item._replace(amount=item.amount * factor) for name, item in self.items.items()}
        return Accounts(items, {name: value * factor for name, value in self.lines.items()}, self.tax_rate)


Periods = dict[int, Accounts]


def own_quarter(periods: Periods, last_report: Periods | None) -> Accounts:
    """A 10-Q's quarter. An item that it tags only for the year to date is less the last 10-Q's."""
    own = periods.get(0, Accounts())
    if last_report is None or TO_DATE not in periods:
        return own
    so_far, items = last_report.get(TO_DATE, last_report.get(0, Accounts())).items, dict(own.items)
    for category, item in periods[TO_DATE].items.items():
        # A filer may move an item to another concept during the year.
        moved = (each for each in so_far.values() if 0.8 < each.amount / item.amount < 1.25)
        if before := so_far.get(category) or next(
            (i for i in moved if i.category not in periods[TO_DATE].items), None
        ):
            evidence = f"{item.evidence}: {money(item.amount)} to date, less {money(before.amount)} before"
            item = item._replace(amount=item.amount - before.amount, evidence=evidence)
        if item.amount:
            items.setdefault(category, item)
    return own.with_items(items.values())


def read_accounts(reports: pl.DataFrame, facts: pl.DataFrame) -> dict[Filed, Periods]:
    """The accounts of each period, by filing. `reports` has each one's own row of `statements`."""
    periods, figures = _by_period(reports, facts)
    found: dict[Filed, Periods] = defaultdict(dict)
    accounts = [
        found[cik, accession].setdefault(back, Accounts(tax_rate=rate))
        for cik, accession, back, rate in periods.iter_rows()
    ]
    tagged = by_concept(figures, periods.height)
    for name, line in tags.ALL.items():
        if not (answered := answers(line, tagged)):
            continue
        values = answered.value[:, 0]
        known = np.flatnonzero(~np.isnan(values))
        amounts = zip(known.tolist(), values[known].tolist(), strict=True)
        if name in tags.ITEMS:
            for (period, value), concept in zip(amounts, answered.spell(line, known), strict=True):
                if value:
                    accounts[period].items[name] = Adjustment(
                        name, CATEGORIES[name].description, value, concept
                    )
        else:
            for period, value in amounts:
                accounts[period].lines[name] = value
    return found


def gross_tax_assets(facts: pl.DataFrame) -> pl.DataFrame:
    """Each filing's deferred tax assets before the allowance, on each day."""
    return (
        facts.filter(is_us_gaap_total, concept=tags.GROSS_TAX_ASSETS, unit="USD")
        .group_by(*FILING, "period_end")
        .agg(gross_tax_assets=pl.max("value"))
    )


def _by_period(reports: pl.DataFrame, facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The reports' periods `back` with their tax rates, and a value for each `period`, concept and unit."""
    periods = reports.select(*FILING, "source", "span", "fiscal_quarter", end="period_end")
    apart, quarters = days("period_end", "end"), (length / QUARTER_DAYS).round()
    years = (apart / 365.25).round()
    back = (
        pl.when(pl.col("span") == "year")
        .then(pl.when(is_year, years.is_between(0, 2)).then(years))
        .when(years == 0, length <= MAX_INTERIM_DAYS)
        .then(pl.when(quarters == 1).then(0).when(quarters == pl.col("fiscal_quarter")).then(TO_DATE))
    )
    off = (apart - 365.25 * years).abs()
    # A zero under an item's first concept must not hide an amount under its second.
    counts = (pl.col("value") != 0) | (pl.col("concept") == f"us-gaap:{tags.TAX}")
    key = [*FILING, "back"]
    placed = (
        by_dates(facts, counts)
        .join(periods, on=[*FILING, "source"])
        .with_columns(back=back.cast(pl.Int32))
        .filter(pl.col("back").is_not_null(), off <= LEEWAY)
        .sort(*key, off, *DATES)
        .with_columns(period=pl.struct(key).rle_id(), rate=statutory_rate())
    )
    figures = (
        placed.select("period", "rate", *FIGURE)
        .explode(FIGURE)
        .unique(["period", "concept", "unit"], keep="first")
    )
    rates = figures.group_by("period").agg(pl.min("rate")).sort("period")["rate"]
    return placed.select(key).unique(maintain_order=True).with_columns(rates), figures
