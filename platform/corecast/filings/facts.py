"""What inline documents and instance files share: names, contexts, units, and one row for each fact."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import polars as pl

from corecast.filings.html_tree import parse_html

KEY = ["concept", "unit", "period_start", "period_end", "dimensions"]
SCHEMA = {
    "concept": pl.String,
    "unit": pl.String,
    "period_start": pl.Date,
    "period_end": pl.Date,
    "dimensions": pl.String,
    "value": pl.Float64,
    "decimals": pl.Float64,
    "text": pl.String,
}

Context = tuple[date | None, date | None, str | None]  # period start, period end, dimensions
Key = tuple[str, str | None, Context]
Part = tuple[str, str | None, str]  # an element of a context or unit: lower-case local name, dimension, text

_DECLARATION = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)""")
_STANDARD = re.compile(r"https?://(?:xbrl\.sec\.gov|fasb\.org|xbrl\.us)/([\w-]+)/\d{4}")


class Reading(NamedTuple):
    value: float | None = None
    decimals: float | None = None
    text: str | None = None


def standard_prefix(namespace: str | None, declared: str) -> str:
    """Filers choose their prefixes; the standard taxonomies get the ones that companyfacts uses."""
    standard = _STANDARD.match(namespace or "")
    return standard[1] if standard else declared


def dimensions_text(members: list[tuple[str, str]]) -> str | None:
    return ";".join(sorted(f"{axis}={' '.join(member.split())}" for axis, member in members)) or None


def unit_text(sides: list[list[str]]) -> str:
    """From the measures above and below the line, as companyfacts spells them: `USD`, `USD/shares`."""
    return "/".join("*".join(sorted(side)) for side in sides if side)


def describe(key: Key) -> str:
    concept, unit, (start, end, dimensions) = key
    return " ".join(str(part) for part in (concept, unit, start and f"{start} to", end, dimensions) if part)


class FactTable:
    """Collects the facts of one filing."""

    def __init__(self) -> None:
        self.namespaces: dict[str, str] = {}
        self.problems: list[str] = []
        self._renamed: dict[str, str] = {}
        self._contexts: dict[str | None, Context] = {}
        self._units: dict[str | None, str | None] = {None: None}
        self._readings: dict[Key, list[Reading]] = {}

    def declare_namespaces(self, source: str) -> None:
        self.namespaces |= dict(_DECLARATION.findall(source))
        prefixes = {prefix: standard_prefix(uri, prefix) for prefix, uri in self.namespaces.items()}
        self._renamed = {prefix: standard for prefix, standard in prefixes.items() if prefix != standard}

    def add_context(self, name: str | None, parts: Iterable[Part]) -> None:
        start = end = None
        members = []
        try:
            for tag, axis, text in parts:
                if axis:
                    members.append(
                        (self._name(axis), self._name(text.strip()) if tag == "explicitmember" else text)
                    )
                elif tag == "startdate":
                    start = date.fromisoformat(text.strip()[:10])
                elif tag in ("enddate", "instant"):
                    end = date.fromisoformat(text.strip()[:10])
        except ValueError:
            self.problems.append(f"Context {name} has an unreadable date.")
        else:
            self._contexts[name] = (start, end, dimensions_text(members))

    def add_unit(self, name: str | None, parts: Iterable[Part]) -> None:
        sides: list[list[str]] = [[]]
        for tag, _, text in parts:
            if tag == "unitdenominator":
                sides.append([])
            elif tag == "measure":
                sides[-1].append(text.strip().rpartition(":")[2])
        self._units[name] = unit_text(sides)

    def key(self, concept: str, context: str | None, unit: str | None) -> Key | None:
        if context in self._contexts and unit in self._units:
            return self._name(concept), self._units[unit], self._contexts[context]
        undefined = f"unit {unit}" if context in self._contexts else f"context {context}"
        self.problems.append(f"{concept} is left out: its {undefined} is not defined.")
        return None

    def add_number(self, key: Key, digits: str, decimals: str | None) -> None:
        """One conversion from text rounds once, so 8.2e6 is exact."""
        try:
            value = float(digits) + 0.0  # no negative zero
            if not math.isfinite(value):
                raise ValueError(digits)
            self.add(key, Reading(value, float(decimals) if decimals else None))
        except ValueError:
            self.add_unreadable(key, f"{digits[:40]!r} with decimals {decimals!r} is not a number")

    def add_markup(self, key: Key, text: str) -> None:
        """An instance's text blocks are escaped HTML."""
        text = parse_html(text).text(separator=" ") if "</" in text else text
        self.add(key, Reading(text=" ".join(text.split())))

    def add_unreadable(self, key: Key, reason: str) -> None:
        self.problems.append(f"{describe(key)}: {reason}.")
        self.add(key, Reading())

    def add(self, key: Key, reading: Reading) -> None:
        self._readings.setdefault(key, []).append(reading)

    def frame(self) -> pl.DataFrame:
        rows = [
            (key[0], key[1], *key[2], *(readings[0] if len(readings) == 1 else self._settle(key, readings)))
            for key, readings in self._readings.items()
        ]
        return pl.DataFrame(list(zip(*rows, strict=True)) or None, schema=SCHEMA, orient="col")

    def _name(self, name: str) -> str:
        if not self._renamed:
            return name
        prefix, colon, local = name.partition(":")
        return self._renamed.get(prefix, prefix) + colon + local

    def _settle(self, key: Key, readings: list[Reading]) -> Reading:
        """Of duplicates keep the most precise, then the most repeated. A tie between values leaves null."""
        numbers = [reading for reading in readings if reading.value is not None]
        if not numbers:
            return next((reading for reading in readings if reading.text), readings[0])
        if len(set(numbers)) == 1:
            return numbers[0]
        finest = max(map(_precision, numbers))
        (best, votes), *rivals = Counter(n for n in numbers if _precision(n) == finest).most_common()
        if rivals or not all(_rounds_to(best, number) for number in numbers):
            best = Reading() if rivals and rivals[0][1] == votes else best
            values = ", ".join(sorted({f"{number.value:.15g}" for number in numbers}))
            kept = "none" if best.value is None else f"{best.value:.15g}"
            self.problems.append(f"{describe(key)}: conflicting duplicates {values}; kept {kept}.")
        return best


def _precision(reading: Reading) -> float:
    return -math.inf if reading.decimals is None else reading.decimals


def _rounds_to(fine: Reading, coarse: Reading) -> bool:
    slack = sum(0.5 * 10 ** -max(n.decimals, -99) for n in (fine, coarse) if n.decimals is not None)
    return abs((fine.value or 0) - (coarse.value or 0)) <= slack * (1 + 1e-9)
