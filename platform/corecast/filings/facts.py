"""What inline documents and instance files share: names, contexts, units, and one row for each fact."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from operator import itemgetter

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
Key = tuple[str, str | None, Context]  # concept, unit, context
FactValue = tuple[float | None, float | None, str | None]  # value, decimals, text
Part = tuple[str, str | None, str]  # an element of a context or unit: lower-case local name, dimension, text

UNKNOWN: FactValue = (None, None, None)

_DECLARATION = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)""")
_STANDARD = re.compile(r"https?://(?:xbrl\.sec\.gov|fasb\.org|xbrl\.us)/([\w-]+)/\d{4}")


def standard_prefix(namespace: str | None, declared: str) -> str:
    """The prefix that companyfacts uses for a standard taxonomy, or else the filer's `declared` one."""
    standard = _STANDARD.match(namespace or "")
    return standard[1] if standard else declared


def dimensions_text(members: list[tuple[str, str]]) -> str | None:
    """A context's dimensions as sorted `axis=member` pairs, joined by `;`. None if it has none."""
    return ";".join(sorted(f"{axis}={' '.join(member.split())}" for axis, member in members)) or None


def unit_text(sides: list[list[str]]) -> str:
    """A unit's name from its numerator and denominator, as companyfacts spells it: `USD`, `USD/shares`."""
    return "/".join("*".join(sorted(side)) for side in sides if side)


def describe(key: Key) -> str:
    """A fact's key in words, for messages."""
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
        self._facts: dict[Key, FactValue] = {}
        self._duplicates: dict[Key, list[FactValue]] = {}

    def declare_namespaces(self, source: str) -> None:
        """Note a document's namespaces, so that standard taxonomies get their usual prefixes."""
        self.namespaces |= dict(_DECLARATION.findall(source))
        prefixes = {prefix: standard_prefix(uri, prefix) for prefix, uri in self.namespaces.items()}
        self._renamed = {prefix: standard for prefix, standard in prefixes.items() if prefix != standard}

    def prefixes(self, namespace_end: str) -> list[str]:
        """The declared prefixes whose namespace ends in this text."""
        return [prefix for prefix, uri in self.namespaces.items() if uri.endswith(namespace_end)]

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
        """A fact's key from its context and unit ids. None, with a problem, if either is undefined."""
        if context in self._contexts and unit in self._units:
            return self._name(concept), self._units[unit], self._contexts[context]
        undefined = f"unit {unit}" if context in self._contexts else f"context {context}"
        self.problems.append(f"{concept} is left out: its {undefined} is not defined.")
        return None

    def add_number(self, key: Key, digits: str, decimals: str | None) -> None:
        """Add a numeric fact from its text. One conversion from text rounds once, so that 8.2e6 is exact."""
        try:
            if not math.isfinite(value := float(digits) + 0.0):  # adding turns -0.0 into 0.0
                raise ValueError(digits)
            self.add(key, (value, float(decimals) if decimals else None, None))
        except ValueError:
            self.add_unreadable(key, f"{digits[:40]!r} with decimals {decimals!r} is not a number")

    def add_text(self, key: Key, text: str) -> None:
        self.add(key, (None, None, text))

    def add_markup(self, key: Key, text: str) -> None:
        """Add a text fact without its markup: an instance's text blocks are escaped HTML."""
        self.add_text(key, " ".join((parse_html(text).text(separator=" ") if "</" in text else text).split()))

    def add_unreadable(self, key: Key, reason: str) -> None:
        self.problems.append(f"{describe(key)}: {reason}.")
        self.add(key, UNKNOWN)

    def add(self, key: Key, fact: FactValue) -> None:
        if (first := self._facts.setdefault(key, fact)) is not fact:
            self._duplicates.setdefault(key, [first]).append(fact)

    def frame(self) -> pl.DataFrame:
        """One row a fact, with duplicates resolved."""
        if not self._facts:
            return pl.DataFrame(schema=SCHEMA)
        for key, duplicates in self._duplicates.items():
            if len(set(duplicates)) > 1:
                self._facts[key] = self._resolve_duplicates(key, duplicates)
        keys, facts = self._facts.keys(), self._facts.values()
        groups = [(keys, 2), ([key[2] for key in keys], 3), (facts, 3)]
        columns = [list(map(itemgetter(field), group)) for group, fields in groups for field in range(fields)]
        return pl.DataFrame(columns, schema=SCHEMA, orient="col")

    def _name(self, name: str) -> str:
        if not self._renamed:
            return name
        prefix, colon, local = name.partition(":")
        return self._renamed.get(prefix, prefix) + colon + local

    def _resolve_duplicates(self, key: Key, duplicates: list[FactValue]) -> FactValue:
        """Of duplicates keep the most precise, then the most repeated. A tie between values leaves null."""
        numbers = [(value, decimals) for value, decimals, _ in duplicates if value is not None]
        if not numbers:
            return next((fact for fact in duplicates if fact[2]), duplicates[0])
        finest = min(_rounding_error(decimals) for _, decimals in numbers)
        ((best, decimals), votes), *rivals = Counter(
            n for n in numbers if _rounding_error(n[1]) == finest
        ).most_common()
        if rivals or any(
            abs(best - value) > (finest + _rounding_error(places)) * 1.000001 for value, places in numbers
        ):
            is_tie = bool(rivals) and rivals[0][1] == votes
            values = ", ".join(sorted({f"{value:.15g}" for value, _ in numbers}))
            kept = "none" if is_tie else f"{best:.15g}"
            self.problems.append(f"{describe(key)}: conflicting duplicates {values}; kept {kept}.")
            if is_tie:
                return UNKNOWN
        return best, decimals, None


def _rounding_error(decimals: float | None) -> float:
    """How far a number rounded to these decimals may lie from the truth."""
    return 0.0 if decimals is None else 0.5 * 10 ** -max(decimals, -99)
