"""The SEC's companyfacts JSON, as rows."""

from typing import TypeVar

import msgspec
import numpy as np
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.forms import is_10k, is_10q
from corecast.base.periods import fiscal_year

T = TypeVar("T")


class Fact(msgspec.Struct, gc=False):
    end: str
    val: float | None
    accn: str
    form: str
    filed: str
    start: str | None = None
    fy: int | None = None


class Concept(msgspec.Struct, gc=False):
    units: dict[str, list[Fact]] = {}


class Header(msgspec.Struct, rename="camel"):
    cik: int | str | None = None
    entity_name: str | None = None


class CompanyFacts(Header):
    facts: dict[str, dict[str, Concept]] = {}


def entity_name(body: bytes) -> str | None:
    return _decode(body, Header).entity_name


def parse(cik: int, body: bytes) -> pl.DataFrame:
    """Every fact of the file, whatever its form."""
    company = _decode(body, CompanyFacts)
    if company.cik and str(company.cik).lstrip("0") != str(cik):
        raise CorecastError(f"the companyfacts file is named for CIK {cik} but holds CIK {company.cik}")
    series = [
        (f"{taxonomy}:{tag}", unit, facts)
        for taxonomy, concepts in company.facts.items()
        for tag, concept in concepts.items()
        for unit, facts in concept.units.items()
        if facts
    ]
    rows = [fact for *_, facts in series for fact in facts]
    labels = pl.DataFrame(
        [each[:2] for each in series], {"concept": pl.String, "unit": pl.String}, orient="row"
    )
    values = pl.DataFrame(
        [
            pl.Series("accession", [row.accn for row in rows], pl.String),
            pl.Series("form", [row.form for row in rows], pl.String),
            pl.Series("filer_year", [row.fy for row in rows], pl.Int32, strict=False),
            pl.Series("filed", [row.filed for row in rows], pl.String),
            pl.Series("period_start", [row.start for row in rows], pl.String),
            pl.Series("period_end", [row.end for row in rows], pl.String),
            pl.Series("value", [row.val for row in rows], pl.Float64),
        ]
    )
    repeated = labels[np.arange(len(series)).repeat([len(facts) for *_, facts in series])]
    try:
        return values.hstack(repeated).with_columns(
            pl.col("filed", "period_start", "period_end").str.to_date("%Y-%m-%d"), cik=pl.lit(cik, pl.Int64)
        )
    except pl.exceptions.InvalidOperationError as error:
        raise CorecastError("the companyfacts file is corrupt (a date is not YYYY-MM-DD)") from error


def in_reports(facts: pl.DataFrame) -> pl.DataFrame:
    """The facts of 10-Ks and 10-Qs, each with the end of its filing's period and that period's fiscal year.

    companyfacts does not state the period, and `fy` is only the filer's label. The period ends on the
    latest day that a fair share of the filing's facts end on: comparatives end earlier, and the cover
    page and subsequent events are few. Only the filing's own facts decide, so later filings never move it.
    """
    facts = facts.filter(is_10k | is_10q)
    filing = ["cik", "accession"]
    is_statement = ~pl.col("concept").str.starts_with("dei:") & (pl.col("period_end") <= pl.col("filed"))
    report_ends = (
        facts.group_by(*filing, "period_end")
        .agg(pl.min("filed"), count=is_statement.sum())
        .group_by(filing)
        .agg(
            report_end=pl.col("period_end")
            .filter((pl.col("count") > 0) & (4 * pl.col("count") >= pl.max("count")))
            .max(),
            filed=pl.min("filed"),
        )
        # A filing with nothing but a cover page has no period; it is stored under the day it was filed.
        .select(*filing, "report_end", fiscal_year=fiscal_year(pl.coalesce("report_end", "filed")))
    )
    return facts.join(report_ends, on=filing)


def _decode(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CorecastError(f"the companyfacts file is corrupt ({error})") from error
