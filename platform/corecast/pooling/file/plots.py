"""Forest and comparison plots."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.plots import save

MAX_GROUPS = 12
MODELS = {"none": "no pooling", "partial": "partial pooling", "full": "full pooling"}
TITLE = "Estimates with 95% intervals"


def draw(
    kind: str,
    names: Sequence[str],
    summary: pl.DataFrame,
    forecasters: Callable[[Any], pl.DataFrame],
    pooling: str,
    path: str | Path | None,
) -> alt.TopLevelMixin:
    """Plot the groups of a `summary`, labelled by the columns `names`. `forecasters` takes a pooling."""
    if kind not in ("forest", "comparison"):
        raise CorecastError(f"There is no {kind!r} plot. Ask for forest or comparison.")
    group = pl.concat_str(pl.col(names).cast(pl.String), separator=", ") if names else pl.lit("")

    def lines(rows: pl.DataFrame, label: str | pl.Expr, series: str, *columns: str) -> pl.DataFrame:
        middle, low, high = columns
        return rows.select(group=group, label=label, series=pl.lit(series), middle=middle, low=low, high=high)

    def views(pooling: str, series: str) -> pl.DataFrame:
        return lines(forecasters(pooling), "forecaster", series, "shrunken", "lo95", "hi95")

    if kind == "comparison":
        parts = [views(pooling, series) for pooling, series in MODELS.items()]
    else:
        ends = ("estimate", "lo95", "hi95")
        parts = [
            views("none", "alone"),
            views(pooling, "shrunken"),
            lines(summary, pl.lit("Consensus"), "consensus", "mean", "lo95", "hi95"),
            lines(summary, pl.lit("Outcome"), "predictive", *(f"predictive_{end}" for end in ends)),
        ]
    panels = pl.concat(parts).drop_nulls().partition_by("group")
    chart = alt.vconcat(*map(_intervals, panels), title=TITLE)
    if path:
        save(chart, Path(path), TITLE)
    return chart


def _intervals(rows: pl.DataFrame) -> alt.LayerChart | alt.FacetChart:
    series = alt.Color("series:N", sort=None, title=None)
    base = alt.Chart(alt.InlineData(values=rows.to_dicts()), title=rows["group"][0]).encode(
        y=alt.Y("label:N", sort=None, title=None), yOffset=alt.YOffset("series:N", sort=None), color=series
    )
    ranges = base.mark_rule(size=2).encode(
        x=alt.X("low:Q", title=None, scale=alt.Scale(zero=False)), x2="high:Q"
    )
    points = base.mark_point(filled=True, opacity=1).encode(
        x="middle:Q", tooltip=["middle:Q", "low:Q", "high:Q"]
    )
    return (ranges + points).properties(width=480, height=alt.Step(7))
