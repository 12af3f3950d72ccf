"""Put the models' inputs beside the company-years. Each is a column whose name starts with `x_`."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b

import polars as pl

from corecast.core_earnings.categories import CATEGORIES
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.formulas import terms
from corecast.xbrl.fundamentals import YEAR
from corecast.xbrl.lines import BALANCE_SHEET, BANKS_AND_INSURERS, CASH_FLOW, INCOME
from corecast.xbrl.ratios import BY_STATEMENT, RATIOS

FEATURE = "x_"
TAGS = ["tag_ids", "tag_values"]  # a row's raw tags, as lists: there are thousands, and each row has few
PEERS = ["revenue_q4_growth", "revenue_q4_acceleration", "operating_income_q4_change", "float_growth"]
GROUPS: dict[str, list[str]] = {name: list(ratios) for name, ratios in BY_STATEMENT.items()} | {
    "core earnings": ["core_gap", "core_gap_in_swings", *(f"{item}_item_in_swings" for item in CATEGORIES)],
    "industry": ["industry", *(f"peers_{name}" for name in PEERS)],
}
STANDARD = [name for names in GROUPS.values() for name in names]

swing = pl.col(FEATURE + "swing_to_assets").cast(pl.Float64) * pl.col("total_assets")


def columns(features: Iterable[str]) -> list[str]:
    return [FEATURE + name for name in features]


def pivot(features: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Every name gets a column: one that only later years brought would shift the random draws."""
    names = list(names)
    wide = features.with_columns(pl.col("value").cast(pl.Float32)).pivot(
        "feature", on_columns=names, index=YEAR, values="value"
    )
    return wide.rename(dict(zip(names, columns(names), strict=True)))


def ratios(features: pl.DataFrame) -> pl.DataFrame:
    return pivot(features, [*RATIOS, *OU_PENMAN, *DUPONT])


def tag_id(name: str) -> int:
    """A number for a tag that does not depend on which other tags there are."""
    return int.from_bytes(blake2b(name.encode(), digest_size=7).digest())


def tags(features: pl.DataFrame) -> pl.DataFrame:
    ids = {name: tag_id(name) for name in features["feature"].unique()}
    return (
        features.select(
            *YEAR,
            tag_ids=pl.col("feature").replace_strict(ids, return_dtype=pl.Int64),
            tag_values=pl.col("value").clip(-1e30, 1e30).cast(pl.Float32),
        )
        .filter(pl.col("tag_values") != 0)
        .sort("tag_ids")
        .group_by(YEAR)
        .agg(TAGS)
    )


def with_inputs(
    years: pl.DataFrame, ratios: pl.DataFrame, core: pl.DataFrame, items: pl.DataFrame
) -> pl.DataFrame:
    """`company_years` with the ratios, the `xbrl` core earnings and its items, the industry and the peers."""
    after_tax = (pl.col("amount") - pl.col("tax_effect")).sum()
    by_item = items.filter(method="xbrl").group_by(*YEAR, "category").agg(value=after_tax)
    rows = (
        years.join(ratios, on=YEAR, how="left")
        .join(core.filter(method="xbrl").select(*YEAR, "core_earnings"), on=YEAR, how="left")
        .join(pivot(by_item.rename({"category": "feature"}), CATEGORIES), on=YEAR, how="left")
    )
    gap = pl.col("core_earnings") - pl.col("net_income")
    added = {
        "core_gap": gap / pl.col("total_assets"),
        "core_gap_in_swings": gap / swing,
        "industry": pl.col("sic"),
    }
    added |= {f"{item}_item_in_swings": pl.col(FEATURE + item).fill_null(0) / swing for item in CATEGORIES}
    return _with_peers(with_features(rows, added).drop(columns(CATEGORIES)))


def with_features(rows: pl.DataFrame, features: Mapping[str, pl.Expr]) -> pl.DataFrame:
    numbers = {FEATURE + name: feature.cast(pl.Float32) for name, feature in features.items()}
    return rows.with_columns(**{name: pl.when(x.is_finite()).then(x) for name, x in numbers.items()})


def _with_peers(rows: pl.DataFrame) -> pl.DataFrame:
    """The mean of the panel companies in the two-digit industry that reported this year sooner."""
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


def statement_of(feature: str) -> str:
    """Where a feature's figures come from. A raw tag is placed only if a standard line uses it."""
    tag = feature.removesuffix(".lag").removesuffix(".change")
    return _STATEMENTS.get(tag, "other tags" if ":" in tag else "other")


_STATEMENTS = {name: group for group, names in GROUPS.items() for name in names} | {
    term.concept: statement
    for statement, lines in (
        ("cash flow", CASH_FLOW),
        ("balance sheet", BALANCE_SHEET),
        ("income statement", INCOME | BANKS_AND_INSURERS),
    )
    for line in lines.values()
    for formula in line.formulas
    for term in terms(formula)
}
