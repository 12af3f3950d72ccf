"""Each report's quarter and trailing twelve months, as tagged or as earlier reports complete them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corecast.store.codes import Code
from corecast.xbrl.formulas import terms
from corecast.xbrl.statements.earlier import History, Links, recast_between, split_between, tagged_alike
from corecast.xbrl.statements.figures import IS_BALANCE, IS_FLOW, IS_POSITIVE, ROW, Figures
from corecast.xbrl.statements.implied import DEFINED, fill
from corecast.xbrl.statements.per_share import SHARES_OF, income_behind
from corecast.xbrl.statements.reports import Pair, Period, Reports

IS_COUNT = np.array([[name in SHARES_OF.values()] for name in ROW])
MAX_DILUTION_CHANGE = 0.05
AS_FILED = ", less the same months of the year before as they were filed then"
NEAR = 0.25  # A fourth quarter that is tagged this near the difference is no mere part of it.
NEW_BUSINESS = 0.05  # A recast of revenue by more than this adds or removes a business.
MAX_SHARE_CHANGE = 1.2  # A larger change may be a split, unless the comparatives rule one out.


class Gap(NamedTuple):
    """Why some lines of a span are null."""

    code: Code
    reason: str
    where: np.ndarray  # by line and report


class Span(NamedTuple):
    figures: Pair
    is_derived: np.ndarray  # by line and report: whether it draws on the earlier report
    earlier: np.ndarray  # that report's number
    gaps: list[Gap]


class Part(NamedTuple):
    """A period that is added to a span, or taken from it."""

    sign: int
    figures: Figures
    days: np.ndarray
    split: np.ndarray | float = 1  # the factor that puts its shares on the span's basis


def quarters(reports: Reports, history: History, links: Links) -> Span:
    """The year to date less the previous report's, unless the report's own quarter is as good."""
    (now, prior), before = history.to_date, history.at(links.previous)
    number = reports.rows["fiscal_quarter"].fill_null(1).to_numpy()
    size = np.fmax(np.abs(now.value), np.abs(prior.value)) / number
    split = split_between(history, before, near=now["diluted_shares"])
    derived = Pair(
        *(
            _add([Part(1, later, history.days), Part(-1, sooner, before.days, split)])
            for later, sooner in zip(history.to_date, before.to_date, strict=True)
        )
    )
    is_recast = recast_between(history, before, size)
    gaps = _rule_out(derived, history, before, links.previous, is_recast, "the quarter before")

    tagged = reports.tagged[Period.QUARTER]
    is_tagged = _prefers_tagged(reports, number, derived.now, before.to_date.now)
    return _span(history.to_date, number == 1, tagged, is_tagged, derived, links.previous, gaps)


def _prefers_tagged(reports: Reports, number: np.ndarray, derived: Figures, before: Figures) -> np.ndarray:
    """Where a report's own quarter is used.

    A 10-K tags odd items and single streams of its last quarter, and even its year, with a total's concept.
    """
    now, tagged, each_quarter = (
        reports.tagged[period].now for period in (Period.TO_DATE, Period.QUARTER, Period.EACH_QUARTER)
    )
    is_last, share = number == 4, tagged.value / now.value
    adds_up = np.abs(each_quarter.value - now.value) <= 0.005 * np.abs(now.value)
    adds_up |= ~IS_FLOW & adds_up[ROW["net_income"]]
    is_alike = (tagged.concept == now.concept) | tagged.confirmed
    is_near = np.abs(tagged.value - derived.value) <= NEAR * np.abs(derived.value)
    is_sound = np.where(is_last, adds_up | is_alike & is_near, is_alike)
    is_odd = is_last & IS_FLOW & ((share == 1) & (before.value != 0) | IS_POSITIVE & (share < 0.1))
    is_slip = IS_COUNT & (np.abs(np.log10(share)) > 2) | (tagged.value == -derived.value) & (share < 0)
    is_other_eps = (tagged.concept != now.concept)[ROW["eps_diluted"]] & (
        now.known & tagged.known & derived.known
    )[ROW["eps_diluted"]]
    return np.asarray(
        tagged.known & (is_sound | ~(derived.known | is_odd)) & ~is_slip & ~(~IS_FLOW & is_other_eps)
    )


def trailing_years(reports: Reports, history: History, links: Links, is_year: np.ndarray) -> Span:
    """The last year, plus the year to date, less its comparative, unless the report tags twelve months."""
    (now, prior), last = history.to_date, history.at(links.last_year)
    year, year_before = last.to_date
    size = np.fmax.reduce(np.abs([year.value, year_before.value, year.value + now.value - prior.value]))
    split = split_between(history, last, near=prior["diluted_shares"])
    is_recast = recast_between(history, last, size)
    # Under a mere change of accounting, the four quarters as they were filed still make a year.
    is_same_business = np.abs(history.recast[ROW["revenue"]]) <= NEW_BUSINESS * np.abs(prior["revenue"])
    as_filed = IS_FLOW & (is_recast | ~prior.known) & (is_same_business | np.isnan(prior["revenue"]))
    as_filed &= history.year_ago.known & ~recast_between(last, history.at(links.year_ago), size)
    before = replace(prior, value=np.where(as_filed, history.year_ago.value, prior.value))
    parts = [Part(1, now, history.days), Part(-1, before, history.days), Part(1, year, last.days, split)]
    derived = Pair(_add(parts), Figures.unknown(len(is_year)))
    derived.now.concept[as_filed & now.known] += AS_FILED
    gaps = _rule_out(derived, history, last, links.last_year, is_recast & ~as_filed, "the year before")
    tagged = reports.tagged[Period.TRAILING]
    is_tagged = tagged.now.known & (tagged.now.concept == now.concept) & (tagged.now.value != now.value)
    is_tagged &= tagged.now.value != year.value  # last year's figure, misdated
    only_quarter = reports.tagged[Period.QUARTER].now.known & ~now.known
    gaps.append(Gap(Code.NOT_COMPARABLE, "the report does not tag its year to date", only_quarter))
    return _span(history.to_date, is_year, tagged, is_tagged, derived, links.last_year, gaps)


def _add(parts: Sequence[Part]) -> Figures:
    """The span that these periods make. Its concepts are the first's.

    Dollars add up. Share counts are averaged over the days, and EPS is the income behind it over that.
    """
    value = np.sum([part.sign * part.figures.value for part in parts], axis=0)
    total = replace(parts[0].figures, value=value, concept=parts[0].figures.concept.copy())
    days = sum(part.sign * part.days for part in parts)
    for eps, shares in SHARES_OF.items():
        share_days = sum(part.sign * part.figures[shares] * part.split * part.days for part in parts)
        total[shares][:] = np.where(share_days > 0, np.round(share_days / days), np.nan)
        income = sum(part.sign * income_behind(part.figures, eps) for part in parts)
        total[eps][:] = np.round(income / total[shares], 4)
    # Dilution counts only where it lowers EPS, so it comes and goes. Such counts cannot be set together.
    dilution = np.log([part.figures["diluted_shares"] / part.figures["basic_shares"] for part in parts])
    is_fickle = np.ptp(dilution, axis=0) > MAX_DILUTION_CHANGE
    for diluted, basic in (("eps_diluted", "eps_basic"), ("diluted_shares", "basic_shares")):
        total.put(diluted, is_fickle, total[basic], basic)
    dividends = sum(part.sign * part.figures["dividends_per_share"] / part.split for part in parts)
    total["dividends_per_share"][:] = np.round(dividends, 4)
    return total


def _rule_out(
    derived: Pair, later: History, earlier: History, link: np.ndarray, is_recast: np.ndarray, period: str
) -> list[Gap]:
    """Null the derived figures that cannot be trusted, and give the first reason for each."""
    now, then = later.to_date.now, earlier.to_date.now
    change = np.abs(np.log(now["diluted_shares"] / then["diluted_shares"]))
    may_have_split = np.isnan(later.split) & (change > np.log(MAX_SHARE_CHANGE))
    is_negative = (derived.now.value < 0) & (IS_POSITIVE & (now.value >= 0) & (then.value >= 0))
    is_negative[ROW["dividends_per_share"]] = derived.now["dividends_per_share"] < 0
    count = derived.now["diluted_shares"] / now["diluted_shares"]
    gaps = [
        Gap(
            Code.NO_EARLIER_REPORT, f"no filing reports {period}", np.broadcast_to(link < 0, now.value.shape)
        ),
        Gap(Code.NOT_COMPARABLE, f"no figure is tagged for {period}", ~derived.now.known),
        Gap(Code.NOT_COMPARABLE, f"other concepts gave {period}", IS_FLOW & ~tagged_alike(later, earlier)),
        Gap(Code.RECAST, f"the statements were recast since {period}", is_recast),
        Gap(Code.RECAST, f"the shares may have split since {period}", ~IS_FLOW & may_have_split),
        Gap(Code.IMPOSSIBLE_FIGURE, f"with {period}, it would be negative", is_negative),
        Gap(
            Code.IMPOSSIBLE_FIGURE,
            f"with {period}, the share count cannot be right",
            ~IS_FLOW & (count < 0.4),
        ),
    ]
    is_out = np.zeros_like(now.known)
    for place, gap in enumerate(gaps):
        gaps[place] = gap._replace(where=gap.where & ~is_out & now.known)
        is_out |= gap.where
    for figures in derived:
        figures.value[is_out] = np.nan
    return gaps


def _span(
    to_date: Pair,
    is_whole: np.ndarray,
    tagged: Pair,
    is_tagged: np.ndarray,
    derived: Pair,
    earlier: np.ndarray,
    gaps: list[Gap],
) -> Span:
    """The year to date's balances, and its flows where it `is_whole` span; else the tagged or derived."""
    cases = [IS_BALANCE | is_whole, is_tagged]
    figures = Pair(
        *(
            replace(
                own,
                value=np.select(cases, [own.value, as_tagged.value], as_derived.value),
                concept=np.select(cases, [own.concept, as_tagged.concept], as_derived.concept),
                formula=own.formula.copy(),
                also_given_by=own.also_given_by.copy(),
            )
            for own, as_tagged, as_derived in zip(to_date, tagged, derived, strict=True)
        )
    )
    is_derived = figures.now.known & ~cases[0] & ~is_tagged
    gaps.append(
        Gap(
            Code.NOT_COMPARABLE,
            "a line that implies it is null",
            to_date.now.known & ~np.any([gap.where for gap in gaps], axis=0),
        )
    )
    # An implied line follows the span's own figures, of which some may be tagged and some derived.
    for name, formula in DEFINED.items():
        is_implied = (
            np.isin(figures.now.concept[ROW[name]].astype(str), (formula, formula + AS_FILED))
            | ~figures.now.known[ROW[name]]
        )
        for side in figures:
            side[name][is_implied] = np.nan
            fill(side, name, formula, is_implied)
        inputs = is_derived[[ROW[term.name] for term in terms(formula)]].any(axis=0)
        is_derived[ROW[name], is_implied] = inputs[is_implied]
    for side in figures:
        side["ffo"][np.isnan(side["net_income"] + side["depreciation"])] = np.nan
    known = figures.now.known
    return Span(
        figures, is_derived & known, earlier, [gap._replace(where=gap.where & ~known) for gap in gaps]
    )
