"""Model inputs for each company and year, from what was public on the day of its 10-K."""

import polars as pl

from corecast.base.keys import FILING
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.figures import COVER_SHARES, annual_figures
from corecast.xbrl.formulas import resolve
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
    figures = annual_figures(facts, years)
    for more in (_notes(figures), _by_quarter(years, quarters), _cover(years, facts)):
        years = years.join(more, on=FILING, how="left", maintain_order="left")
    named = years.with_columns(swing=SWING).lazy().select(*ROW, **RATIOS, **OU_PENMAN, **DUPONT).collect()
    long = pl.concat([named.unpivot(index=ROW, variable_name="feature"), _tags(years, figures)])
    return long.filter(pl.col("value").is_finite())


def _notes(figures: pl.DataFrame) -> pl.DataFrame:
    """The lines that only the ratios read, with their comparatives."""
    now, prior = (
        resolve(figures.select(*FILING, "concept", "unit", value=side).drop_nulls(), EXTRA_LINES, FILING)
        for side in ("value", "prior")
    )
    found = pl.concat([now, prior.with_columns(pl.col("line") + "_prior")])
    columns = [name + part for name in EXTRA_LINES for part in ("", "_prior")]
    return found.pivot("line", on_columns=columns, index=FILING, values="value")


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
    figures = (
        figures.filter(pl.col("unit").is_in(["USD", "USD/shares"]))
        .sort("unit")
        .unique([*FILING, "concept"], keep="first")
        .join(years.select(*ROW, "total_assets"), on=FILING)
    )
    scale = pl.when(pl.col("unit") == "USD").then(assets).otherwise(1)
    value, prior = pl.col("value"), pl.col("prior")
    kinds = {"": value / scale, ".lag": prior / scale, ".change": growth(value, prior)}
    return pl.concat(
        figures.select(*ROW, feature=pl.col("concept") + end, value=kind) for end, kind in kinds.items()
    )
