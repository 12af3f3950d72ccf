"""The report's charts. Each reads named data sets, so one specification serves every company."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from corecast.base.simulated import SIMULATED

Chart = alt.LayerChart | alt.FacetChart
INK, GREY, BLUE, GREEN, ORANGE, PURPLE = "#1c2733", "#5f6b78", "#1f5fa8", "#16866f", "#d0661a", "#8a5fb8"
YEAR_MS = 31_557_600_000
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
    colours = (BLUE, *RIVALS) if "corecast" in names else (*RIVALS, GREY)
    return _rows().encode(color=_colours("model", names, colours))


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


def waterfall() -> Chart:
    """A bridge as a waterfall chart.

    Each step has a row, with its words above its bar, which leaves a phone the whole width.
    """
    base = _rows().encode(y=alt.Y("step:O", axis=None))
    kinds = _colours("kind", ("total", "added back", "taken out"), (BLUE, GREEN, ORANGE))
    bars = base.mark_bar(size=16, yOffset=8, strokeWidth=1).encode(
        x=alt.X("start:Q", title=None).axis(format=",~f"),
        x2="end:Q",
        color=kinds.legend(None),
        stroke=alt.Stroke("kind:N", scale=kinds["scale"], legend=None),  # a small item still shows
        tooltip=["label:N", "amount:N"],
    )
    words: dict[str, Any] = {"dy": -10, "fontSize": 13, "color": INK}
    labels = base.mark_text(align="left", x=0, limit=alt.ExprRef("width - 75"), **words)
    amounts = base.mark_text(align="right", x="width", fontWeight=600, **words)
    return bars + labels.encode(text="label:N") + amounts.encode(text="amount:N")


def fan() -> Chart:
    """A fan chart: a company's earnings over time, with the forecasts and their intervals."""
    # Ticks go back by whole years from the last end. At each January, a December would read as the next year.
    first, last = (f"extent(pluck(data('rows'), 'end'))[{n}]" for n in (0, 1))
    step = f"{YEAR_MS} * max(1, ceil(({last} - {first}) / {YEAR_MS} * 80 / max(width, 200)))"
    ticks = alt.ExprRef(f"sequence({last}, {first} - {YEAR_MS // 12}, -{step})")
    axis = alt.Axis(values=ticks, tickCount=99, format="%b %Y", grid=False, labelFlush=False)
    x = alt.X("end:T", title=None, axis=axis).scale(type="utc", padding=24)
    y = alt.Y("value:Q", title="Millions of dollars").axis(format=",~f")
    series = _colours("series", ("net income", "core earnings", "forecast"), (INK, GREEN, BLUE))
    tips = [alt.Tooltip("series:N"), alt.Tooltip("end:T", timeUnit="utcyearmonth", title="year to")]
    ends: dict[str, Any] = {"x": x, "y": "low:Q", "y2": "high:Q"}
    bands = _rows("bands").mark_area(color=BLUE, opacity=0.17).encode(detail="level:N", **ends)
    past = _rows("past").mark_rule(color=BLUE, opacity=0.25, size=7).encode(**ends)
    points = _rows().encode(x=x, y=y, color=series)
    lines = points.transform_filter(alt.datum.series != "forecast").mark_line()
    dots = points.mark_circle(size=40, opacity=1).encode(tooltip=[*tips, *_tips(",.1f", value="$m")])
    return bands + past + lines + dots
