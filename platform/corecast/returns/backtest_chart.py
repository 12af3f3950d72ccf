"""The chart of a backtest. Both its panels show what the tables call `net_growth`."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from corecast.market.months import month, months_later
from corecast.returns.backtest import Backtest
from corecast.returns.deciles import SAMPLES
from corecast.returns.portfolios import HEDGE, net, wealth

TITLE = "Backtest of equal-weighted deciles, after costs"


def chart(result: Backtest, notes: Sequence[str]) -> alt.VConcatChart:
    """What a dollar in the long-short portfolio grew to, and each decile's compound return."""
    hedge = result.monthly.filter(portfolio=HEDGE, weighting="equal").sort("month")
    starts = hedge.group_by("sample").agg(months_later(month.min(), -1), wealth=1.0)
    paths = pl.concat([starts, hedge.select("sample", month, wealth=wealth(net).over("sample"))])
    deciles = result.portfolios.filter(pl.col("portfolio") != HEDGE, weighting="equal")
    colours = alt.Scale(domain=list(SAMPLES), range=["#1f5fa8", "#d0661a"])
    sample = alt.Color("sample:N", title="Stocks", scale=colours)
    scale = alt.Scale(type="log" if (paths["wealth"] > 0).all() else "linear", nice=False, padding=8)
    growth = (
        _of(paths.with_columns(month.cast(pl.String)))
        .mark_line()
        .encode(
            alt.X("month:T", title=None, scale=alt.Scale(type="utc")),
            alt.Y("wealth:Q", title="$1 in decile 10 less decile 1", scale=scale),
            sample,
        )
    )
    bars = (
        _of(deciles.select("sample", pl.col("portfolio").cast(pl.Int32), "net_growth"))
        .mark_bar()
        .encode(
            alt.X("portfolio:O", title="Decile of the signal").axis(labelAngle=0),
            alt.Y("net_growth:Q", title="Compound excess return a year").axis(format="%"),
            alt.XOffset("sample:N", sort=list(SAMPLES)),
            sample,
        )
    )
    title = alt.Title(TITLE, subtitle=[f"Signal: {result.signal}", *notes], anchor="start")
    return alt.vconcat(*(each.properties(width=640, height=240) for each in (growth, bars)), title=title)


def _of(rows: pl.DataFrame) -> alt.Chart:
    return alt.Chart(alt.InlineData(values=rows.to_dicts()))
