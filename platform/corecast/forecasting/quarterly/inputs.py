"""The reports as the models see them: anchors, features, shares, and the outcomes that train."""

from datetime import timedelta
from pathlib import Path

import polars as pl
import polars.selectors as cs

from corecast.base.forms import is_amendment
from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.core_earnings.methods import XBRL
from corecast.forecasting.inputs.columns import FEATURE, pivot, with_features
from corecast.forecasting.plugin import Plugin
from corecast.forecasting.quarterly import baselines, features, horizons, notes, shares
from corecast.forecasting.quarterly.anchors import MODELLED, with_anchors
from corecast.forecasting.quarterly.history import NEEDS, REPORT, STEPS, later, reports
from corecast.forecasting.reading import LONG
from corecast.slices import Slice
from corecast.store.cache import Cache
from corecast.xbrl.panel import (
    from_companyfacts,
    gets_forecasts,
    in_panel,
    is_trainable,
    without_document_lines,
)

COVER = [  # the features of the last 10-K that no 10-Q renews
    *("earnings_to_float", "operating_income_to_float", "equity_to_float", "float_to_assets"),
    *("float_growth", "earnings_to_float_change", "amortisation_ahead_in_swings"),
]
ANNUAL = "annual_"  # starts the name of a feature of the last 10-K
PEERS = {"revenue_growth_0": 3, "revenue_acceleration": 5, "core_change_0": 1}  # each with its scale
PEER_DAYS, ANNUAL_DAYS = 60, 400
BATCH = 1000  # companies
ANNUAL_NEEDS = [*COMPANY_YEAR, "form", "source", "known_at", "from_document"]
FEW_PEERS = 3  # so many count half


def read_reports(
    statements: Slice, core_by_period: Slice, annual: pl.DataFrame, companies: pl.DataFrame, home: Path
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`prepare` on the warehouse's tables, for the companies that have changed, and then `with_context`."""
    lines = statements.where("span", ["quarter", "ttm"]).select(NEEDS)
    core = core_by_period.where("method", [XBRL]).select([*FILING, "span", "core_earnings", "from_document"])

    def prepared(ciks: list[int]) -> pl.DataFrame:
        rows, per_share = prepare(lines.where("cik", ciks).read(), core.where("cik", ciks).read(), companies)
        return rows.join(per_share.select(*FILING, filled=pl.struct(shares.COLUMNS)), on=FILING, how="left")

    digests = (each.across_years().digests() for each in (lines, core))
    rows = Cache(home, "reports").by_company(prepared, digests, companies, batch=BATCH)
    per_share = rows.select(*FILING, "filled").drop_nulls("filled").unnest("filled")
    return with_context(rows.drop("filled"), annual), per_share


def read_annual(fundamentals: Slice, features: Slice, added: Plugin) -> pl.DataFrame:
    """Each 10-K's `COVER` features, and the plugin's."""
    years = without_document_lines(
        (fundamentals if added.features else fundamentals.select(ANNUAL_NEEDS)).read()
    )
    cover = pivot(features.where("feature", COVER).select(LONG).read(), COVER)
    rows = (
        years.filter(~is_amendment)
        .select(*COMPANY_YEAR, "known_at", "source")
        .join(cover, on=COMPANY_YEAR, how="left")
    )
    return rows.join(added.feature_values(years), on=COMPANY_YEAR, how="left") if added.features else rows


def prepare(
    statements: pl.DataFrame, core: pl.DataFrame, companies: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Some companies' reports, as if none were named; and the figures per share that their documents give.

    A report that only a document gives is among the first. `core` is the `xbrl` rows of `core_by_period`.
    """
    standard = without_document_lines(statements.filter(is_trainable))
    plain = _prepared(standard, without_document_lines(core), companies)
    has_documents = (pl.col("source") == "document") | pl.col("from_document").is_not_null()
    if (named := statements.filter(has_documents.any().over("cik"))).is_empty():
        return plain, plain.select(*FILING, *shares.COLUMNS).clear()
    full = _prepared(named, core, companies)
    return pl.concat([plain, full.join(plain, on=FILING, how="anti")]), full.select(*FILING, *shares.COLUMNS)


def with_context(rows: pl.DataFrame, annual: pl.DataFrame) -> pl.DataFrame:
    """Add the `annual` features of the last 10-K, and the peers'. The rows come in order of time."""
    annual = annual.drop_nulls("known_at").sort("known_at", *COMPANY_YEAR)

    def beside(rows: pl.DataFrame, annual: pl.DataFrame) -> pl.DataFrame:
        return rows.sort("known_at").join_asof(
            annual.select("cik", "known_at", cs.starts_with(FEATURE).name.map(_as_annual)),
            on="known_at",
            by="cik",
            tolerance=timedelta(ANNUAL_DAYS),
            check_sortedness=False,
        )

    # A report from a document may look back to standard ones, though never the reverse.
    plain = beside(rows.filter(from_companyfacts), annual.filter(from_companyfacts))
    rows = pl.concat([plain, beside(rows.filter(~from_companyfacts), annual)]).sort("known_at", *FILING)
    return _with_peers(rows)


def _as_annual(column: str) -> str:
    return FEATURE + ANNUAL + column.removeprefix(FEATURE)


def _prepared(statements: pl.DataFrame, core: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    span = [*FILING, "span"]
    rows = reports(statements.join(core.select(*span, "core_earnings"), on=span, how="left"))
    rows = rows.join(companies.select("cik", "sic"), on="cik", how="left", maintain_order="left")
    rows = shares.with_shares(with_anchors(rows)).with_columns(usual_rate=features.usual_tax_rate())
    named = {name: each for theme in features.themes().values() for name, each in theme.items()}
    outcomes = {f"next_{name}_{steps}": _sum_ahead(name, steps) for name in MODELLED for steps in STEPS}
    dates = {f"{name}_known_at": _last_filed(int(name[-1])) for name in outcomes}
    rows = with_features(rows, named).select(
        *REPORT,
        *("sic", "assets", *shares.COLUMNS),
        cs.starts_with(FEATURE, "anchor_", "swing_"),
        **horizons.known_figures(),
        **notes.figures(),
        **baselines.forecasts(rows),
        **outcomes,
        **dates,
        outcome_known_at=pl.min_horizontal(dates.values()),
        in_panel=in_panel(companies),
        wanted=gets_forecasts(companies) & ~is_amendment,
    )
    return rows.filter(~is_amendment)


def _sum_ahead(name: str, steps: int) -> pl.Expr:
    summed = pl.sum_horizontal((later(name, step + 1) for step in range(steps)), ignore_nulls=False)
    return pl.coalesce(later(f"{name}_ttm", 4), summed) if steps == 4 else summed


def _last_filed(steps: int) -> pl.Expr:
    """When the last of the next so many reports came."""
    days = [later("known_at", step + 1) for step in range(steps)]
    return pl.when(days[-1].is_not_null()).then(pl.max_horizontal(days))


def _with_peers(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the means of the two-digit industry's panel companies that reported in the last `PEER_DAYS`.

    Only this fiscal year's reports and the last's count, so a year's forecasts need no later partition.
    """
    group, growth = ["industry", "fiscal_year"], pl.col(FEATURE + "revenue_growth_0")
    # Whole numbers, so that a running sum is exact whatever came before it
    counts = {name: (pl.col(FEATURE + name) * scale).tanh() * 1e6 for name, scale in PEERS.items()}
    counts |= {f"{name}_count": each.is_not_null() for name, each in counts.items()} | {"growing": growth > 0}
    own = rows.with_row_index("row").select(
        *("row", "fiscal_year", "known_at"),
        industry=pl.col("sic") // 100,
        **{name: each.cast(pl.Int64).fill_null(0) * pl.col("in_panel") for name, each in counts.items()},
    )
    carried = own.with_columns(pl.col("fiscal_year") + 1, row=None)
    recent = pl.col(*counts).rolling_sum_by("known_at", f"{PEER_DAYS}d", closed="left").over(group)
    sums = (
        pl.concat([own, carried], how="vertical_relaxed")
        .sort("known_at")
        .with_columns(recent.fill_null(0) * pl.col("industry").is_not_null())
        .drop_nulls("row")
        .sort("row")
    )
    means = {
        f"peers_{name}": pl.lit(sums[name] / 1e6 / (FEW_PEERS + sums[f"{name}_count"])) for name in PEERS
    }
    return with_features(rows, means).with_columns(
        peers=sums["revenue_growth_0_count"], peers_growing=sums["growing"]
    )
