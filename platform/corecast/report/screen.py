"""The screen's columns and rows, as the report's script takes them."""

from typing import NamedTuple

import polars as pl

from corecast.screen.tables import HORIZONS, LATEST, PARTS, TARGETS


class Column(NamedTuple):
    title: str
    under: str
    unit: str  # millions, share, chance, change, dollars, multiple, date or text


SHOWN = {
    "period_end": Column("Latest", "report", "date"),
    "market_value": Column("Market value", "$m", "millions"),
    "revenue_ttm": Column("Revenue", "TTM, $m", "millions"),
    "revenue_growth": Column("Growth", "last quarter", "change"),
    "net_income_ttm": Column("Net income", "TTM, $m", "millions"),
    "core_earnings_ttm": Column("Core", "TTM, $m", "millions"),
    "pe": Column("P/E", "reported", "multiple"),
    "core_pe": Column("P/E", "core", "multiple"),
    "forward_pe": Column("P/E", "forward", "multiple"),
    "eps_next_12_months": Column("Forecast EPS", "next 12 months", "dollars"),
    "eps_next_12_months_chance": Column("EPS rises", "chance", "chance"),
}
FILTERS = ("market_value", "pe")  # that are always at hand
OTHERS = {
    "known_at": Column("Filed", "date", "date"),
    "core_method": Column("Core method", "name", "text"),
    "core_gap": Column("Core gap", "over net income", "change"),
    "eps_ttm": Column("EPS", "12 months", "dollars"),
    "core_eps_ttm": Column("Core EPS", "12 months", "dollars"),
    "eps_surprise": Column("EPS surprise", "last quarter", "dollars"),
    "operating_margin": Column("Operating margin", "12 months", "share"),
    "net_margin": Column("Net margin", "12 months", "share"),
    "cash_conversion": Column("Cash conversion", "12 months", "share"),
    "accruals": Column("Accruals", "over assets", "share"),
    "return_on_equity": Column("Return on equity", "12 months", "share"),
    "price_to_book": Column("Price/book", "last report", "multiple"),
    "dividend_yield": Column("Dividend yield", "12 months", "share"),
    "price": Column("Price", "$", "dollars"),
    "price_date": Column("Price", "date", "date"),
}
PART_NAMES = {"estimate": "forecast", "lo80": "80% low", "hi80": "80% high", "chance_up": "rises"}
FORECASTS = {
    f"{target}_{horizon}{suffix}": Column(
        f"{name} {PART_NAMES[part]}",
        span + (", chance" if part == "chance_up" else "" if target == "eps" else ", $m"),
        "chance" if part == "chance_up" else "dollars" if target == "eps" else "millions",
    )
    for horizon, span in HORIZONS.items()
    for target, name in TARGETS.items()
    for part, (suffix, _) in PARTS.items()
}
COLUMNS = SHOWN | OTHERS | {name: column for name, column in FORECASTS.items() if name not in SHOWN}


def in_order(latest: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """The rows of `latest` as the screen opens, each with its `anchor` in a link and `named`."""
    ticker = pl.col("ticker").str.to_uppercase()
    is_linkable = ticker.is_unique() & ticker.str.contains(r"^[A-Z][A-Z0-9.-]{0,8}$") & (ticker != "CHANGES")
    return (
        latest.join(companies.select("cik", "named"), on="cik")
        .with_columns(anchor=pl.when(is_linkable).then(ticker).otherwise(pl.col("cik").cast(pl.String)))
        .sort(
            pl.col("stale") | pl.col("period_end").is_null(),
            ~pl.col("named"),
            -pl.col("market_value"),
            -pl.col("revenue_ttm"),
            "cik",
            nulls_last=True,
        )
    )


def screen_data(rows: pl.DataFrame) -> dict[str, object]:
    """What the script needs. A column that no company has is not shown at the start."""
    floats = pl.col(pl.Float64)
    rows = rows.with_columns(pl.when(floats.abs() < 1e6).then(floats.round(6)).otherwise(floats.round()))
    return {
        "columns": {name: column._asdict() for name, column in COLUMNS.items()},
        "shown": [name for name in SHOWN if rows[name].count()],
        "filters": [name for name in FILTERS if rows[name].count()] or ["revenue_ttm"],
        "exported": list(LATEST.columns),
        "values": rows.to_dict(as_series=False),
    }
