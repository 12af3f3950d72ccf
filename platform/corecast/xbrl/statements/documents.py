"""Fill what companyfacts lacks from the named companies' documents, and record what was filled."""

from collections.abc import Callable
from typing import TypeVar, cast

import polars as pl

from corecast.base.keys import FILING
from corecast.store.columns import FACT_KEY
from corecast.xbrl.lines import LINES
from corecast.xbrl.panel import from_companyfacts

Frames = TypeVar("Frames", bound=tuple[pl.DataFrame, ...])
CLASS_AXIS = r"^us-gaap:StatementClassOfStockAxis=[^;]+$"
PERIOD = [*FILING, "period_start", "period_end"]


def with_documents(compute: Callable[[pl.DataFrame], Frames], facts: pl.DataFrame, key: list[str]) -> Frames:
    """`compute` on companyfacts alone, with the rows and lines that the documents add.

    `compute` gives rows of standard lines, and then frames about filings. A line that companyfacts gives
    never changes, so nulling those in `from_document` gives the row of a company that is not named.
    """
    plain, *plain_notes = compute(facts.filter(from_companyfacts))
    plain = plain.with_columns(from_document=pl.lit(None, pl.String))
    named = facts.filter(~from_companyfacts.all().over("cik"))
    if named.is_empty():
        return cast(Frames, (plain, *plain_notes))
    full, *full_notes = compute(pl.concat([named, _listed_class(named)]))

    def is_filled(name: str) -> pl.Expr:
        return pl.col(name).is_null() & pl.col(f"{name}_full").is_not_null()

    filled = plain.join(full, on=[*key, "accession"], how="left", suffix="_full").with_columns(
        *(
            pl.when(is_filled(name)).then(f"{name}{part}_full").otherwise(name + part).alias(name + part)
            for name in LINES
            for part in ("", "_prior", "_concept")
        ),
        *(
            pl.coalesce(f"{name}_full", name).alias(name)
            for name in ("derived", "earlier_accession")
            if name in plain
        ),
        from_document=pl.concat_str(
            (pl.when(is_filled(name)).then(pl.lit(name)) for name in LINES), separator=", ", ignore_nulls=True
        ).replace("", None),
    )
    added = full.join(plain, on=[*key, "accession"], how="anti").with_columns(source=pl.lit("document"))
    rows = pl.concat([filled.select(plain.columns).join(added, on=key, how="anti"), added], how="diagonal")
    notes = (
        pl.concat([alone.join(named, on="cik", how="anti"), both])
        for alone, both in zip(plain_notes, full_notes, strict=True)
    )
    return cast(Frames, (rows, *notes))


def _listed_class(facts: pl.DataFrame) -> pl.DataFrame:
    """Per-share facts for the whole company, where a filing gives them only by class of shares.

    The listed class is taken to be the one with the most shares. The company's count is then income over
    that class's EPS, unless the classes earn alike, when it is the sum of theirs.
    """
    by_class = facts.filter(
        pl.col("dimensions").str.contains(CLASS_AXIS),
        pl.col("period_start").is_not_null(),
        pl.col("value").is_not_null(),
    )
    is_count = pl.col("concept").str.starts_with("us-gaap:WeightedAverage") & (pl.col("unit") == "shares")
    is_eps = pl.col("concept").str.starts_with("us-gaap:EarningsPerShare")
    basic = pl.col("value").filter(is_count & pl.col("concept").str.contains("Basic"))
    listed = (
        by_class.group_by(*FILING, "dimensions")
        .agg(shares=basic.max(), has_eps=is_eps.any())
        .filter("has_eps")
        .sort("shares", "dimensions", descending=[True, False], nulls_last=True)
        .unique(FILING, keep="first")
    )
    per_share = by_class.filter(unit="USD/shares").join(listed, on=[*FILING, "dimensions"], how="semi")
    # A diluted count of the listed class often holds the other classes, as if converted.
    counts = by_class.filter(is_count).with_columns(
        is_listed=pl.struct(*FILING, "dimensions").is_in(
            listed.select(pl.struct(*FILING, "dimensions")).to_series().implode()
        )
    )
    same = [*PERIOD, "concept"]
    total_basic = (
        pl.col("value").filter(pl.col("concept").str.ends_with("OutstandingBasic")).sum().over(PERIOD)
    )
    earn_alike = (
        by_class.filter(is_eps)
        .group_by(same)
        .agg(alike=pl.n_unique("value") == 1)
        .group_by(PERIOD)
        .agg(pl.col("alike").all())
    )
    holds_all = (pl.col("value") >= 0.99 * total_basic) & (total_basic > 0)
    counts = (
        counts.join(earn_alike, on=PERIOD)
        .with_columns(holds_all=holds_all)
        .with_columns(value=pl.when("holds_all").then("value").when("alike").then(pl.sum("value").over(same)))
        .filter("is_listed", pl.col("value").is_not_null())
    )
    totals = pl.concat([per_share, counts.select(per_share.columns)]).with_columns(
        dimensions=pl.lit(None, pl.String)
    )
    return totals.join(facts, on=FACT_KEY, how="anti", nulls_equal=True)
