"""Where the `corecast` model starts from: a plain forecast of each target, and the usual size of its miss."""

import polars as pl

from corecast.forecasting.quarterly.history import STEPS, earlier, quarter, total, year, year_before
from corecast.xbrl.ratios import growth, median, positive

MODELLED = ("net_income", "revenue")

assets, core, revenue = pl.col("assets"), pl.col("core_year"), pl.col("revenue_year")
latest_assets = pl.coalesce(positive(earlier("total_assets", back)) for back in range(4))


def change(name: str, back: int = 0) -> pl.Expr:
    """A quarter's flow less that of a year before it."""
    return quarter(name, back) - quarter(name, back + 4)


def sales_growth(back: int = 0) -> pl.Expr:
    """A quarter's revenue against that of a year before it."""
    return growth(quarter("revenue", back), positive(quarter("revenue", back + 4)))


def with_anchors(rows: pl.DataFrame) -> pl.DataFrame:
    """The `reports`, which have `core_earnings`, with each target's `anchor_` for each step and its `swing_`.

    A swing is a usual change in a year's flow, in dollars.
    """
    rows = _with_measures(rows).with_columns(
        core_year=pl.coalesce(year("core"), 4 * pl.col("core")),
        revenue_year=pl.coalesce(year("revenue"), 4 * pl.col("revenue")),
        typical=median(*(quarter("core", back) for back in range(4))),
    )
    # A bank's or a landlord's assets overstate what is at stake in a year.
    size = pl.min_horizontal(assets, 3 * revenue.abs() + 10 * core.abs())
    usual = pl.coalesce(
        pl.mean_horizontal(_change_over_assets(back) for back in range(8)),
        (core - year("core", 4)).abs() / assets,
        0.03 * size / assets,
    )
    unsteady = pl.mean_horizontal(
        4 * (change("revenue", n) - change("revenue", n + 1)).abs() for n in range(4)
    )
    trend = sales_growth().clip(-0.5, 1).fill_null(0)
    run_rate = 0.4 * pl.col("typical") + 0.35 * pl.col("core")
    anchors = {}
    for steps in STEPS:
        income = 0.25 * year_before("core", steps) + steps * run_rate
        sales = year_before("revenue", steps) * (1 + trend * (0.9 - 0.07 * steps))
        anchors[f"anchor_net_income_{steps}"] = pl.coalesce(income, core * (steps / 4))
        anchors[f"anchor_revenue_{steps}"] = pl.coalesce(sales, revenue * (steps / 4))
    return rows.with_columns(
        **anchors,
        swing_net_income=(0.7 * usual + 0.0001) * assets + 0.004 * size + 0.1 * core.abs(),
        swing_revenue=0.5 * unsteady.fill_null(0.1 * revenue.abs()) + 0.06 * revenue.abs() + 0.001 * assets,
    )


def _change_over_assets(back: int) -> pl.Expr:
    """A past change in core earnings, at a yearly rate. A shell's does not grow with its later assets."""
    size = 4 * change("core", back).abs()
    return (size / earlier(assets, back)).clip(upper_bound=pl.max_horizontal(1.0, size / assets))


def _with_measures(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the flows `core` and `before_tax`, and the latest `assets`. `core` falls back on net income."""
    forms = ("", "_prior", "_ttm", "_prior_ttm")
    rows = rows.with_columns(
        *(
            (pl.col(f"net_income{s}") + pl.col(f"income_tax{s}").fill_null(0)).alias(f"before_tax{s}")
            for s in forms
        ),
        assets=latest_assets,
        core=pl.coalesce("core_earnings", "net_income"),
        core_ttm=pl.coalesce("core_earnings_ttm", "net_income_ttm"),
    )
    return rows.with_columns(
        core=pl.coalesce("core_earnings", pl.col("core_ttm") - total("core", range(1, 4)), "net_income")
    ).with_columns(
        core_prior=pl.coalesce(earlier("core", 4), "net_income_prior"),
        core_prior_ttm=pl.coalesce(earlier("core_ttm", 4), "net_income_prior_ttm"),
    )
