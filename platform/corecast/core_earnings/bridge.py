"""From net income and a method's adjustments to core earnings."""

import polars as pl

from corecast.base.keys import FILING
from corecast.core_earnings.tax import after_tax
from corecast.xbrl.panel import with_document_lines, without_document_lines


def bridge(fundamentals: pl.DataFrame, adjustments: pl.DataFrame, method: str) -> pl.DataFrame:
    """Add the items back after tax, for company-years that the method has assessed.

    Core EPS starts from reported EPS, which already allows for preferred stock and share classes.
    """
    totals = (
        adjustments.filter(method=method).sort("position").group_by(FILING).agg(adjustment=after_tax.sum())
    )
    adjustment = pl.col("adjustment").fill_null(0)  # assessed, and nothing found
    per_share = pl.when(adjustment == 0).then(0).otherwise(adjustment / pl.col("diluted_shares"))

    def core(years: pl.DataFrame) -> pl.DataFrame:
        return (
            years.drop_nulls("net_income")
            .join(totals, on=FILING, how="left")
            .with_columns(
                method=pl.lit(method),
                core_earnings=pl.col("net_income") + adjustment,
                core_eps=pl.col("eps_diluted") + per_share,
            )
        )

    filled = fundamentals.drop_nulls("from_document")
    return with_document_lines(core(without_document_lines(fundamentals)), core(filled), FILING, ["core_eps"])
