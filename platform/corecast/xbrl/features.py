"""Model inputs for each company and year, from what was public on the day of its 10-K."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from corecast.base.keys import FILING
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.figures import COVER_SHARES, annual_figures
from corecast.xbrl.formulas import answers, by_concept, concepts
from corecast.xbrl.history import chain
from corecast.xbrl.panel import is_trainable, without_document_lines
from corecast.xbrl.ratios import EXTRA_LINES, QUARTERLY, RATIOS, SWING, assets, growth

ROW = [*FILING, "fiscal_year", "known_at"]
COVER = {"dei:EntityPublicFloat": "public_float", COVER_SHARES: "cover_shares"}
QUARTER_COLUMNS = [
    *(*ROW, "period_end", "fiscal_quarter", "form", "source", "from_document"),
    *(name + part for name in QUARTERLY for part in ("", "_prior")),
]


def features(fundamentals: pl.DataFrame, quarters: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Long rows of `feature` and `value`. A feature that is unknown has no row.

    `quarters` are those rows of `statements`.
    """
    plain = without_document_lines(quarters.filter(is_trainable))
    found = _features(chain(without_document_lines(fundamentals.filter(is_trainable))), plain, facts)
    others = fundamentals.filter(~is_trainable)
    if others.is_empty():
        return found
    # The other years may look back to standard ones, though never the reverse.
    years, facts = (rows.join(others, on="cik", how="semi") for rows in (fundamentals, facts))
    more = _features(chain(years, mixed=True), quarters, facts)
    return pl.concat([found, more.join(others, on=FILING, how="semi")])


def _features(years: pl.DataFrame, quarters: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    years = years.with_columns(report=pl.row_index())
    figures = annual_figures(facts, years)
    years = years.with_columns(_notes(figures, years.height))
    for more in (_by_quarter(years, quarters), _cover(years, facts)):
        years = years.join(more, on=FILING, how="left", maintain_order="left")
    named = years.with_columns(swing=SWING).lazy().select(*ROW, **RATIOS, **OU_PENMAN, **DUPONT).collect()
    long = pl.concat([named.unpivot(index=ROW, variable_name="feature"), _tags(years, figures)])
    return long.filter(pl.col("value").is_finite())


def _notes(figures: pl.DataFrame, reports: int) -> Iterator[pl.Series]:
    """The lines that only the ratios read, with their comparatives."""
    figures = figures.filter(pl.col("concept").is_in(concepts(EXTRA_LINES)))
    for side, part in (("value", ""), ("prior", "_prior")):
        tagged = by_concept(figures.with_columns(period="report", value=side).drop_nulls("value"), reports)
        for name, line in EXTRA_LINES.items():
            best = found.value[:, 0] if (found := answers(line, tagged)) else np.full(reports, np.nan)
            yield pl.Series(name + part, best, nan_to_null=True)


def _by_quarter(years: pl.DataFrame, quarters: pl.DataFrame) -> pl.DataFrame:
    """`revenue_q3`, `revenue_q3_prior` and the like: each year's quarters, as known at its 10-K."""
    own = (
        years.select(*FILING, start="period_start", end="period_end", filed="known_at")
        .join(quarters.drop("accession"), on="cik")
        .filter(pl.col("period_end").is_between("start", "end"), pl.col("known_at") <= pl.col("filed"))
        .sort("period_end")
    )
    return own.group_by(FILING).agg(
        pl.col(name + part).filter(fiscal_quarter=number).last().alias(f"{name}_q{number}{part}")
        for name in QUARTERLY
        for number in (1, 2, 3, 4)
        for part in ("", "_prior")
    )


def _cover(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    cover = facts.filter(pl.col("concept").is_in(list(COVER)), pl.col("dimensions").is_null())
    return (
        cover.join(years, on=[*FILING, "source"], how="semi")
        .sort("period_end", "value")
        .group_by(FILING)
        .agg(pl.col("value").filter(concept=concept).last().alias(name) for concept, name in COVER.items())
    )


def _tags(years: pl.DataFrame, figures: pl.DataFrame) -> pl.DataFrame:
    """Every standard tag: its value, `.lag` and `.change`. Dollar amounts are over this year's assets."""
    in_dollars = figures.filter(unit="USD")
    per_share = figures.filter(unit="USD/shares").join(in_dollars, on=["report", "concept"], how="anti")
    figures = pl.concat([in_dollars, per_share]).join(
        years.select("report", *ROW, "total_assets"), on="report"
    )
    scale = pl.when(pl.col("unit") == "USD").then(assets).otherwise(1)
    value, prior = pl.col("value"), pl.col("prior")
    kinds = {"": value / scale, ".lag": prior / scale, ".change": growth(value, prior)}
    return pl.concat(
        figures.select(*ROW, feature=pl.col("concept").cast(pl.String) + end, value=kind)
        for end, kind in kinds.items()
    )
