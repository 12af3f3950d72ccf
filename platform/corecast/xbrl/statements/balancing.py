"""Choose each line's figure among its answers, so that the statements add up."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from corecast.store.codes import Code
from corecast.xbrl.formulas import Answers, Tagged, Term, answers, terms
from corecast.xbrl.lines import LINES
from corecast.xbrl.lines.income import FROM_COMMON
from corecast.xbrl.statements.figures import NO_FORMULA, ROW, Figures
from corecast.xbrl.statements.identities import IDENTITIES, PARTS, TERMS, equation_terms
from corecast.xbrl.statements.implied import hides_minority, imply

SLIPS = (-1, 1e3, 1e-3, 1e6, 1e-6)  # the factors that undo a wrong sign or scale
SLACK = 1.005  # A part from a note can be rounded more coarsely than its total.
EPS_TOLERANCE = 0.02
LOOSE = 3  # With so many terms that it may leave out, an equation can hold by chance.
NOTHING = "0, as the statement adds up without it"
UNSPLIT = "equity and minority_interest are null, as only their sum is tagged and the minority has income"


class Remark(NamedTuple):
    """A problem, with the periods that have it."""

    code: Code
    reason: str
    where: np.ndarray


class Balanced(NamedTuple):
    figures: Figures
    verdicts: dict[str, np.ndarray]  # by identity, on tagged figures: 1 if it holds, 0 if not, else NaN
    remarks: list[Remark]


def balance(tagged: Tagged, periods: int, formulas: np.ndarray | None = None) -> Balanced:
    """Each period's lines. Where a line's formula in `formulas` has an answer, no other is considered."""
    choices = _Choices(tagged, periods, formulas)
    choices.tie_income_to_eps()
    verdicts = {}
    for identity in IDENTITIES:
        found = [choices.confirm(equation_terms(equation)) for equation in identity.equations]
        verdicts[identity.name] = np.fmax.reduce(found)
        if identity.repairs:
            for equation, verdict in zip(identity.equations, found, strict=True):
                choices.repair(equation_terms(equation), verdict == 0, identity.description)
    choices.prefer_total_revenue()
    figures = choices.figures()
    imply(figures)
    is_unsplit = hides_minority(figures)
    for name in ("equity", "minority_interest"):
        figures[name][is_unsplit] = np.nan
    choices.remarks.append(Remark(Code.UNSPLIT_EQUITY, UNSPLIT, is_unsplit))
    return Balanced(figures, verdicts | {PARTS: choices.parts_fit}, choices.remarks)


class _Choices:
    """Each line's answers, and which of them every period picks."""

    def __init__(self, tagged: Tagged, periods: int, formulas: np.ndarray | None) -> None:
        self.periods = np.arange(periods)
        self.answers: dict[str, Answers] = {}
        self.options: dict[str, np.ndarray] = {}  # the answers' values, signed aright; NaN once ruled out
        for name, line in TERMS.items():
            if found := answers(line, tagged):
                options = np.abs(found.value) if line.positive else found.value.copy()
                if formulas is not None:
                    is_asked = (found.formula == formulas[ROW[name], :, None]) & ~np.isnan(options)
                    options[is_asked.any(axis=1, keepdims=True) & ~is_asked] = np.nan
                self.answers[name], self.options[name] = found, options
        self.confirmed = np.zeros((len(ROW), periods), dtype=bool)
        self.is_nothing = np.zeros_like(self.confirmed)
        self.parts_fit = np.full(periods, np.nan)
        self.remarks: list[Remark] = []
        self.rounding = _rounding([self.best(name) for name in ("total_assets", "net_income", "revenue")])

    def best(self, name: str) -> np.ndarray:
        """Each period's best answer that is not ruled out."""
        if name not in self.options:
            return np.full(len(self.periods), np.nan)
        return self.options[name][self.periods, self._pick(name)]

    def _pick(self, name: str) -> np.ndarray:
        if name not in self.options:
            return np.zeros_like(self.periods)
        return np.isnan(self.options[name]).argmin(axis=1)

    def confirm(self, parts: Sequence[Term]) -> np.ndarray:
        """Settle the terms on the best answers with which the equation holds, and give its verdicts."""
        verdict = np.full(len(self.periods), np.nan)
        period, picks, values = self._combinations(parts, self.periods)
        holds = np.abs(values.sum(axis=0)) <= self._tolerance(period, values)
        verdict[period] = 0
        period, first = np.unique(period[holds], return_index=True)
        verdict[period] = 1
        self._settle(parts, period, picks[:, holds][:, first])
        return verdict

    def tie_income_to_eps(self) -> None:
        """Settle net income on the answer that comes nearest to basic EPS, if any comes near.

        NetIncomeLoss has no rival here. Nor does the income of common shareholders overrule another answer,
        as it gives EPS whatever net income is.
        """
        if not (found := self.answers.get("net_income")):
            return
        eps, shares = self.best("eps_basic")[:, None], self.best("basic_shares")[:, None]
        incomes = found.value, found.value - self.best("preferred_dividends")[:, None]
        misses = np.fmin(*(np.abs(income / shares - eps) for income in incomes))
        errors = np.maximum(misses - 0.005, 0) / np.abs(eps)
        is_barred = (found.formula[:, :1] == 0) | (
            found.formula == LINES["net_income"].formulas.index(FROM_COMMON)
        )
        is_barred[:, 0] = False
        errors[is_barred | np.isnan(errors)] = np.inf
        # NetIncomeLoss has the wrong sign if its negation gives EPS, and ProfitLoss has that sign too.
        is_negated = np.abs(found.value[:, :1] / shares + eps) <= np.abs(eps) * 2 * EPS_TOLERANCE
        is_negated = (
            is_negated[:, 0]
            & (found.value[:, 0] * self.best("us-gaap:ProfitLoss") < 0)
            & (np.abs(eps[:, 0]) >= 0.1)
        )
        self.options["net_income"][is_negated, 0] *= -1
        errors[is_negated, 0] = 0
        reason = "net_income is tagged with the wrong sign, and is corrected to that of EPS and ProfitLoss"
        self.remarks.append(Remark(Code.REPAIRED_FIGURE, reason, is_negated))
        period = np.flatnonzero(errors.min(axis=1) <= EPS_TOLERANCE)
        self._settle(terms("net_income"), period, errors.argmin(axis=1)[None, period])

    def prefer_total_revenue(self) -> None:
        """Where revenue is open, prefer Revenues to a larger one from contracts, unless costs favour that.

        Losses on hedges and investments make the total the smaller.
        """
        if not (found := self.answers.get("revenue")):
            return
        total, largest = self.best("us-gaap:Revenues"), self.best("revenue")
        profit = self.best("operating_income")
        needed = self.best("total_costs") + np.where(np.isnan(profit), self.best("pretax_income"), profit)
        is_from_contracts = np.array(["WithCustomer" in formula for formula in LINES["revenue"].formulas])
        is_net = is_from_contracts[found.formula[self.periods, self._pick("revenue")]] & (total > largest / 3)
        is_net &= ~(np.abs(largest - needed) < np.abs(total - needed))
        options = self.options["revenue"]
        is_net &= (options == total[:, None]).any(axis=1)
        options[is_net[:, None] & (options != total[:, None])] = np.nan

    def repair(self, parts: Sequence[Term], failed: np.ndarray, why: str) -> None:
        """Undo the wrong sign or scale of a figure, where that alone makes a failed equation hold."""
        period, picks, values = self._combinations(parts, np.flatnonzero(failed))
        gap, tolerance = values.sum(axis=0), self._tolerance(period, values)
        slips = np.array(SLIPS)[:, None, None]
        is_open = ~self.confirmed[[ROW[term.name] for term in parts]][:, period]
        closes = np.abs(gap + values * (slips - 1)) <= tolerance
        # A figure near the rounding, before or after, proves nothing.
        telling = np.abs(values) * np.abs(slips) > 20 * tolerance
        combination, slip, place = np.nonzero(
            (closes & telling & is_open & [[term.mark != "*"] for term in parts]).transpose(2, 0, 1)
        )
        suspects = np.zeros((len(self.periods), len(parts)), dtype=bool)
        suspects[period[combination], place] = True
        repaired, first = np.unique(period[combination], return_index=True)
        first = first[suspects[repaired].sum(axis=1) == 1]
        combination, slip, place = combination[first], slip[first], place[first]
        self._settle(parts, period[combination], picks[:, combination])
        for at in np.unique(place):
            name, where = parts[at].name, period[combination[place == at]]
            self.options[name][where] *= np.array(SLIPS)[slip[place == at], None]
            if name in LINES:
                reason = f"{name} is tagged with the wrong sign or scale, and is corrected. {why}"
                self.remarks.append(Remark(Code.REPAIRED_FIGURE, reason, np.isin(self.periods, where)))

    def _combinations(
        self, parts: Sequence[Term], period: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every way to pick an answer for each term in these periods, best first.

        Gives each way's period, and for each term its pick (-1 for none) and signed value. A way that
        reads one concept twice is left out, as it would hold whatever the figure. One that takes an untagged
        term for zero may confirm the best answers, but not overrule them, and a loose one may not halve them.
        """
        picks, read = np.empty((0, len(period)), dtype=np.int8), np.zeros(len(period), dtype=int)
        is_loose, amounts = sum(term.mark == "*" for term in parts) >= LOOSE, []
        for term, bits in zip(parts, _shared_concepts(tuple(parts)), strict=True):
            options = self.options.get(term.name, np.empty((len(self.periods), 0)))
            may_skip = np.isnan(options).all(axis=1) & bool(term.mark) | (term.mark == "*")
            if is_loose:
                options = np.where(
                    np.abs(options) < np.abs(self.best(term.name))[:, None] / 2, np.nan, options
                )
            # The last column leaves the term out.
            amounts.append(np.column_stack([term.sign * options, np.where(may_skip, 0, np.nan)]))
            allowed = ~np.isnan(amounts[-1]).take(period, axis=0)
            reads = np.zeros(amounts[-1].shape, dtype=int)
            if options.size and bits.any():
                reads[:, :-1] = bits[self.answers[term.name].formula]
                allowed &= reads[period] & read[:, None] == 0
            way, pick = np.nonzero(allowed)
            period = period[way]
            read = read[way] | reads[period, pick]
            pick[pick == options.shape[1]] = -1
            picks = np.vstack([picks.take(way, axis=1), pick], dtype=np.int8)
        values = np.array([amount[period, pick] for amount, pick in zip(amounts, picks, strict=True)])
        best = np.array([self._pick(term.name) for term in parts], dtype=np.int8).take(period, axis=1)
        assumes = (picks[[term.mark == "?" for term in parts]] < 0).any(axis=0)
        is_kept = (np.count_nonzero(values, axis=0) > 1) & ~(assumes & (picks > best).any(axis=0))
        return period[is_kept], picks[:, is_kept], values[:, is_kept]

    def _tolerance(self, period: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.minimum(2 * self.rounding[period], 0.005 * np.abs(values).max(axis=0))

    def _settle(self, parts: Sequence[Term], period: np.ndarray, picks: np.ndarray) -> None:
        for term, pick in zip(parts, picks, strict=True):
            row, picked = ROW[term.name], period[pick >= 0]
            self.confirmed[row, picked] = True
            self.is_nothing[row, period[pick < 0]] |= term.mark == "?"
            if len(picked):
                options = self.options[term.name]
                others = np.arange(options.shape[1]) != pick[pick >= 0, None]
                options[picked] = np.where(others, np.nan, options[picked])

    def figures(self) -> Figures:
        """The best answers that fit within their totals. A total is settled before its parts."""
        figures = Figures.unknown(len(self.periods))
        for name in sorted(self.answers, key=lambda name: len(TERMS[name].within)):
            self._keep_within_totals(name)
            found, row, pick = self.answers[name], ROW[name], self._pick(name)
            value, as_tagged = self.best(name), found.value[self.periods, pick]
            known = ~np.isnan(value)
            figures.value[row, known] = as_tagged[known]
            figures.concept[row, known] = found.spell(TERMS[name], self.periods[known], pick[known])
            factor = np.divide(value, as_tagged, out=np.ones_like(value), where=known & (value != as_tagged))
            figures.rescale(name, factor)
            figures.formula[row] = np.where(known, found.formula[self.periods, pick], NO_FORMULA)
            required = np.array([_required(formula) for formula in TERMS[name].formulas])
            gives = (found.value == as_tagged[:, None]) & (found.present == required[found.formula])
            figures.also_given_by[row] = (gives << found.formula).sum(axis=1) * known
            if name in LINES and (negated := known & (as_tagged < 0) & TERMS[name].positive).any():
                reason = f"{name} is tagged as negative, which it cannot be; its sign is corrected"
                self.remarks.append(Remark(Code.REPAIRED_FIGURE, reason, negated))
        is_nothing = self.is_nothing & ~figures.known
        figures.value[is_nothing], figures.concept[is_nothing] = 0, NOTHING
        figures.confirmed[:] = self.confirmed | is_nothing
        return figures

    def _keep_within_totals(self, name: str) -> None:
        for total in TERMS[name].within:
            limit, before = self.best(total) * SLACK + self.rounding, self.best(name)
            fits = np.where(np.isnan(before + limit), np.nan, before <= limit)
            self.parts_fit = np.fmin(self.parts_fit, fits)
            options = self.options[name]
            options[(options > limit[:, None]) & ~self.confirmed[ROW[name], :, None]] = np.nan
            if name in LINES and (lost := ~np.isnan(before) & np.isnan(self.best(name))).any():
                reason = f"{name} is tagged as larger than {total}, of which it is a part, so it is null"
                self.remarks.append(Remark(Code.IMPOSSIBLE_FIGURE, reason, lost))


def _rounding(values: Sequence[np.ndarray]) -> np.ndarray:
    """The unit to which each period's statements are rounded, up to a million. companyfacts omits it."""
    units = 10.0 ** np.arange(7)[:, None, None]
    divides = (np.nan_to_num(np.array(values)) % units == 0).all(axis=1)
    return 10.0 ** np.maximum(divides.sum(axis=0) - 1, 0)


def _required(formula: str) -> int:
    return sum(1 << place for place, term in enumerate(terms(formula)) if not term.mark)


@cache
def _shared_concepts(parts: tuple[Term, ...]) -> list[np.ndarray]:
    """For each term's formulas, a bit for each of their concepts that another term can read too."""
    read = [[{t.name for t in terms(formula)} for formula in TERMS[term.name].formulas] for term in parts]
    counts = Counter(concept for formulas in read for concept in set().union(*formulas))
    bit = {concept: 1 << n for n, concept in enumerate(sorted(c for c in counts if counts[c] > 1))}
    return [np.array([sum(bit.get(c, 0) for c in each) for each in formulas], dtype=int) for formulas in read]
