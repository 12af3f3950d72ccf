"""Set a report beside an earlier one: are their lines tagged alike, on one basis, and in the same shares?

A report is only ever linked to those filed by its own day.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from corecast.base.periods import DAY, YEAR_DAYS, days
from corecast.xbrl.figures import length
from corecast.xbrl.lines import income
from corecast.xbrl.statements.figures import IS_FLOW, ROW, Figures
from corecast.xbrl.statements.reports import LEEWAY, Pair

MATERIAL = 0.02  # of a figure: a recast that moves it less than this is let pass
_ABOVE_DISCONTINUED = list(income.LINES)[: list(income.LINES).index("discontinued_income")]
IS_CONTINUING = np.array([[name in _ABOVE_DISCONTINUED] for name in ROW])


class Links(NamedTuple):
    """For each report, the number of the latest filing that reports each earlier period; -1 if none."""

    previous: np.ndarray  # the same year, up to the quarter before
    last_year: np.ndarray  # the whole year before
    year_ago: np.ndarray  # the same months of the year before


def link(rows: pl.DataFrame) -> Links:
    """Link the `usable` reports."""
    columns = ["report", "known_at", "accession", "period_start", "period_end"]
    then = {name: pl.col(f"{name}_then") for name in columns}
    reports = rows.filter("usable").select("cik", *columns)
    pairs = (
        reports.join(reports, on="cik", suffix="_then")
        .filter(
            then["known_at"] <= pl.col("known_at"), days(then["period_end"], "period_end").is_between(45, 400)
        )
        .sort(then["known_at"], then["accession"])
    )
    start_gap, end_gap = days(then["period_start"], "period_start"), days(then["period_end"], "period_end")

    def latest(*conditions: pl.Expr) -> np.ndarray:
        found = pairs.filter(*conditions).unique("report", keep="last")
        numbers = np.full(rows.height, -1)
        numbers[found["report"].to_numpy()] = found["report_then"].to_numpy()
        return numbers

    was_a_year = (days(then["period_start"], then["period_end"]) + 1).is_between(*YEAR_DAYS)
    return Links(
        latest(start_gap.abs() < LEEWAY, end_gap.is_between(75, 120)),
        latest(was_a_year, days(then["period_end"] + DAY, "period_start").abs() < LEEWAY),
        latest((start_gap - 365).abs() <= LEEWAY, (end_gap - 365).abs() <= LEEWAY),
    )


class History(NamedTuple):
    """Each report's year to date, with how far it has recast the figures that were filed a year ago."""

    to_date: Pair
    year_ago: Figures
    days: np.ndarray

    @classmethod
    def of(cls, rows: pl.DataFrame, to_date: Pair, links: Links) -> "History":
        return cls(to_date, to_date.now.at(links.year_ago), rows.select(length).to_series().to_numpy())

    def at(self, reports: np.ndarray) -> "History":
        return History(self.to_date.at(reports), self.year_ago.at(reports), self.days[reports])

    @property
    def recast(self) -> np.ndarray:
        """Each comparative less the figure as it was filed. A corrected sign is no recast."""
        comparative, filed = self.to_date.prior.value, self.year_ago.value
        return np.where(comparative == -filed, 0, comparative - filed)

    @property
    def split(self) -> np.ndarray:
        """The shares that one has become since the report of a year ago. NaN if nothing shows it."""
        ratio = self.to_date.prior["diluted_shares"] / self.year_ago["diluted_shares"]
        return np.where(np.abs(ratio - 1) < 0.02, 1, ratio)


def tagged_alike(later: History, earlier: History) -> np.ndarray:
    """Whether each line is the same thing in both reports. Any of these shows it:

    - one formula gives both figures, or either is zero;
    - an identity confirms both;
    - the later report has renamed the line: its comparative is last year's figure, under the earlier tags.
    """
    now, then = later.to_date.now, earlier.to_date.now
    return np.asarray(
        (now.concept == then.concept)
        | (now.also_given_by & then.also_given_by > 0)
        | (now.value * then.value == 0)
        | (now.confirmed & then.confirmed)
        | ((later.recast == 0) & (later.year_ago.concept == then.concept))
    )


def recast_between(later: History, earlier: History, size: np.ndarray) -> np.ndarray:
    """Whether each line has moved to a new basis between the two reports, by enough to spoil a figure.

    The later report shows a new basis by recasting its comparative. If the earlier one had done so too,
    they share that basis, unless their revenues were recast in different measure.
    """
    new, old = later.recast, np.nan_to_num(earlier.recast) * later.days / earlier.days
    is_moved = np.minimum(np.abs(new), np.abs(new - old)) > MATERIAL * size
    is_unlike = is_moved & (np.abs(new - old) > np.abs(new) / 4)
    is_recast = np.where(old == 0, is_moved, is_moved & is_unlike[ROW["revenue"]])
    # With no report of a year ago to show a recast, new discontinued operations do.
    before, after = (np.nan_to_num(each.to_date.now["discontinued_income"]) for each in (earlier, later))
    is_recast |= IS_CONTINUING & np.isnan(new) & (before == 0) & (after != 0)
    return np.where(IS_FLOW, is_recast, is_recast[ROW["net_income"]])  # A split recasts the other lines.


def split_between(later: History, earlier: History, near: np.ndarray) -> np.ndarray:
    """The factor that puts the earlier report's shares on the later one's basis.

    The later report shows the splits of the past year, some of which the earlier one may already have
    allowed for. The factor is the one that brings the earlier count closest to `near`.
    """
    since_year_ago = later.split
    factors = np.array([np.ones_like(near), since_year_ago, since_year_ago / earlier.split])
    distance = np.abs(np.log(earlier.to_date.now["diluted_shares"] * factors / near))
    return np.take_along_axis(factors, np.nan_to_num(distance, nan=np.inf).argmin(axis=0)[None], axis=0)[0]
