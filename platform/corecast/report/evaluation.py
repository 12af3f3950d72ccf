"""The report's evaluation: each topic's chart and scores, with its terms and the paper's figure."""

from base64 import b64encode
from typing import Any, NamedTuple

import polars as pl
import vl_convert

from corecast.base.periods import FIRST_TEST_YEAR
from corecast.report import charts
from corecast.report.model import Beside, Block, Chart, Page, Section, Terms, Text
from corecast.report.terms import MEASURES, MODELS, model_name
from corecast.report.topics import Topic, topics
from corecast.store.warehouse import Warehouse

NO_PANEL = "Only the panel is scored, and this home has none. Add `--panel 100` or `--facts` to a run."
UNSCORED = (
    f"No such forecast from fiscal {FIRST_TEST_YEAR} on has been scored. "
    "Run `corecast run` with a larger `--panel`, and without `--select` or `--years`."
)
NO_PRICES = "This needs stock prices. Add `--prices` to a run."
ABOUT = (
    "How the forecasts fared on this home's panel, the companies that train the models. Each was made "
    "out of sample: by a model that had seen only what was public before it. "
)
SURVIVORS = (
    "If the panel came from a list of today's companies, it holds only survivors, and its scores will not "
    "carry over to the whole market."
)
PLANTED = "The market is simulated, with a planted signal, so these scores say nothing about real companies."


class Evaluation(NamedTuple):
    page: Page
    charts: dict[str, dict[str, Any]]  # each specification with its data, by its section's title

    def images(self) -> dict[str, str]:
        """Each chart as Markdown for an image that holds its own data."""
        drawings = {
            title: vl_convert.vegalite_to_svg(spec | {"width": 520}) for title, spec in self.charts.items()
        }
        return {
            title: f"![chart](data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()})"
            for title, drawing in drawings.items()
        }


def evaluate(warehouse: Warehouse) -> Evaluation:
    has_panel, has_prices, is_simulated = warehouse.query(
        "SELECT count(panel_from) > 0, EXISTS (FROM prices), bool_or(simulated) FROM companies"
    ).row(0)
    blocks: list[Block] = [Text(ABOUT + (PLANTED if is_simulated else SURVIVORS))]
    drawn, defined = {}, set[str]()
    for topic in topics(warehouse):
        title = topic.scores.title
        if topic.scores.rows.is_empty():
            why = NO_PRICES if topic.needs_prices and not has_prices else UNSCORED if has_panel else NO_PANEL
            blocks.append(Section(title, [Text(why, "note")]))
            continue
        blocks.append(_section(topic, defined))
        defined |= {*topic.scores.rows["model"], *topic.scores.columns}
        if topic.chart is not None and topic.points is not None:
            points = topic.points.with_columns(pl.col(pl.Float64).round(4)).to_dicts()
            spec = charts.specification(topic.chart, is_simulated)
            named = [point | {"model": model_name(point["model"])} for point in points]
            drawn[title] = spec | {"datasets": spec.get("datasets", {}) | {"rows": named}}
    return Evaluation(Page("Evaluation", blocks), drawn)


def _section(topic: Topic, defined: set[str]) -> Section:
    """A topic, with the definitions of the measures and models that are not `defined` yet."""
    title, rows, columns = topic.scores
    headers = (header.replace("\n", " ") for header in columns if header not in defined)
    models = (
        MODELS[model]
        for model in rows["model"].unique(maintain_order=True)
        if model in MODELS.keys() - defined
    )
    terms = Terms(
        [*((name, MEASURES[name]) for name in headers if name in MEASURES), *(m for m in models if m[1])]
    )
    paper = [Text(topic.paper, "note")] if topic.paper else []
    if topic.chart is None:
        return Section(title, [Text(topic.about), Beside([topic.scores.grid], [terms]), *paper])
    return Section(title, [Text(topic.about), Beside([Chart(title, "")], [topic.scores.grid]), terms, *paper])
