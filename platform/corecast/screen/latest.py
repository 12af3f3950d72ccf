"""The `latest` table."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from corecast.screen.figures import REPORT, Figures, in_batches, over, own_spans, read_figures
from corecast.screen.tables import HORIZONS, LATEST, PARTS, TARGETS
from corecast.store.warehouse import Warehouse

YEARS = 4  # enough to find the splits between a report and a price
DUE = 365 + 90 + 15  # days from a year's end to the next 10-K, with the extension that a filer may ask for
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
    last_year = pl.coalesce(pl.when(span == "year").then(end).max(), end.max()).over("cik")
    reports = (
        own_spans(periods)
        .with_columns(due=last_year + pl.duration(days=DUE))
        .unique("cik", keep="last")
        .select(*REPORT, "fiscal_year", "fiscal_quarter", "period_end", "known_at", "split", "due")
    )
    newest = periods.join(reports, on=REPORT, how="semi", maintain_order="left")
    trailing = newest.filter(span != "quarter").select(
        "cik",
        pl.col("revenue", "net_income", "core_earnings", "core_eps").name.suffix("_ttm"),
        *("operating_margin", "net_margin", "cash_conversion", "accruals"),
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
    rows = figures.companies
    for more in (reports, trailing, growth, forecasts, surprises):
        rows = rows.join(more.unique("cik", keep="last"), on="cik", how="left", maintain_order="left")
    price = pl.when("is_comparable").then("price")
    rows = rows.with_columns(
        stale=(pl.col("due") < pl.lit(figures.newest_filing, pl.Date)).fill_null(False),
        split=pl.when("is_comparable").then("split"),
        **{name: pl.when(pl.col(eps).round(2) > 0).then(price / pl.col(eps)) for name, eps in PES.items()},
    )
    return LATEST.conform(rows)
