"""Which document stands for a report."""

import polars as pl

from corecast.base.forms import is_10q, is_amendment, is_transition


def one_a_period(documents: pl.DataFrame) -> pl.DataFrame:
    """One document for each company's year and quarter, in their order.

    An original goes before an amendment, a full period before a transition, and then the first filed.
    """
    period = ["cik", "fiscal_year", "quarter"]
    return (
        documents.with_columns(quarter=pl.when(is_10q).then("period_end"))
        .sort(*period, is_amendment, is_transition, "filed", "accession", nulls_last=True)
        .unique(period, keep="first", maintain_order=True)
        .drop("quarter")
    )
