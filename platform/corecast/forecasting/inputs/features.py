"""The built-in features: ratios, core earnings and their items, the industry, peers and raw tags."""

from hashlib import blake2b

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.core_earnings.categories import CATEGORIES
from corecast.forecasting.inputs.columns import FEATURE, TAGS, columns, pivot, swing, with_features
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.ratios import BY_STATEMENT, RATIOS

PEERS = ["revenue_q4_growth", "revenue_q4_acceleration", "operating_income_q4_change", "float_growth"]
GROUPS: dict[str, list[str]] = {name: list(ratios) for name, ratios in BY_STATEMENT.items()} | {
    "core earnings": ["core_gap", "core_gap_in_swings", *(f"{item}_item_in_swings" for item in CATEGORIES)],
    "industry": ["industry", *(f"peers_{name}" for name in PEERS)],
}
BUILT_IN_FEATURES = [name for names in GROUPS.values() for name in names]


def ratios(features: pl.DataFrame) -> pl.DataFrame:
    """The ratios among long rows of `xbrl_features`, as a column each."""
    return pivot(features, [*RATIOS, *OU_PENMAN, *DUPONT])


def tag_id(name: str) -> int:
    """A number for a tag that does not depend on which other tags there are."""
    return int.from_bytes(blake2b(name.encode(), digest_size=7).digest())


def tags(features: pl.DataFrame) -> pl.DataFrame:
    """Each company-year's non-zero raw tags, as the lists `tag_ids` and `tag_values`."""
    ids = {name: tag_id(name) for name in features["feature"].unique()}
    return (
        features.select(
            *COMPANY_YEAR,
            tag_ids=pl.col("feature").replace_strict(ids, return_dtype=pl.Int64),
            tag_values=pl.col("value").clip(-1e30, 1e30).cast(pl.Float32),
        )
        .filter(pl.col("tag_values") != 0)
        .sort("tag_ids")
        .group_by(COMPANY_YEAR)
        .agg(TAGS)
    )


def with_inputs(
    years: pl.DataFrame, ratios: pl.DataFrame, core: pl.DataFrame, items: pl.DataFrame
) -> pl.DataFrame:
    """`company_years` with the ratios, the `xbrl` core earnings and its items, the industry and the peers."""
    after_tax = (pl.col("amount") - pl.col("tax_effect")).sum()
    by_item = items.filter(method="xbrl").group_by(*COMPANY_YEAR, "category").agg(value=after_tax)
    rows = (
        years.join(ratios, on=COMPANY_YEAR, how="left")
        .join(core.filter(method="xbrl").select(*COMPANY_YEAR, "core_earnings"), on=COMPANY_YEAR, how="left")
        .join(pivot(by_item.rename({"category": "feature"}), CATEGORIES), on=COMPANY_YEAR, how="left")
    )
    gap = pl.col("core_earnings") - pl.col("net_income")
    added = {
        "core_gap": gap / pl.col("total_assets"),
        "core_gap_in_swings": gap / swing,
        "industry": pl.col("sic"),
    }
    added |= {f"{item}_item_in_swings": pl.col(FEATURE + item).fill_null(0) / swing for item in CATEGORIES}
    return _with_peers(with_features(rows, added).drop(columns(CATEGORIES)))


def _with_peers(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the `PEERS` features' means over the two-digit industry's panel companies that filed sooner."""
    group = ["fiscal_year", "peer_group"]
    rows = rows.with_columns(peer_group=pl.col("sic").fill_null(0) // 100)
    squashed = {name: pl.col(FEATURE + name).cast(pl.Float64).tanh() for name in PEERS}
    running = {
        f"peers_{name}": (x.fill_null(0).cum_sum() / x.is_not_null().cum_sum()).over(group)
        for name, x in squashed.items()
    }
    so_far = with_features(rows.filter("in_panel").sort("known_at", "cik"), running)
    return (
        rows.sort("known_at")
        .join_asof(
            so_far.select(*group, "known_at", *columns(running)),
            on="known_at",
            by=group,
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .drop("peer_group")
    )
