"""Fill what companyfacts lacks from the named companies' documents, and record what was filled."""

from collections.abc import Callable
from typing import TypeVar, cast

import polars as pl

from corecast.xbrl.lines import LINES
from corecast.xbrl.panel import from_companyfacts, with_document_lines
from corecast.xbrl.statements.share_classes import as_listed_class

Frames = TypeVar("Frames", bound=tuple[pl.DataFrame, ...])


def with_documents(compute: Callable[[pl.DataFrame], Frames], facts: pl.DataFrame, key: list[str]) -> Frames:
    """`compute` on companyfacts alone, with the rows and lines that the documents add.

    `compute` gives rows of standard lines, and then frames about filings. A line that companyfacts gives
    never changes, so nulling those in `from_document` gives the row of a company that is not named.
    """
    plain, *plain_notes = compute(facts.filter(from_companyfacts))
    plain = plain.with_columns(from_document=pl.lit(None, pl.String))
    named = facts.filter(pl.col("cik").is_in(facts.filter(~from_companyfacts)["cik"].unique().implode()))
    if named.is_empty():
        return cast(Frames, (plain, *plain_notes))
    full, *full_notes = compute(pl.concat([named, as_listed_class(named)]))
    report = [*key, "accession"]
    both = full.join(plain, on=report, how="semi")
    filled = with_document_lines(plain, both, report, LINES)
    if "derived" in plain:
        filled = filled.update(both.select(*report, "derived", "earlier_accession"), on=report)
    added = full.join(plain, on=report, how="anti").with_columns(source=pl.lit("document"))
    rows = pl.concat([filled.join(added, on=key, how="anti"), added], how="diagonal")
    notes = (
        pl.concat([alone.join(named, on="cik", how="anti"), theirs])
        for alone, theirs in zip(plain_notes, full_notes, strict=True)
    )
    return cast(Frames, (rows, *notes))
