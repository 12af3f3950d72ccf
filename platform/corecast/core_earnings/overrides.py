"""A user's own decisions on items: the file, and the `user` bridge that follows from it."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.periods import WEEK, fiscal_year_of
from corecast.core_earnings.bridge import Bridge
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.findings import Adjustment, Findings, money
from corecast.core_earnings.limits import TAX, apply_limits
from corecast.core_earnings.methods import USER
from corecast.core_earnings.statement import Statement
from corecast.core_earnings.tables import CORE_OVERRIDES
from corecast.core_earnings.tax import minority_share
from corecast.sources.tables import absorbed
from corecast.sources.tickers import ciks_of_tickers
from corecast.store.codes import Code
from corecast.store.problems import gather, problem
from corecast.userfiles import Field, day, find_sheet, number, whole_number

ACTIONS = ("drop", "change", "add")
NO_COMPANY = "the home has no company {company!r}; correct it, or name it in `corecast run`"
SMALLEST = 1e-6  # of the company's size. A smaller amount was typed in millions.

log = logging.getLogger("corecast")


class Override(NamedTuple):
    """A row of `core_overrides`."""

    cik: int
    fiscal_year: int
    position: int
    period_end: date | None
    action: str
    item: str
    amount: float | None
    category: str | None
    tax_rate: float | None
    note: str | None

    def is_of(self, statement: Statement) -> bool:
        if self.period_end and statement.period_end:
            return abs(self.period_end - statement.period_end) <= WEEK
        return statement.span == "year" and statement.fiscal_year == self.fiscal_year


def _one_of(names: Sequence[str]) -> Field:
    def parse(cell: str) -> str:
        if (name := "_".join(cell.lower().split())) not in names:
            raise ValueError(f"is none of {', '.join(names)}")
        return name

    return Field(parse)


FIELDS = {
    "company": Field(str, ("ticker", "symbol", "cik")),
    "period_end": Field(day, ("report_date", "date")),
    "fiscal_year": Field(whole_number, ("year", "fyear")),
    "action": _one_of(ACTIONS),
    "item": Field(str, ("description",)),
    "amount": Field(number),
    "category": _one_of(list(CATEGORIES)),
    "tax_rate": Field(number),
    "note": Field(str, ("comment", "reason")),
}


def parse_overrides(path: Path) -> list[dict[str, Any]]:
    """The file's rows, each with its `position`. Raises CorecastError if one is incomplete."""
    sheet = find_sheet(path, FIELDS, "action")
    columns = set(sheet.positions) if sheet else set()
    if not (sheet and {"company", "item"} <= columns and columns & {"period_end", "fiscal_year"}):
        raise CorecastError(f"{path} needs the columns company, period_end or fiscal_year, action and item.")
    rows = [dict.fromkeys(FIELDS) | row for row in sheet.parse(FIELDS, "action").to_dicts()]
    for place, heading in enumerate(sheet.header):
        if heading and place not in sheet.positions.values():
            log.warning(
                "%s: the column %r is not used. The columns are %s.", path, heading, ", ".join(FIELDS)
            )
    for position, (row, line) in enumerate(zip(rows, sheet.cells["line"], strict=True), 1):
        row["position"] = position
        row["item"] = normalize("NFC", row["item"] or "")  # as filings write their accents
        row["fiscal_year"] = fiscal_year_of(row["period_end"]) if row["period_end"] else row["fiscal_year"]
        if fault := _fault(row):
            which = ", ".join(row[name] or f"no {name}" for name in ("company", "action"))
            raise CorecastError(f"{path}, line {line} ({which}): {fault}.")
    return rows


def _fault(row: dict[str, Any]) -> str | None:
    amount, rate, is_change = row["amount"], row["tax_rate"], row["action"] == "change"
    faults = {
        "name the company and the item": not (row["company"] and row["item"]),
        "give its period_end, or its fiscal_year in four digits": not 1900 < (row["fiscal_year"] or 0) < 9999,
        "give its amount in dollars, positive for a charge": row["action"] == "add" and not amount,
        "to remove an item, drop it": is_change and amount == 0,
        "give a new amount, category or tax_rate": is_change
        and not (amount or row["category"])
        and rate is None,
        "give the tax rate as a fraction, such as 0.21": rate is not None and not 0 <= rate < 1,
    }
    return next((words for words, applies in faults.items() if applies), None)


def read_overrides(path: Path | None, companies: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `core_overrides`, and a problem for each override of a company that the home lacks."""
    rows = parse_overrides(path) if path else []
    current = companies.with_columns(cik=pl.coalesce("successor", "cik"))
    ciks = ciks_of_tickers([row["company"] for row in rows], current) if rows else {}
    held = {cik: cik for cik in companies["cik"]} | absorbed(companies)
    for row in rows:
        row["cik"] = ciks.get(row["company"])
        with suppress(ValueError):
            row["cik"] = held.get(whole_number(row["company"]))
    problems = (
        problem(Code.UNUSED_OVERRIDE, f"override {row['position']} is not used: {NO_COMPANY.format_map(row)}")
        for row in rows
        if row["cik"] is None
    )
    return pl.DataFrame([row for row in rows if row["cik"]], CORE_OVERRIDES.schema), gather(*problems)


def overridden(base: Bridge, overrides: Sequence[Override]) -> tuple[Bridge | None, dict[Override, str]]:
    """The `user` bridge, if any override applies to the `base`, and why each of the others does not."""
    items = base.findings.adjustments
    own = [item for item in items if (item.category, item.basis) != ("minority_interest", "inferred")]
    findings, unused = Findings(base.findings.reported, own, list(base.findings.rejections)), {}
    for each in overrides:
        trial = Findings(findings.reported, list(findings.adjustments), list(findings.rejections))
        if reason := _apply(each, trial, base):
            unused[each] = reason
        else:
            findings = trial
    findings.adjustments += minority_share(findings.adjustments, base.statement)
    return Bridge(base.statement, USER, findings) if len(unused) < len(overrides) else None, unused


def _apply(override: Override, findings: Findings, base: Bridge) -> str | None:
    """Carry out an override, or say why it cannot be."""
    note = f": {override.note}" if override.note else ""
    if override.amount and abs(override.amount) < SMALLEST * (base.statement.size or 0):
        return f"{money(override.amount)} is too small for this company; give the amount in dollars"
    if override.action == "add":
        old = Adjustment(override.category or "other", override.item, 0, f"Added by you{note}")
        for each in findings.adjustments:
            if abs(each.amount / (override.amount or 1) - 1) < 0.01:
                return f"the {base.method} bridge already has that amount, as “{each.description}”"
    else:
        words = override.item.casefold()
        matches = [i for i in findings.adjustments if words in (i.category, i.description.casefold())]
        matches = matches or [i for i in findings.adjustments if words in i.description.casefold()]
        if len(matches) != 1:
            named = "; ".join(i.description for i in matches or findings.adjustments) or "none"
            return f"it fits {len(matches)} items of the {base.method} bridge, not one. Choose from: {named}"
        (old,) = matches
        if override.action == "drop":
            findings.reject(old, f"you dropped it{note}", basis="user")
            return None
        findings.adjustments.remove(old)
        old = old._replace(evidence=f"Changed by you{note}. It was {money(old.amount)}: {old.evidence}")
    new = old._replace(category=override.category or old.category, basis="user")
    if override.amount:
        new = new._replace(amount=override.amount, running_cost=0, stated_tax=None)
    if override.tax_rate and new.category in TAX:
        return "the item is itself tax, so it takes no tax_rate"
    if override.tax_rate is not None:
        new = new._replace(stated_tax=round(new.one_off * override.tax_rate))
    findings.adjustments.append(new)
    already = len(findings.rejections)
    apply_limits(findings, base.statement)
    return next((f"it cannot be true: {each.reason}" for each in findings.rejections[already:]), None)
