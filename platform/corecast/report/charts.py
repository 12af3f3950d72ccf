"""The report's charts. Each reads named data sets, so one specification serves every company."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from corecast.base.simulated import SIMULATED
from corecast.report.terms import model_name

Chart = alt.LayerChart | alt.FacetChart
INK, GREY, BLUE, GREEN, ORANGE, PURPLE = "#1c2733", "#5f6b78", "#1f5fa8", "#16866f", "#d0661a", "#8a5fb8"
DAY_MS = 86_400_000
YEAR_MS = 365 * DAY_MS
RIVALS = (ORANGE, GREEN, PURPLE)
LABELS = {"labelColor": GREY, "labelFontSize": 12, "titleColor": GREY, "titleFontSize": 12}
STYLE = {
    "font": "system-ui, sans-serif",
    "view": {"stroke": None},
    "axis": LABELS | {"titleFontWeight": 400, "gridColor": "#edf0f3", "domain": False, "ticks": False},
    "axisQuantitative": {"tickCount": 6, "labelPadding": 6},
    "axisTemporal": {"tickCount": 6, "labelPadding": 6},
    "legend": LABELS | {"orient": "top", "title": None, "columns": {"expr": "width < 400 ? 2 : 4"}},
    "title": {"anchor": "end", "color": "#9a5b00", "fontSize": 11},
}


def specification(chart: Chart, is_simulated: bool) -> dict[str, Any]:
    """The chart as a Vega-Lite specification, which lacks only its `datasets`."""
    frame = {"width": "container", "height": 300, "autosize": "fit-x"}
    label = {"title": SIMULATED} if is_simulated else {}
    return frame | chart.to_dict(validate=False) | label | {"config": STYLE}


def _rows(name: str = "rows") -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def _colours(field: str, names: Sequence[str], colours: Sequence[str]) -> alt.Color:
    return alt.Color(f"{field}:N", scale=alt.Scale(domain=list(names), range=list(colours)))


def _models(names: Sequence[str]) -> alt.Chart:
    """A chart coloured by model. The recommended one is always blue."""
    colours = (BLUE, *RIVALS) if {"corecast", "pooled"} & set(names) else (*RIVALS, GREY)
    return _rows().encode(color=_colours("model", list(map(model_name, names)), colours))


def _rule(y: float, words: str, colour: str = GREY) -> alt.LayerChart:
    at = alt.Chart(alt.InlineData([{"y": y}])).encode(y="y:Q")
    label = at.mark_text(text=words, align="left", x=2, dy=-7, color=colour)
    return at.mark_rule(strokeDash=[4, 4], color=colour) + label


def _against_the_diagonal(marks: alt.Chart, x: str, y: str) -> Chart:
    ends = alt.Chart(alt.InlineData([{"x": 0, "y": 0}, {"x": 1, "y": 1}]))
    chart = ends.mark_line(strokeDash=[4, 4], color=GREY, size=1) + marks
    return chart.encode(alt.X("x:Q", title=x).axis(format="%"), alt.Y("y:Q", title=y).axis(format="%"))


def _tips(spec: str, **titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(f"{field}:Q", title=title, format=spec) for field, title in titles.items()]


def _year() -> alt.X:
    axis = alt.Axis(format="d", tickMinStep=1, grid=False)
    return alt.X("fiscal_year:Q", title="Fiscal year of the 10-K", axis=axis).scale(nice=False, padding=8)


def roc(models: Sequence[str]) -> Chart:
    curves = _models(models).mark_line().encode(order="step:Q", tooltip="model:N")
    return _against_the_diagonal(curves, "Falls that were called rises", "Rises that were called")


def calibration(models: Sequence[str]) -> Chart:
    tips = [alt.Tooltip("model:N"), *_tips(".1%", x="stated", y="rose"), *_tips(",", n="company-years")]
    curves = _models(models).mark_line(point=True).encode(tooltip=tips)
    return _against_the_diagonal(curves, "Stated chance of a rise", "Share that rose")


def auc_by_year(models: Sequence[str], paper: float) -> Chart:
    base, y = _models(models).encode(x=_year()), alt.Y("auc:Q", title="AUC").scale(zero=False)
    band = _rows().transform_filter(alt.datum.model == "corecast").mark_area(opacity=0.12, color=BLUE)
    lines = base.mark_line(point=True).encode(
        y=y, tooltip=[alt.Tooltip("model:N"), alt.Tooltip("fiscal_year:O"), *_tips(".3f", auc="AUC")]
    )
    rules = _rule(0.5, "coin toss") + _rule(paper, "the paper", INK)
    return band.encode(x=_year(), y="auc_lo:Q", y2="auc_hi:Q") + lines + rules


def growth(models: Sequence[str]) -> Chart:
    """What $1 in each model's hedge portfolio grew to."""
    month = alt.Tooltip("month:T", timeUnit="utcyearmonth", title="month")
    lines = _models(models).encode(
        x=alt.X("month:T", title=None).scale(type="utc").axis(grid=False),
        y=alt.Y("wealth:Q", title="$1 grew to, before costs").scale(zero=False),
        tooltip=[alt.Tooltip("model:N"), month, *_tips("$.2f", wealth="value")],
    )
    return _rule(1, "") + lines.mark_line()


def coverage(methods: Sequence[str]) -> Chart:
    """How often the intervals held the outcome in each year, against the levels claimed."""
    lines = _models(methods).encode(
        x=_year(),
        y=alt.Y("held:Q", title="Outcomes inside the interval").scale(zero=False).axis(format="%"),
        strokeDash=alt.StrokeDash("level:N", legend=None).scale(range=[[1, 0], [2, 3]]),
        tooltip=[*map(alt.Tooltip, ("model:N", "fiscal_year:O", "level:N")), *_tips(".1%", held="held")],
    )
    return lines.mark_line(point=True) + _rule(0.8, "80% claimed") + _rule(0.95, "95% claimed")


def fan() -> Chart:
    """A company's earnings over time, with the forecasts and their ranges. An `end` counts days from 1970."""

    def dated(name: str) -> alt.Chart:
        axis = alt.Axis(format="%Y", grid=False, tickCount=alt.ExprRef("width / 70"), tickMinStep=YEAR_MS)
        x = alt.X("day:T", title=None, axis=axis).scale(type="utc", padding=12)
        return _rows(name).transform_calculate(day=f"datum.end * {DAY_MS}").encode(x=x)

    def band(marks: alt.Chart, low: str, high: str) -> alt.Chart:
        return marks.encode(y=f"{low}:Q", y2=f"{high}:Q")

    names = {"core": "core earnings", "income": "net income", "estimate": "forecast"}
    series = _colours("series", ("net income", "core earnings", "forecast"), (INK, GREEN, BLUE))
    y = alt.Y("value:Q", title="Millions of dollars").axis(format=",~f")
    tips = [alt.Tooltip("series:N"), alt.Tooltip("day:T", timeUnit="utcyearmonth", title="12 months to")]
    past, ahead = (
        dated(name)
        .transform_fold([*fields])
        .transform_calculate(series=f"{names}[datum.key]")
        .encode(y=y, color=series, tooltip=[*tips, *_tips(",.1f", value="$m")])
        for name, fields in (("rows", ["core", "income"]), ("fan", ["estimate"]))
    )
    area = dated("fan").mark_area(color=BLUE, opacity=0.17)
    return alt.LayerChart(
        layer=[
            band(area, "lo95", "hi95"),
            band(area, "lo80", "hi80"),
            band(dated("past").mark_rule(color=BLUE, opacity=0.25, size=6), "low", "high"),
            ahead.mark_line(strokeDash=[4, 3]),
            past.mark_line(strokeJoin="round").encode(detail="run:N"),
            past.mark_circle(size=16, opacity=1),
        ]
    )
