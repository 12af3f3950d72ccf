"""Read each report's own figures: for its year to date, and for the other periods that it tags.

Periods are told apart by their dates alone. A 10-K also holds quarters and older years under the same `fy`.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from corecast.base.forms import is_10k, is_10q, is_amendment
from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.base.periods import DAY, QUARTER_DAYS, YEAR_DAYS, days
from corecast.sources.companyfacts import year_starts
from corecast.store.codes import Code
from corecast.xbrl.figures import (
    COVER_SHARES,
    DATES,
    FIGURE,
    by_dates,
    is_instant,
    is_us_gaap_total,
    is_year,
    length,
)
from corecast.xbrl.formulas import by_concept, concepts
from corecast.xbrl.panel import is_trainable
from corecast.xbrl.statements.balancing import Remark, balance
from corecast.xbrl.statements.figures import Figures
from corecast.xbrl.statements.identities import TERMS
from corecast.xbrl.statements.per_share import dollar_scale, tie_per_share

CONCEPTS = concepts(TERMS)
QUARTER_LENGTHS = (77, 119)  # of 12 to 17 weeks too
UNSCALED = "the dollars are tagged in thousands or millions; they are rescaled to tie to the cover's shares"
LEEWAY = 8  # days by which a period may be dated off, as a year of 53 weeks is
FIRST = [~is_trainable, "known_at", is_amendment, "accession"]  # sorts the filings of one period


class Period(IntEnum):
    """A period that a report may tag. Each is followed by its comparative, a year before."""

    TO_DATE = 0
    QUARTER = 2
    TRAILING = 4
    EACH_QUARTER = 6  # the sum of the quarters to date, where the report tags them all


class Pair(NamedTuple):
    """Each report's figures for a period, and for the same period a year before."""

    now: Figures
    prior: Figures

    def at(self, reports: np.ndarray) -> "Pair":
        return Pair(self.now.at(reports), self.prior.at(reports))


class Reports(NamedTuple):
    rows: pl.DataFrame  # one a report, in the order of the arrays
    tagged: dict[Period, Pair]
    verdicts: dict[str, np.ndarray]  # of the identities, on the year to date
    remarks: list[Remark]  # on the year to date
    quarter_remarks: list[Remark]


def read_reports(facts: pl.DataFrame) -> Reports:
    """The standard lines of each 10-K and 10-Q, from that report alone."""
    rows = _describe(facts)
    count = rows.height
    figures = _by_period(facts, rows)
    own = figures.filter(kind=Period.TO_DATE).select(*FIGURE, period="report")
    others = figures.filter(pl.col("kind") != Period.TO_DATE)
    # Each of the other periods that has facts is a column. The last is spare, so that there is always one.
    slots = others.select("kind", "report").unique().sort("kind", "report").with_row_index("period")
    others = others.join(slots, on=["kind", "report"], maintain_order="left")
    of_report = np.append(slots["report"].to_numpy().astype(int), -1)
    with np.errstate(all="ignore"):  # Unknown figures are NaN, and a zero may be divided by.
        to_date, verdicts, remarks = balance(by_concept(own.explode(FIGURE), count), count)
        # They take the formulas that the year to date chose, so that like is set beside like.
        tagged_others = by_concept(others.explode(FIGURE), len(of_report))
        found, _, other_remarks = balance(tagged_others, len(of_report), to_date.at(of_report).formula)
        cover = rows["cover_shares"].to_numpy()
        scale = dollar_scale(to_date, cover)
        for name in (name for name, line in TERMS.items() if line.unit == "USD"):
            to_date.rescale(name, scale)
            found.rescale(name, np.append(scale, 1)[of_report])
        remarks += [Remark(Code.REPAIRED_FIGURE, UNSCALED, scale != 1), *tie_per_share(to_date, cover)]
        other_remarks += tie_per_share(found, np.append(cover, np.nan)[of_report])
    place = np.full((len(Period) * 2, count), -1)
    place[slots["kind"].to_numpy(), of_report[:-1]] = np.arange(slots.height)
    tagged = {
        kind: Pair(found.at(place[kind]) if kind else to_date, found.at(place[kind + 1])) for kind in Period
    }
    is_landlord = to_date["real_estate"] > to_date["total_assets"] / 2
    # FFO well above the cash that operations bring in holds gains that have no standard tag.
    is_landlord &= ~(to_date["ffo"] > 1.25 * to_date["operating_cash_flow"]) | ~np.isnan(
        to_date["property_gains"]
    )
    for now, prior in tagged.values():
        now["ffo"][~is_landlord] = np.nan
        comparable = (now.formula == prior.formula) | (now.value * prior.value == 0)
        prior.value[~(now.known & comparable)] = np.nan
    own_quarter = np.where(rows["fiscal_quarter"].to_numpy() > 1, place[Period.QUARTER], -1)
    quarter_remarks = [
        Remark(code, f"in its quarter, {reason}", where[own_quarter]) for code, reason, where in other_remarks
    ]
    found_lines = [pl.lit(pl.Series(~np.isnan(to_date[name]))) for name in ("net_income", "total_assets")]
    return Reports(
        rows.with_columns(unusable=_why_unusable(found_lines)), tagged, verdicts, remarks, quarter_remarks
    )


def first_of_each_year(reports: pl.DataFrame) -> pl.DataFrame:
    """The report that each year comes from: the first to report it in full."""
    return (
        reports.filter(is_10k, is_year, pl.col("unusable").is_null())
        .sort(FIRST, nulls_last=True)
        .unique(COMPANY_YEAR, keep="first")
        .sort("report")
    )


def _why_unusable(found: list[pl.Expr]) -> pl.Expr:
    """Why a report gives no statements; null if it does. An amendment must have all the `found` lines."""
    is_enough = pl.when(is_amendment).then(pl.all_horizontal(found)).otherwise(pl.any_horizontal(found))
    return (
        pl.when(pl.col("period_start").is_null())
        .then(pl.lit("the filing has no standard facts for the period that it reports on"))
        .when(~is_enough)
        .then(pl.lit("no standard tag gives net income or total assets in US dollars"))
    )


def _describe(facts: pl.DataFrame) -> pl.DataFrame:
    """One row a report, with its year to date. `period_start` is null if no fact tells it."""
    periods = (
        facts.lazy()
        .filter(pl.col("period_end") == pl.col("report_end"), is_us_gaap_total)
        .group_by(*FILING, "period_start", "period_end")
        .agg(pl.max("form"), count=pl.len())
        .collect()
    )
    is_quarter = length.is_between(*QUARTER_LENGTHS)
    quarters = periods.filter(is_quarter).sort("count", "period_start").unique(FILING, keep="last")
    return (
        facts.group_by(FILING)
        .agg(
            pl.max("fiscal_year", "filer_year", "form"),
            source=pl.min("source"),
            period_end=pl.max("report_end"),
            known_at=pl.min("filed"),
            cover_shares=pl.col("value").filter(concept=COVER_SHARES).max(),
        )
        .filter(is_10k | is_10q)
        .join(year_starts(periods, FILING), on=FILING, how="left")
        .join(quarters.select(*FILING, quarter_start="period_start"), on=FILING, how="left")
        .with_columns(fiscal_quarter=(length / QUARTER_DAYS).round().clip(1, 4).cast(pl.Int32))
        .sort(FILING)
        .with_row_index("report")
    )


def _by_period(facts: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Lists of each `report`'s figures for each `kind` of `Period`. Those of the nearest dates come last."""
    reports = rows.select(*FILING, "report", "fiscal_quarter", start="period_start", end="period_end")
    periods = by_dates(facts, pl.col("concept").is_in(CONCEPTS)).join(reports, on=FILING)
    start, end = pl.col("start"), pl.col("end")
    year_length, since = days(start, end) + 1, days("period_end", end)
    is_whole_year = year_length.is_between(*YEAR_DAYS)
    is_prior = (since - 365).abs() <= LEEWAY
    # A flow may be dated a few days off. A balance may not: the next day's follows new accounting rules.
    is_balance = is_instant & (
        (since == 0) | pl.when(is_whole_year).then(pl.col("period_end") == start - DAY).otherwise(is_prior)
    )
    on_time = (since.abs() < LEEWAY) | is_prior
    kinds = {
        Period.TO_DATE: is_balance | (on_time & ((length - year_length).abs() <= LEEWAY)),
        Period.QUARTER: on_time & length.is_between(*QUARTER_LENGTHS),
        Period.TRAILING: on_time & is_year & ~is_whole_year,
    }
    placed = pl.concat(
        periods.filter(holds).with_columns(
            kind=(since > LEEWAY).cast(pl.Int64) + int(kind),
            off=pl.min_horizontal(since.abs(), (since - 365).abs()) * 1000 + (length - year_length).abs(),
        )
        for kind, holds in kinds.items()
    )
    quarters = periods.filter(
        pl.col("fiscal_quarter") == 4,
        length.is_between(*QUARTER_LENGTHS),
        pl.col("period_end") > start + LEEWAY * DAY,
        since >= 0,
    )
    sums = (
        quarters.explode(FIGURE)
        .group_by("report", "concept", "unit")
        .agg(pl.col("value").sort_by(DATES).sum(), count=pl.len())
        .filter(count=4)
        .group_by("report")
        .agg(*FIGURE, kind=pl.lit(int(Period.EACH_QUARTER), pl.Int64))
    )
    nearest_last = placed.sort("off", *DATES).reverse()
    return pl.concat(each.select("report", "kind", *FIGURE) for each in (nearest_last, sums))
