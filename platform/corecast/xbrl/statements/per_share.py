"""Tie each period's EPS to its income and share count, and undo the slips that this exposes."""

import numpy as np

from corecast.store.codes import Code
from corecast.xbrl.statements.balancing import Remark
from corecast.xbrl.statements.figures import ROW, Figures

SHARES_OF = {"eps_basic": "basic_shares", "eps_diluted": "diluted_shares"}
TOLERANCE = 0.05  # how far income over shares may lie from reported EPS, beyond its rounding
LOOSE = 0.5
LARGE_DIVIDEND = 110
FEWEST_SHARES = 300_000
LARGE_EPS = 1000  # One above this is believed only if a listed company's count of shares ties to it.


def dollar_scale(figures: Figures, cover_shares: np.ndarray) -> np.ndarray:
    """The factor that each report's dollars lack, if it tags them in thousands or millions.

    Income over EPS is then too few shares for a listed company, and the cover page has that multiple of them.
    """
    shares = _first(_incomes(figures)) / figures["eps_diluted"]
    thousands = np.log10(cover_shares / shares) / 3
    is_slip = np.isin(np.round(thousands), (1, 2)) & (np.abs(thousands - np.round(thousands)) < 0.05)
    is_slip &= (shares < FEWEST_SHARES) & (np.abs(figures["eps_diluted"]) < 100)
    return np.where(is_slip, 1000.0 ** np.round(thousands), 1)


def tie_per_share(figures: Figures, cover_shares: np.ndarray) -> list[Remark]:
    """Correct EPS and share counts in place. Gives the problems of the diluted ones."""
    _drop_partial_eps(figures)
    _tie(figures, "eps_basic", cover_shares)
    basic, diluted, dividend = (figures[name] for name in (*SHARES_OF, "dividends_per_share"))
    is_enriched = (np.abs(diluted) > 10 * np.abs(basic) + 1) & ~np.isnan(figures["basic_shares"])
    figures.put("eps_diluted", is_enriched, basic, "eps_basic")
    remarks = _tie(figures, "eps_diluted", cover_shares)
    is_absurd = dividend > np.fmax(LARGE_DIVIDEND, 20 * np.abs(diluted))
    dividend[is_absurd] = np.nan
    return [
        *remarks,
        Remark(
            Code.REPAIRED_FIGURE, "diluted EPS is tagged as many times basic EPS, which is used", is_enriched
        ),
        Remark(Code.IMPOSSIBLE_FIGURE, "dividends_per_share is far beyond what a share earns", is_absurd),
    ]


def income_behind(figures: Figures, eps: str) -> np.ndarray:
    """The income of which an EPS is a share: the one that gives it to the cent, or else EPS times shares."""
    incomes, shares = _incomes(figures), figures[SHARES_OF[eps]]
    exact = np.abs(incomes / shares - figures[eps]) <= 0.0051
    return np.select(list(exact), list(incomes), figures[eps] * shares)


def _incomes(figures: Figures) -> np.ndarray:
    """The incomes that a filer may have divided by its shares, the likeliest first."""
    income = figures["net_income"]
    return np.array([figures["common_income"], income - figures["preferred_dividends"], income])


def _first(incomes: np.ndarray) -> np.ndarray:
    return np.select(list(~np.isnan(incomes)), list(incomes), np.nan)


def _drop_partial_eps(figures: Figures) -> None:
    """Null an EPS that covers only continuing operations, in a period that has discontinued ones."""
    discontinued = np.abs(figures["discontinued_income"]) > 0.01 * np.abs(figures["net_income"])
    for period in np.flatnonzero(discontinued & ~np.isnan(figures["eps_diluted"])):
        concept = figures.concept[ROW["eps_diluted"], period]
        if "ContinuingOperations" in concept and "Discontinued" not in concept:
            figures["eps_diluted"][period] = np.nan


def _tie(figures: Figures, name: str, cover_shares: np.ndarray) -> list[Remark]:
    counted = SHARES_OF[name]
    eps, shares, incomes = figures[name], np.abs(figures[counted]), _incomes(figures)
    income = _first(incomes)

    def ties(eps: np.ndarray, shares: np.ndarray, share: float) -> np.ndarray:
        return np.asarray((np.abs(incomes / shares - eps) <= 0.01 + share * np.abs(eps)).any(axis=0))

    thousands = np.round(np.log10(np.abs(income / (eps * shares))) / 3)
    slip = np.where(np.isin(np.abs(thousands), (1, 2)), 1000.0**thousands, np.nan)
    implied = np.round(income / eps)
    is_on_cover = np.abs(np.log(shares / cover_shares)) < np.log(2)
    cases = [
        np.isnan(eps + figures["net_income"]) | ties(eps, shares, TOLERANCE),
        ((np.abs(eps) >= LARGE_EPS) | is_on_cover) & (slip < 1) & ties(eps * slip, shares, TOLERANCE),
        ties(eps, shares * slip, LOOSE) & ~is_on_cover,
        ties(eps, shares, LOOSE),
        ~(shares > 0) & (np.abs(eps) >= 0.1) & (implied > 0),
    ]
    verdict = np.select(cases, range(len(cases)), len(cases))
    _, eps_slipped, shares_slipped, loose, is_implied, untied = (verdict == n for n in range(6))

    figures.rescale(name, np.where(eps_slipped, slip, 1))
    figures.rescale(counted, np.where(shares_slipped, slip, 1) * np.where(figures[counted] < 0, -1, 1))
    # The cover page's count is the arbiter, where the weighted count is untagged or agrees with it.
    is_absurd = untied & is_on_cover & (slip > 1) & np.isnan(incomes[:2]).all(axis=0)
    is_absurd |= (untied | is_implied) & (np.abs(eps) >= 20) & (20 * np.abs(implied) < cover_shares)
    untied &= ~is_absurd
    figures[counted][untied | (shares == 0)] = np.nan
    source = np.where(np.isnan(figures["common_income"]), f"net_income / {name}", f"common_income / {name}")
    figures.put(counted, is_implied, implied, source)
    is_absurd |= (np.abs(eps) >= LARGE_EPS) & ~(
        np.where(is_implied, np.nan, figures[counted]) >= FEWEST_SHARES
    )
    eps[is_absurd] = figures[counted][is_absurd & is_implied] = np.nan
    repairs = {
        "EPS is tagged at the wrong scale; it is rescaled to tie to income over shares": eps_slipped,
        "the share count is tagged at the wrong scale; it is rescaled to tie to EPS": shares_slipped,
        "no total share count is tagged; it is taken as income over EPS": is_implied & ~is_absurd,
    }
    return [
        *(Remark(Code.REPAIRED_FIGURE, reason, where) for reason, where in repairs.items()),
        Remark(
            Code.IMPOSSIBLE_FIGURE,
            "EPS is nowhere near income over shares, so it is null",
            is_absurd,
        ),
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
