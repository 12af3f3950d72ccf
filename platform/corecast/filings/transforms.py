"""Inline XBRL transforms: Arelle's registry, and the SEC's own, which Arelle's wheel lacks.

This module is also the Arelle plugin that supplies the SEC's, so that both readers use the same functions.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from corecast.filings.codes import EXCHANGES, STATES
from corecast.filings.number_words import number_words

SEC_NAMESPACE = "http://www.sec.gov/inlineXBRL/transformation/2015-08-31"

Transform = Callable[[str], str]

_DAYS_A_MONTH = Decimal("30.4375")


def find_transform(format_name: str, namespaces: dict[str, str]) -> Transform | None:
    """The function for an inline fact's `format`, such as `ixt:num-dot-decimal`. None if it is unknown."""
    prefix, _, name = format_name.rpartition(":")
    namespace = namespaces.get(prefix, "")
    if namespace == SEC_NAMESPACE:
        return SEC_TRANSFORMS.get(name)
    # Slow to import, and only inline XBRL needs it.
    from arelle.FunctionIxt import ixtNamespaceFunctions  # type: ignore[import-untyped]

    return ixtNamespaceFunctions.get(namespace, {}).get(name)


def _duration(years: int = 0, months: int = 0, days: int = 0, hours: int = 0) -> str:
    date = "".join(
        f"{count}{unit}" for count, unit in zip((years, months, days), "YMD", strict=True) if count
    )
    return f"P{date}T{hours}H" if hours else f"P{date or '0D'}"


def _decimal_duration(steps: dict[str, int | Decimal], text: str) -> str:
    """A decimal count of some unit as an ISO 8601 duration.

    `steps` gives each unit, largest first, and how many of it make the unit before.
    """
    rest, parts = abs(Decimal(text)), {}
    for unit, factor in steps.items():
        whole, rest = divmod(rest * factor, 1)
        parts[unit] = int(whole)
    return "-" * text.startswith("-") + _duration(**parts)


def _duration_words(text: str) -> str:
    parts = re.findall(r"(?:\W|and\b)*+(.+?)\W*(year|month|day)s?", text.lower()[:200])
    if not parts:
        raise ValueError(text)
    return _duration(**{f"{unit}s": int(number_words(count)) for count, unit in parts})


def _quarter_end(text: str) -> str:
    year = re.search(r"\d{4}", text)
    quarter = re.search(r"[1-4]|first|second|third|fourth|last", re.sub(r"\d{4}", "", text.lower()))
    if not year or not quarter:
        raise ValueError(text)
    number = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": 4}.get(quarter[0]) or int(quarter[0])
    return f"{year[0]}-{('03-31', '06-30', '09-30', '12-31')[number - 1]}"


SEC_TRANSFORMS: dict[str, Transform] = {
    "numwordsen": number_words,
    "durwordsen": _duration_words,
    "duryear": partial(_decimal_duration, {"years": 1, "months": 12, "days": _DAYS_A_MONTH}),
    "durmonth": partial(_decimal_duration, {"months": 1, "days": _DAYS_A_MONTH}),
    "durweek": partial(_decimal_duration, {"days": 7}),
    "durday": partial(_decimal_duration, {"days": 1, "hours": 24}),
    "durhour": partial(_decimal_duration, {"hours": 1}),
    "datequarterend": _quarter_end,
    "boolballotbox": {"☐": "false", "☑": "true", "☒": "true"}.__getitem__,
    "yesnoballotbox": {"☐": "No", "☑": "Yes", "☒": "Yes"}.__getitem__,
    "entityfilercategoryen": lambda text: " ".join(text.title().split()).replace("Non-A", "Non-a"),
    "stateprovnameen": lambda text: STATES.get(text.lower(), text),
    "exchnameen": lambda text: next((code for name, code in EXCHANGES.items() if name in text.lower()), text),
    "countrynameen": str,  # the SEC turns these two into codes; they stay as printed
    "edgarprovcountryen": str,
}


def _register(custom: dict[Any, Transform]) -> None:
    from arelle.ModelValue import QName  # type: ignore[import-untyped]

    custom.update({QName("ixt-sec", SEC_NAMESPACE, name): run for name, run in SEC_TRANSFORMS.items()})


__pluginInfo__ = {
    "name": "corecast SEC transforms",
    "version": "1",
    "ModelManager.LoadCustomTransforms": _register,
}
