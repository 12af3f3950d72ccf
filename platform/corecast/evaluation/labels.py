"""A user's file of labelled items, and how each method's items compare with it."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.keys import COMPANY_YEAR
from corecast.base.periods import fiscal_year_of
from corecast.store.codes import Code
from corecast.store.problems import problems_of
from corecast.userfiles import Field, day, find_sheet, number, whole_number

TOLERANCE = 0.02  # allows for an amount that prose has rounded
CLOSE = 0.05  # a filing with a smaller gap counts as close
SCHEMA = {"cik": pl.Int64, "fiscal_year": pl.Int32, "amount": pl.Float64}


def _filing(cell: str) -> tuple[int, int]:
    if not (found := re.match(r"(\d{1,10})[-_ ](\d{4}-?\d\d-?\d\d)", cell)):
        raise ValueError("is not a CIK and a period end, such as 320193-2023-09-30")
    return int(found[1]), fiscal_year_of(day(found[2]))


FIELDS = {
    "filing": Field(_filing),
    "cik": Field(whole_number),
    "period_end": Field(day, ("fiscal_year_end", "report_date")),
    "fiscal_year": Field(whole_number, ("year", "fyear")),
    "amount": Field(number),
}


def read_labels(path: Path) -> pl.DataFrame:
    """One row an item, in dollars. A row with no amount marks a filing that has none."""
    sheet = find_sheet(path, FIELDS, "amount")
    columns = set(sheet.positions) if sheet else set()
    if not sheet or not (
        "filing" in columns or ("cik" in columns and columns & {"period_end", "fiscal_year"})
    ):
        raise CorecastError(f"{path} needs the columns amount, cik, and period_end or fiscal_year. Add them.")
    labels = []
    for row in sheet.parse(FIELDS, "filing" if "filing" in columns else "cik").to_dicts():
        year = fiscal_year_of(row["period_end"]) if row.get("period_end") else row.get("fiscal_year")
        cik, year = row.get("filing") or (row["cik"], year)
        if not year or year > 9999:
            raise CorecastError(f"{path} has a row for CIK {cik} with no period end or year. Fill it in.")
        labels.append((cik, year, row["amount"]))
    if not labels:
        raise CorecastError(f"{path} has no rows below its header. List the items, one a row.")
    return pl.DataFrame(labels, SCHEMA, orient="row")


def score(
    labels: pl.DataFrame, core: pl.DataFrame, adjustments: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The scores, and a problem for each labelled filing that no method has assessed."""
    amounts = pl.col("amount").filter(pl.col("amount") != 0)
    labelled = labels.group_by(COMPANY_YEAR).agg(labels=amounts)
    found = (
        adjustments.filter(pl.col("category") != "minority_interest")
        .group_by(*COMPANY_YEAR, "method")
        .agg(items="gross_amount")
    )
    filings = (
        core.join(labelled, on=COMPANY_YEAR)
        .join(found, on=[*COMPANY_YEAR, "method"], how="left")
        .sort(COMPANY_YEAR)
    )
    rows = []
    for method, income, wanted, items in filings.select("method", "net_income", "labels", "items").rows():
        matched, dollars = _matched(wanted, items := items or []), sum(map(abs, wanted))
        distance, size = abs(sum(items) - sum(wanted)), max(abs(income or 0), dollars)
        rows.append(
            {
                "method": method,
                "labelled": len(wanted),
                "found": len(items),
                "matched": len(matched),
                "dollar_recall": sum(map(abs, matched)) / dollars if dollars else None,
                "sum_error": distance / abs(income) if income else None,
                "gap": distance / size if size else None,
            }
        )
    unscored = problems_of(
        labelled.join(core, on=COMPANY_YEAR, how="anti"),
        Code.UNSCORED,
        "it is labelled, but has no core earnings",
    )
    if not rows:
        return pl.DataFrame(), unscored
    totals = (
        pl.DataFrame(rows, schema_overrides=dict.fromkeys(("dollar_recall", "sum_error", "gap"), pl.Float64))
        .group_by("method")
        .agg(
            pl.sum("labelled", "found", "matched"),
            pl.mean("dollar_recall"),
            pl.median("sum_error"),
            filings=pl.len(),
            median_gap=pl.median("gap"),
            max_gap=pl.max("gap"),
            share_close=(pl.col("gap") < CLOSE).mean(),
        )
        .with_columns(
            precision=pl.col("matched") / pl.col("found"), recall=pl.col("matched") / pl.col("labelled")
        )
    )
    return totals.with_columns(pl.col(pl.Float64).fill_nan(None).round(9)), unscored


def _matched(labels: Sequence[float], items: Sequence[float]) -> list[float]:
    """The labels that an item matches. Each item serves once; in order of size, that finds the most pairs."""
    left, matched = sorted(items), []
    for label in sorted(labels):
        if close := [item for item in left if abs(item - label) <= TOLERANCE * abs(label)]:
            left.remove(close[0])
            matched.append(label)
    return matched
