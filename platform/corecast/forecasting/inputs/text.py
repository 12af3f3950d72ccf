"""Features from the words of Items 1A and 7, for `corecast_text`."""

import polars as pl

from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.forecasting.inputs.columns import FEATURE, pivot, swing, with_features
from corecast.xbrl.history import chain, lag

ITEMS = {"1A": "risks", "7": "discussion"}
# Word stems, chosen for what they mean in accounts: a liability or a tax is not bad news.
TONES = {
    "negative": "advers|bankrupt|challeng|closure|declin|default|defici|delay|deteriorat|difficult|disrupt"
    "|downturn|fail|headwind|impair|investigat|lawsuit|layoff|litigat|loss|negativ|penalt|pressure|recall"
    "|restat|restructur|shortage|shortfall|slow|unable|unfavo|weak|writedown|writeoff",
    "positive": "achiev|advantage|benefited|better|efficien|exceed|favo|gain|improv|innovat|leading"
    "|momentum|opportunit|outperform|profitab|progress|robust|strength|strong|succe",
    "uncertain": "anticipat|approximat|assum|believ|contingen|could|depend|fluctuat|might|possib|risk"
    "|uncertain|unknown|unpredict|volatil",
}
MEASURES = [*TONES, *(f"{tone}_change" for tone in TONES), "length", "length_change", "similarity"]
FEATURES = [f"{part}_{measure}" for part in ITEMS.values() for measure in MEASURES]
INPUTS = [*FEATURES, "llm_core_gap_in_swings"]
LLM_METHODS = ["grounded", "sequential", "lazy"]  # best first

has_documents = pl.any_horizontal(pl.col(f"{FEATURE}{part}_length").is_not_null() for part in ITEMS.values())


def text_features(sections: pl.DataFrame, fundamentals: pl.DataFrame) -> pl.DataFrame:
    """Each Item's tone and length, how they changed, and the cosine of its word counts with last year's."""
    years = chain(fundamentals, mixed=True).select(
        *FILING, "fiscal_year", "known_at", before=lag("accession", 1)
    )
    part = [*FILING, "item"]
    words = (
        sections.filter(pl.col("item").is_in(list(ITEMS)))
        .select(*part, word=pl.col("text").str.to_lowercase().str.extract_all(r"[a-z]{3,}"))
        .explode("word")
        .drop_nulls()
        .group_by(*part, "word")
        .agg(count=pl.len().cast(pl.Int64))
    )
    count = pl.col("count")
    tones = {
        name: count.filter(pl.col("word").str.contains(f"^(?:{stems})")).sum() / count.sum()
        for name, stems in TONES.items()
    }
    totals = words.group_by(part).agg(**tones, length=count.sum().log(), norm=(count**2).sum().sqrt())

    def beside_last_year(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
        earlier = rows.rename({"accession": "before"})
        return rows.join(years, on=FILING).join(
            earlier, on=["cik", "before", *keys], how="left", suffix="_before"
        )

    shared = (
        beside_last_year(words, "item", "word")
        .group_by(part)
        .agg(shared=(count * pl.col("count_before")).sum())
    )
    return (
        beside_last_year(totals, "item")
        .join(shared, on=part)
        .with_columns(
            *(
                (pl.col(name) - pl.col(f"{name}_before")).alias(f"{name}_change")
                for name in (*TONES, "length")
            ),
            similarity=pl.col("shared") / (pl.col("norm") * pl.col("norm_before")),
        )
        .unpivot(MEASURES, index=[*part, "fiscal_year", "known_at"])
        .drop_nulls("value")
        .with_columns(feature=pl.col("item").replace(ITEMS) + "_" + pl.col("variable"))
    )


def with_text(rows: pl.DataFrame, features: pl.DataFrame, core: pl.DataFrame) -> pl.DataFrame:
    """Add the text features, and the gap between core earnings and net income by the best LLM method."""
    rank = pl.col("method").replace_strict(
        {name: n for n, name in enumerate(LLM_METHODS)}, return_dtype=pl.Int32
    )
    by_llm = core.filter(pl.col("method").is_in(LLM_METHODS)).sort(rank).unique(FILING, keep="first")
    rows = rows.join(pivot(features, FEATURES), on=COMPANY_YEAR, how="left").join(
        by_llm.select(*FILING, llm_gap=pl.col("core_earnings") - pl.col("net_income")), on=FILING, how="left"
    )
    return with_features(rows, {"llm_core_gap_in_swings": pl.col("llm_gap") / swing}).drop("llm_gap")
