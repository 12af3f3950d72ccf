"""Tie each period's EPS to its income and share count, and undo the slips that this exposes."""

import numpy as np

from corecast.store.codes import Code
from corecast.xbrl.statements.balancing import Remark
from corecast.xbrl.statements.figures import ROW, Figures

SHARES_OF = {"eps_basic": "basic_shares", "eps_diluted": "diluted_shares"}
TOLERANCE = 0.05  # how far income over shares may lie from reported EPS, beyond its rounding
LOOSE = 0.5


def tie_per_share(figures: Figures) -> list[Remark]:
    """Correct EPS and share counts in place. Gives the problems of the diluted ones."""
    _drop_partial_eps(figures)
    _tie(figures, "eps_basic")
    return _tie(figures, "eps_diluted")


def income_behind(figures: Figures, eps: str) -> np.ndarray:
    """The income of which an EPS is a share: the one that gives it to the cent, or else EPS times shares."""
    incomes, shares = _incomes(figures), figures[SHARES_OF[eps]]
    exact = np.abs(incomes / shares - figures[eps]) <= 0.0051
    return np.select(list(exact), list(incomes), figures[eps] * shares)


def _incomes(figures: Figures) -> np.ndarray:
    """The incomes that a filer may have divided by its shares, the likeliest first."""
    income = figures["net_income"]
    return np.array([figures["common_income"], income - figures["preferred_dividends"], income])


def _drop_partial_eps(figures: Figures) -> None:
    """Null an EPS that covers only continuing operations, in a period that has discontinued ones."""
    discontinued = np.abs(figures["discontinued_income"]) > 0.01 * np.abs(figures["net_income"])
    for period in np.flatnonzero(discontinued & ~np.isnan(figures["eps_diluted"])):
        concept = figures.concept[ROW["eps_diluted"], period]
        if "ContinuingOperations" in concept and "Discontinued" not in concept:
            figures["eps_diluted"][period] = np.nan


def _tie(figures: Figures, name: str) -> list[Remark]:
    counted = SHARES_OF[name]
    eps, shares, incomes = figures[name], np.abs(figures[counted]), _incomes(figures)
    income = np.select(list(~np.isnan(incomes)), list(incomes), np.nan)

    def ties(eps: np.ndarray, shares: np.ndarray, share: float) -> np.ndarray:
        return np.asarray((np.abs(incomes / shares - eps) <= 0.01 + share * np.abs(eps)).any(axis=0))

    thousands = np.round(np.log10(np.abs(income / (eps * shares))) / 3)
    slip = np.where(np.isin(np.abs(thousands), (1, 2)), 1000.0**thousands, np.nan)
    implied = np.round(income / eps)
    cases = [
        np.isnan(eps + figures["net_income"]) | ties(eps, shares, TOLERANCE),
        figures.confirmed[ROW["net_income"]] & ties(-eps, shares, TOLERANCE),
        (np.abs(eps) >= 1000) & (slip < 1) & ties(eps * slip, shares, TOLERANCE),
        ties(eps, shares * slip, LOOSE),
        ties(eps, shares, LOOSE),
        ~(shares > 0) & (np.abs(eps) >= 0.1) & (implied > 0),
    ]
    verdict = np.select(cases, range(len(cases)), len(cases))
    _, eps_negated, eps_slipped, shares_slipped, loose, is_implied, untied = (verdict == n for n in range(7))

    figures.rescale(name, np.select([eps_negated, eps_slipped], [-1, slip], 1))
    figures.rescale(counted, np.where(shares_slipped, slip, 1) * np.where(figures[counted] < 0, -1, 1))
    figures[counted][untied | (shares == 0)] = np.nan
    source = np.where(np.isnan(figures["common_income"]), f"net_income / {name}", f"common_income / {name}")
    figures.put(counted, is_implied, implied, source)
    repairs = {
        "EPS is tagged with the wrong sign; it takes that of net income": eps_negated,
        "EPS is tagged at the wrong scale; it is rescaled to tie to income over shares": eps_slipped,
        "the share count is tagged at the wrong scale; it is rescaled to tie to EPS": shares_slipped,
        "no total share count is tagged; it is taken as income over EPS": is_implied,
    }
    return [
        *(Remark(Code.REPAIRED_FIGURE, reason, where) for reason, where in repairs.items()),
        Remark(
            Code.LOOSE_SHARE_COUNT,
            "income over shares misses reported EPS by over 5%; the share count is kept as tagged",
            loose,
        ),
        Remark(
            Code.NO_SHARE_COUNT,
            "no share count ties to reported EPS, so it and the figures built on it are null",
            untied,
        ),
    ]
