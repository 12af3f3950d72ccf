"""Evaluate a line's formulas on tagged figures, and record which concepts gave each answer.

A formula adds and subtracts concepts. A term that ends in `?` may be absent.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

Tagged = Mapping[tuple[str, str], np.ndarray]  # by concept and unit: a value for each period, or NaN
SLIVER = 0.2  # A formula for the whole line loses its place if it gives under this share of a part.


@dataclass(frozen=True)
class Line:
    """A statement line, with the formulas that can give it in order of preference."""

    description: str
    formulas: tuple[str, ...]
    unit: str = "USD"
    partial: int = (
        0  # So many of the last formulas may each cover only a part. Of those, the largest is best.
    )
    positive: bool = False  # It cannot be negative.
    within: tuple[str, ...] = ()  # the lines of which it is a part


def line(
    description: str,
    *formulas: str,
    unit: str = "USD",
    largest: Iterable[str] = (),
    positive: bool = False,
    within: str = "",
) -> Line:
    """A line that takes the first of the `formulas` that has an answer, or else the `largest` answer."""
    largest = tuple(largest)
    return Line(description, formulas + largest, unit, len(largest), positive, tuple(within.split()))


def any_of(*parts: str) -> str:
    """The formula that adds up whichever of these concepts are tagged. A part may hold several."""
    return " + ".join(f"{concept}?" for part in parts for concept in part.split())


class Term(NamedTuple):
    """One term of a formula: a concept such as `us-gaap:Assets` or, in an identity, a line."""

    sign: int
    name: str
    mark: str  # empty if the term is required


@cache
def terms(formula: str) -> tuple[Term, ...]:
    found = re.findall(r"([+-])\s*(\w+)([?*]?)", formula if formula.startswith("-") else f"+{formula}")
    return tuple(
        Term(int(f"{sign}1"), name if name.islower() else f"us-gaap:{name}", mark)
        for sign, name, mark in found
    )


def concepts(lines: Mapping[str, Line]) -> list[str]:
    """Every concept that these lines' formulas read."""
    return sorted({term.name for line in lines.values() for each in line.formulas for term in terms(each)})


def add_up(parts: Sequence[Term], values: Sequence[np.ndarray | None]) -> tuple[np.ndarray, np.ndarray]:
    """Each period's sum of the terms, and a bit for each term that is in it. Some `values` must be given.

    The sum is NaN where a required term is absent, or all are.
    """
    given = [(place, parts[place], value) for place, value in enumerate(values) if value is not None]
    if len(given) == 1:
        ((place, term, value),) = given
        return term.sign * value + 0.0, np.full(len(value), 1 << place)
    table = np.array([term.sign * value for _, term, value in given])
    optional = np.array([[bool(term.mark)] for _, term, _ in given])
    # One amount under two concepts is one item.
    repeats = np.array([(table[:row] == table[row]).any(axis=0) for row in range(len(table))])
    is_concept = np.array([[":" in term.name] for _, term, _ in given])
    counts = ~(optional & np.isnan(table) | is_concept & repeats)
    present = (counts << np.array([[place] for place, _, _ in given])).sum(axis=0)
    total = np.where(counts, table, 0).sum(axis=0)
    # Rounding undoes binary noise in sums of cents, such as 0.1 + 0.2.
    total = np.where(np.abs(total) < 1e6, np.round(total, 8), total)
    return np.where(present, total, np.nan), present


@lru_cache(maxsize=4096)
def spell(parts: tuple[Term, ...], present: int) -> str:
    """The terms that are present, as a `_concept` column shows them."""
    shown = (
        f"{'+' if t.sign > 0 else '-'} {t.name}" for place, t in enumerate(parts) if present >> place & 1
    )
    return " ".join(shown).removeprefix("+ ")


class Answers(NamedTuple):
    """What a line's formulas give. A row is a period, with the best answer first and NaN last."""

    value: np.ndarray
    formula: np.ndarray  # its place among the line's
    present: np.ndarray  # a bit for each of the formula's terms that is tagged

    def spell(self, line: Line, periods: np.ndarray, pick: np.ndarray | int = 0) -> np.ndarray:
        """The concepts of the answer that each of these periods picks."""
        count = len(line.formulas)
        codes = self.present[periods, pick] * count + self.formula[periods, pick]
        kinds = np.unique(codes)
        spelled = [spell(terms(line.formulas[code % count]), code // count) for code in kinds.tolist()]
        return np.array(spelled, dtype=object)[kinds.searchsorted(codes)]


def answers(line: Line, tagged: Tagged) -> Answers | None:
    """Every answer to a line in each period. None if no period can have one."""
    found = {}
    for place, parts in enumerate(map(terms, line.formulas)):
        values = [tagged.get((term.name, line.unit)) for term in parts]
        absent = [term for term, value in zip(parts, values, strict=True) if value is None]
        if len(absent) < len(parts) and all(term.mark for term in absent):
            total, present = add_up(parts, values)
            is_difference = present & sum((term.sign < 0) << n for n, term in enumerate(parts)) > 0
            # A sum can be tagged with the wrong sign, but a negative difference is no answer.
            total[line.positive & is_difference & (total < 0)] = np.nan
            if line.within and place >= len(line.formulas) - line.partial:
                total[total == 0] = np.nan  # One kind of debt is nil; the others are unknown.
            found[place] = total, present
    if not found:
        return None
    value, present = (np.array(part).T for part in zip(*found.values(), strict=True))
    if len(found) == 1:
        return Answers(value, np.full(value.shape, min(found)), present)
    size = np.abs(value) if line.positive else value
    is_partial = np.array(list(found)) >= len(line.formulas) - line.partial
    largest = np.fmax.reduce(np.where(is_partial, size, np.nan), axis=1, keepdims=True)
    by_size = is_partial | np.isnan(value) | (size < SLIVER * largest)
    order = np.argsort(np.where(by_size, -size, -np.inf), axis=1, kind="stable")
    order = order[:, : max(1, (~np.isnan(value)).sum(axis=1).max())]
    periods = np.arange(len(value))[:, None]
    return Answers(value[periods, order], np.array(list(found))[order], present[periods, order])


def by_concept(figures: pl.DataFrame, periods: int) -> Tagged:
    """Long rows of `period` (a number), `concept`, `unit` and `value`, as an array for each concept.

    Of two rows for one period, the later counts.
    """
    groups = figures.group_by("concept", "unit").agg("period", "value")
    table = np.full((groups.height, periods), np.nan)
    rows = np.arange(groups.height).repeat(groups["period"].list.len().to_numpy())
    if groups.height:
        table[rows, groups["period"].explode().to_numpy()] = groups["value"].explode().to_numpy()
    return dict(zip(groups.select("concept", "unit").rows(), table, strict=True))
