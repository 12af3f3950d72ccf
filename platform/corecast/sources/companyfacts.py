"""The SEC's companyfacts JSON, as rows."""

from collections import defaultdict
from itertools import count
from typing import TypeVar

import msgspec
import numpy as np
import polars as pl
from msgspec.json import Decoder

from corecast.base.errors import CorecastError
from corecast.base.forms import is_10k, is_10q
from corecast.base.keys import FILING
from corecast.base.periods import DAY, MAX_INTERIM_DAYS, QUARTER_DAYS, YEAR_DAYS, days, fiscal_year

T = TypeVar("T")
CONTEXT = {"accession": pl.Categorical, "form": pl.Categorical, "filer_year": pl.Int32}
DATES = dict.fromkeys(("filed", "period_start", "period_end"), pl.String)


class Fact(msgspec.Struct, gc=False):
    end: str
    val: float | None
    accn: str
    form: str
    filed: str
    start: str | None = None
    fy: int | None = None


class Concept(msgspec.Struct, gc=False):
    units: dict[str, msgspec.Raw] = {}  # each a list of facts


class Header(msgspec.Struct, rename="camel"):
    cik: int | str | None = None
    entity_name: str | None = None


class CompanyFacts(Header):
    facts: dict[str, dict[str, Concept]] = {}


HEADER = Decoder(Header, strict=False)
COMPANY = Decoder(CompanyFacts, strict=False)
FACTS = Decoder(list[Fact], strict=False)


def entity_name(body: bytes) -> str | None:
    return _decode(body, HEADER).entity_name


def parse(cik: int, body: bytes) -> pl.DataFrame:
    """Every fact of the file, whatever its form. Text is categorical, which takes a third of the memory."""
    company = _decode(body, COMPANY)
    if company.cik and str(company.cik).lstrip("0") != str(cik):
        raise CorecastError(f"the companyfacts file is named for CIK {cik} but holds CIK {company.cik}")
    series, sizes, context, values = [], [], [], []
    # Some thirty facts share each filing and period, which are converted once.
    numbers: dict[tuple[object, ...], int] = defaultdict(count().__next__)
    for taxonomy, concepts in company.facts.items():
        for tag, concept in concepts.items():
            for unit, listed in concept.units.items():
                facts = _decode(listed, FACTS, f" in {tag}")  # a few at a time, which stay in the CPU's cache
                series.append((f"{taxonomy}:{tag}", unit))
                sizes.append(len(facts))
                context += [numbers[f.accn, f.form, f.fy, f.filed, f.start, f.end] for f in facts]
                values += [fact.val for fact in facts]
    labels = pl.DataFrame(series, dict.fromkeys(("concept", "unit"), pl.Categorical), orient="row")
    try:
        contexts = pl.DataFrame(list(numbers), CONTEXT | DATES, orient="row", strict=False).with_columns(
            pl.col(DATES).str.to_date("%Y-%m-%d"), cik=pl.lit(cik, pl.Int64)
        )
    except pl.exceptions.InvalidOperationError as error:
        raise CorecastError("the companyfacts file is corrupt (a date is not YYYY-MM-DD)") from error
    return contexts[pl.Series(context, dtype=pl.UInt32)].with_columns(
        *labels[np.arange(len(series)).repeat(sizes)],
        value=pl.Series(values, dtype=pl.Float64),
    )


def in_reports(facts: pl.DataFrame) -> pl.DataFrame:
    """The facts of 10-Ks and 10-Qs, each with the end of its filing's period and its fiscal year.

    companyfacts does not state the period, and `fy` is only the filer's label. The period ends on the
    latest day that a fair share of the filing's facts end on: comparatives end earlier, and the cover
    page and subsequent events are few. A 10-Q belongs to the year that its year-to-date figures begin.
    Only the filing's own facts decide, so later filings never move it.
    """
    facts = facts.filter(is_10k | is_10q)
    is_cover = pl.col("concept").cast(pl.String).str.starts_with("dei:")
    is_statement = ~is_cover & (pl.col("period_end") <= pl.col("filed"))
    periods = facts.group_by(*FILING, "period_start", "period_end").agg(
        pl.min("filed"), pl.max("form"), count=is_statement.sum()
    )
    ending = pl.sum("count").over(*FILING, "period_end")
    is_common = (ending > 0) & (4 * ending >= ending.max().over(FILING))
    periods = periods.with_columns(report_end=pl.when(is_common).then("period_end").max().over(FILING))
    reports = periods.group_by(FILING).agg(pl.first("report_end"), pl.min("filed"), pl.max("form"))
    starts = year_starts(periods.filter(pl.col("period_end") == pl.col("report_end"), is_10q), FILING)
    year_end = pl.col("period_start").dt.offset_by("1y") - DAY
    # A filing with nothing but a cover page has no period; it is stored under the day it was filed.
    year = fiscal_year(pl.coalesce(year_end, "report_end", "filed"))
    return facts.join(
        reports.join(starts, on=FILING, how="left").select(*FILING, "report_end", fiscal_year=year), on=FILING
    )


def year_starts(periods: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """The `period_start` of each report's year to date, from the `count` of facts in each of its periods.

    It is the start of the longest period that is no side table. Twelve months count only in a 10-K, and
    longer periods, such as those since inception, only if there is no other.
    """
    length = days("period_start", "period_end") + 1
    fits = length <= pl.when(is_10q).then(MAX_INTERIM_DAYS).otherwise(YEAR_DAYS[1])
    return (
        periods.filter(fits | (is_10k & length.is_not_null()))
        .with_columns(fits=fits, quarters=(length / QUARTER_DAYS).round())
        .filter(pl.col("fits") == pl.max("fits").over(by))
        .filter(3 * pl.col("count") >= pl.max("count").over(by))
        .sort("quarters", "count", "period_start")
        .unique(by, keep="last")
        .select(*by, "period_start")
    )


def _decode(body: bytes | msgspec.Raw, decoder: Decoder[T], where: str = "") -> T:
    try:
        return decoder.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CorecastError(f"the companyfacts file is corrupt ({error}{where})") from error
