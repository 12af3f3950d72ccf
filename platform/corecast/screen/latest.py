"""The `latest` table."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from corecast.market.shares import owning_shares
from corecast.screen.figures import REPORT, Figures, in_batches, over, own_spans, read_figures
from corecast.screen.tables import HORIZONS, LATEST, PARTS, TARGETS
from corecast.store.warehouse import Warehouse

YEARS = 4  # enough to find the splits between a report and a price
DUE = 365 + 90 + 15  # days from a year's end to the next 10-K, with the extension that a filer may ask for
NEXT_10Q, NEXT_10K = 92 + 45 + 5, 92 + 90 + 15  # likewise, from the end of the quarter before
SOUND = (0.5, 2)  # the ratio of two ways to the same figure
THIN = 0.01  # of assets: a ratio to less equity means nothing
PES = {"pe": "eps_ttm", "core_pe": "core_eps_ttm", "forward_pe": "eps_next_12_months"}


def read_latest(
    warehouse: Warehouse, ciks: Sequence[int] | None = None, as_of: date | None = None
) -> pl.DataFrame:
    """The rows of `latest` for these companies or all, now or as they stood on a day."""
    batches = in_batches(warehouse["companies"]["cik"].to_list() if ciks is None else ciks)
    return pl.concat(latest(read_figures(warehouse, batch, as_of, YEARS)) for batch in batches)


def latest(figures: Figures) -> pl.DataFrame:
    """One row a company, from its newest report."""
    periods, span, end = figures.periods, pl.col("span"), pl.col("period_end")
    equity = pl.col("equity")
    last_year = pl.coalesce(pl.when(span == "year").then(end).max(), end.max()).over("cik")
    reports = (
        own_spans(periods)
        .with_columns(due=last_year + pl.duration(days=DUE))
        .unique("cik", keep="last")
        .select(
            *(*REPORT, "fiscal_year", "fiscal_quarter", "period_end", "known_at", "split", "due"),
            next_due=end + pl.duration(days=pl.when(fiscal_quarter=3).then(NEXT_10K).otherwise(NEXT_10Q)),
            book=pl.when(equity > THIN * pl.col("total_assets").fill_null(0)).then(equity),
            pays=(pl.col("dividends_per_share") > 0)
            | pl.col("dividends_paid_concept").str.contains("Common"),
        )
    )
    newest = periods.join(reports, on=REPORT, how="semi", maintain_order="left")
    trailing = newest.filter(span != "quarter").select(
        "cik",
        pl.col("revenue", "net_income", "core_earnings", "core_eps").name.suffix("_ttm"),
        *("operating_margin", "net_margin", "cash_conversion", "accruals", "dividends_paid"),
        dividend=pl.col("dividends_per_share") / pl.col("split"),
        eps_ttm="eps_diluted",
        core_method="method",
        core_gap=over(pl.col("core_earnings") - pl.col("net_income"), pl.col("net_income").abs()),
    )
    growth = newest.group_by("cik").agg(pl.col("revenue_growth").drop_nulls().first())
    forecasts = (
        figures.forecasts.join(reports, on=REPORT, how="semi")
        .group_by("cik")
        .agg(
            pl.col(part).filter(horizon=horizon, target=target).first().alias(f"{target}_{horizon}{suffix}")
            for horizon in HORIZONS
            for target in TARGETS
            for part, (suffix, _) in PARTS.items()
        )
    )
    surprises = (
        figures.outcomes.filter(horizon="next_quarter", target="eps")
        .join(
            reports, left_on=["cik", "outcome_accession"], right_on=REPORT, how="semi", maintain_order="left"
        )
        .select("cik", eps_surprise="surprise")
    )
    ahead = (
        figures.forecasts.filter(horizon="next_12_months")
        .join(reports, on=REPORT, how="semi")
        .select("cik", forecast_end="target_period_end")
    )
    counts = (
        owning_shares(
            own_spans(periods).with_columns(pl.col("basic_shares", "diluted_shares") * pl.col("split"))
        )
        .join(reports, on=REPORT, how="semi")
        .select("cik", shares=pl.when(~pl.col("is_one_class")).then("shares"))
    )
    rows = figures.companies
    for more in (reports, trailing, growth, forecasts, surprises, ahead, counts):
        rows = rows.join(more.unique("cik", keep="last"), on="cik", how="left", maintain_order="left")
    return LATEST.conform(with_stale(_with_valuation(rows), figures.newest_filing))


def with_stale(rows: pl.DataFrame, newest_filing: date | None) -> pl.DataFrame:
    """Mark the companies whose next 10-K was due before any company's newest filing."""
    return rows.with_columns(stale=(pl.col("due") < pl.lit(newest_filing, pl.Date)).fill_null(False))


def _with_valuation(rows: pl.DataFrame) -> pl.DataFrame:
    price, shares, value = pl.when("is_comparable").then("price"), pl.col("shares"), pl.col("market_value")
    is_sound = (price * shares / value).is_between(*SOUND)
    declared, paid = over("dividend", price), over("dividends_paid", value)
    # Some filers tag a quarter's dividend per share as the year's.
    agree = (declared / paid).fill_nan(1).is_between(*SOUND).fill_null(True)
    dividend_yield = pl.coalesce(declared, pl.when("pays").then(paid))
    return rows.with_columns(
        split=pl.when("is_comparable").then("split"),
        shares=pl.when(is_sound).then(shares),
        market_value=pl.when(is_sound).then((price * shares).round()).otherwise(value),
        **{name: pl.when(pl.col(eps).round(2) > 0).then(price / pl.col(eps)) for name, eps in PES.items()},
    ).with_columns(
        forward_pe=pl.when(pl.col("forecast_end") > pl.col("price_date")).then("forward_pe"),
        price_to_book=over(value, "book"),
        return_on_equity=over("net_income_ttm", "book"),
        dividend_yield=pl.when(agree, dividend_yield >= 0).then(dividend_yield),
    )
