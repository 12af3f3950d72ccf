"""Per-share facts for the whole company, where a filing gives them only by class of shares."""

import polars as pl

from corecast.base.keys import FILING
from corecast.store.columns import FACT_KEY
from corecast.xbrl.statements.per_share import TOLERANCE

CLASS_AXIS = r"^us-gaap:StatementClassOfStockAxis=[^;]+$"
CLASS = [*FILING, "dimensions"]
PERIOD = [*FILING, "period_start", "period_end"]
BASIC, DILUTED, BOTH = (f"us-gaap:EarningsPerShare{kind}" for kind in ("Basic", "Diluted", "BasicAndDiluted"))
EPS_OF = {  # each share count's EPS, the likeliest first
    "us-gaap:WeightedAverageNumberOfSharesOutstandingBasic": [BASIC, BOTH],
    "us-gaap:WeightedAverageNumberOfShareOutstandingBasicAndDiluted": [BOTH, BASIC],
    "us-gaap:WeightedAverageNumberOfDilutedSharesOutstanding": [DILUTED, BOTH],
}
INCOMES = [
    "us-gaap:NetIncomeLoss",
    "us-gaap:NetIncomeLossAvailableToCommonStockholdersBasic",
    "us-gaap:NetIncomeLossAvailableToCommonStockholdersDiluted",
]
ROUNDING = 0.005  # of EPS

concept, value, eps = pl.col("concept"), pl.col("value"), pl.col("eps")


def as_listed_class(facts: pl.DataFrame) -> pl.DataFrame:
    """The listed class's figures per share, and the company's share counts in shares of that class.

    They are facts with no dimension, and only those that the filing does not tag itself.
    """
    by_class = facts.filter(
        pl.col("dimensions").str.contains(CLASS_AXIS), pl.col("period_start").is_not_null()
    ).drop_nulls("value")
    listed = _listed(by_class)
    per_share = by_class.filter(unit="USD/shares").join(listed, on=CLASS, how="semi")
    incomes = facts.filter(concept.is_in(INCOMES), pl.col("dimensions").is_null(), unit="USD")
    totals = pl.concat([per_share, _counts(by_class, listed, incomes).select(facts.columns)])
    return totals.with_columns(dimensions=pl.lit(None, pl.String)).join(
        facts, on=FACT_KEY, how="anti", nulls_equal=True
    )


def _listed(by_class: pl.DataFrame) -> pl.DataFrame:
    """Each filing's listed class, which is taken to be the one with the most shares, of those with an EPS.

    With no share counts there is none, unless all the classes earn alike.
    """
    is_eps = concept.is_in([BASIC, DILUTED, BOTH])
    return (
        by_class.with_columns(is_alike=value.n_unique().over(*PERIOD, "concept") == 1)
        .group_by(CLASS)
        .agg(
            shares=value.filter(concept.is_in(list(EPS_OF))).max(),
            has_eps=is_eps.any(),
            is_alike=pl.col("is_alike").filter(is_eps).all(),
        )
        .filter("has_eps", pl.col("shares").is_not_null() | pl.col("is_alike"))
        .sort("shares", "dimensions", descending=[True, False], nulls_last=True)
        .unique(FILING, keep="first")
        .select(CLASS)
    )


def _counts(by_class: pl.DataFrame, listed: pl.DataFrame, incomes: pl.DataFrame) -> pl.DataFrame:
    """The listed class's counts, each with the `value` over which the company's income gives that EPS.

    That is the class's own count where it holds the others as if converted. Or else it is the sum over the
    classes, each weighted by what it earns. Where income fits neither, or cannot tell which, there is none.
    """
    pairs = pl.DataFrame(
        [(count, name, rank) for count, names in EPS_OF.items() for rank, name in enumerate(names)],
        ["concept", "eps_concept", "rank"],
        orient="row",
    )
    earned = by_class.select(*PERIOD, "dimensions", eps_concept="concept", eps="value")
    count, is_listed = [*PERIOD, "concept"], pl.col("is_listed")
    listed_eps = eps.filter(is_listed).first().over(count)
    weight = pl.when(eps == listed_eps).then(1.0).otherwise(eps / listed_eps)
    rows = (
        by_class.join(pairs, on="concept")
        .join(earned, on=[*PERIOD, "dimensions", "eps_concept"])
        .join(listed.with_columns(is_listed=True), on=CLASS, how="left")
        .sort("rank", "dimensions")
        .unique([*count, "dimensions"], keep="first", maintain_order=True)
        .with_columns(converted=(value * weight).round().sum().over(count))
        .filter(is_listed)
    )
    miss = pl.col("miss")
    undecided = value.filter(miss == 0)
    return (
        pl.concat([rows, rows.with_columns(value="converted")])
        .filter(value > 0, value.is_finite())
        .join(incomes.select(*PERIOD, income="value"), on=PERIOD)
        .with_columns(miss=((pl.col("income") / value - eps).abs() - ROUNDING).clip(0))
        .filter(miss <= TOLERANCE * eps.abs())
        .filter((undecided.max() <= (1 + TOLERANCE) * undecided.min()).fill_null(True).over(count))
        .sort("miss", "value")
        .unique(count, keep="first")
    )
