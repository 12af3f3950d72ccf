"""Model inputs for each company and year, from what was public on the day of its 10-K."""

import polars as pl

from corecast.base.keys import FILING
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.figures import annual_figures, year_to_date_figures
from corecast.xbrl.formulas import concepts, resolve, widen
from corecast.xbrl.history import chain
from corecast.xbrl.panel import is_trainable
from corecast.xbrl.ratios import EXTRA_LINES, QUARTERLY, RATIOS, SWING, assets, growth

ROW = [*FILING, "fiscal_year", "known_at"]
COVER = {"dei:EntityPublicFloat": "public_float", "dei:EntityCommonStockSharesOutstanding": "cover_shares"}


def features(fundamentals: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Long rows of `feature` and `value`. A feature that is unknown has no row."""
    others = fundamentals.filter(~is_trainable)
    found = _features(chain(fundamentals.filter(is_trainable)), facts)
    if others.is_empty():
        return found
    # The other years may look back to standard ones, though never the reverse.
    years, facts = (rows.join(others, on="cik", how="semi") for rows in (fundamentals, facts))
    return pl.concat([found, _features(chain(years, mixed=True), facts).join(others, on=FILING, how="semi")])


def _features(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    figures = annual_figures(facts, years)
    named = prepare(years, figures, facts).lazy().select(*ROW, **RATIOS, **OU_PENMAN, **DUPONT).collect()
    long = pl.concat([named.unpivot(index=ROW, variable_name="feature"), _tags(years, figures)])
    return long.filter(pl.col("value").is_finite())


def prepare(years: pl.DataFrame, figures: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """The chained years, with the quarters, notes and cover page that the ratios also read."""
    notes = widen(resolve(figures, EXTRA_LINES, FILING), EXTRA_LINES, FILING)
    for more in (notes, _year_to_date(years, facts), _cover(years, facts)):
        years = years.join(more, on=FILING, how="left", maintain_order="left")
    return years.with_columns(swing=SWING)


def _year_to_date(years: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """`revenue_3q`, `revenue_3q_prior` and the like: the totals after each quarter."""
    figures = year_to_date_figures(facts.filter(pl.col("concept").is_in(concepts(QUARTERLY))), years)
    resolved = resolve(figures, QUARTERLY, [*FILING, "quarters"])
    columns = [f"{name}_{quarters}q" for name in QUARTERLY for quarters in (1, 2, 3)]
    return widen(resolved.with_columns(line=pl.format("{}_{}q", "line", "quarters")), columns, FILING)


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
