"""The report's evaluation: each chart with its scores, its baseline and the paper's figure."""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl
import vl_convert

from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation.scores import with_outcomes
from corecast.forecasting.sample import read_company_years
from corecast.report import charts, papers, scores
from corecast.report.wording import TextTable, cell
from corecast.slices import Slice
from corecast.store.warehouse import Warehouse
from corecast.xbrl.tables import FUNDAMENTALS

DRAWN = ("corecast", "random_forest", "best_feature", "analysts", "drift", "last_change", "base_rate")
ROC_STEPS = 100
NO_PANEL = "Only the panel is scored, and this home has none. Add `--panel 100` or `--facts` to a run."
UNSCORED = (
    f"No such forecast from fiscal {FIRST_TEST_YEAR} on has been scored. "
    "Run `corecast run` with a larger `--panel`, and without `--select` or `--years`."
)
NO_PRICES = "This needs stock prices. Add `--prices` to a run."


@dataclass(frozen=True, eq=False)
class Section:
    """One topic of the evaluation: its text, the paper's figure, its table and any chart."""

    about: str
    paper: str
    grid: TextTable  # with no rows, there is nothing to show
    chart: charts.Chart | None = None
    rows: pl.DataFrame | None = None
    needs_prices: bool = False


@dataclass(frozen=True, eq=False)
class ShownSection:
    """A section as it is shown."""

    section: Section
    absent: str | None  # why there is nothing to show, and what gives it
    chart: dict[str, Any] | None

    def markdown(self) -> str:
        """The chart as an image that holds its own data."""
        drawing = vl_convert.vegalite_to_svg((self.chart or {}) | {"width": 520})
        return f"![chart](data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()})"


def shown_sections(warehouse: Warehouse) -> list[ShownSection]:
    """The evaluation's sections, in order and ready to show."""
    has_panel, has_prices, is_simulated = warehouse.query(
        "SELECT count(panel_from) > 0, EXISTS (FROM prices), bool_or(simulated) FROM companies"
    ).row(0)

    def shown(section: Section) -> ShownSection:
        if not section.grid.rows:
            why = (
                NO_PRICES if section.needs_prices and not has_prices else UNSCORED if has_panel else NO_PANEL
            )
            return ShownSection(section, why, None)
        if section.chart is None or section.rows is None:
            return ShownSection(section, None, None)
        datasets = {"rows": section.rows.with_columns(pl.col(pl.Float64).round(4)).to_dicts()}
        spec = charts.specification(section.chart, is_simulated)
        return ShownSection(section, None, spec | {"datasets": spec.get("datasets", {}) | datasets})

    overall = warehouse["eval_direction_overall"].filter(segment="all")
    rises = overall.filter(target="eps_up").sort(-pl.col("pooled_auc"), "model", nulls_last=True)
    drawn = _drawn(rises["model"])
    sections = [
        _roc(warehouse, rises, overall.filter(target="eps_up_vs_drift"), drawn),
        _calibration(warehouse, rises, drawn),
        _auc_by_year(warehouse, rises, drawn),
        _portfolios(warehouse),
        _coverage(warehouse),
        Section(
            "The mean absolute error, each capped at the company's assets. "
            "The baseline is `random_walk`, which is this year's net income.",
            papers.LEVELS,
            scores.levels(warehouse),
        ),
        Section(
            "The baseline is a forecast of zero, whose R² is 0. Where stocks rose, a `constant` beats it.",
            papers.RETURNS,
            scores.returns(warehouse).beside("the paper's R²", papers.R2),
            needs_prices=True,
        ),
    ]
    return [shown(section) for section in sections]


def roc_curves(warehouse: Warehouse, models: list[str], steps: int = ROC_STEPS) -> pl.DataFrame:
    """Each model's ROC curve, on the rows of `eval_direction_overall`.

    The first and last corner of each of some `steps` are kept.
    """
    years = read_company_years(Slice(warehouse, FUNDAMENTALS), warehouse["companies"])
    predictions = warehouse.query(
        """SELECT cik, fiscal_year, target, model, probability FROM direction_predictions
        WHERE target = 'eps_up' AND fiscal_year >= ? AND model IN ?::VARCHAR[]""",
        [FIRST_TEST_YEAR, models],
    )
    outcome, part = pl.col("outcome"), ((pl.col("x") + pl.col("y")) * steps / 2).floor()
    counts = with_outcomes(years, predictions).group_by("model", "probability")
    origins = pl.DataFrame({"model": models}, {"model": pl.String}).with_columns(
        probability=2.0, x=0.0, y=0.0
    )
    return (
        pl.concat([origins, counts.agg(x=(1 - outcome).sum(), y=outcome.sum())])
        .sort("model", -pl.col("probability"))
        .select("model", (pl.col("x", "y").cum_sum() / pl.col("x", "y").sum()).over("model"))
        .drop_nans()
        .filter((part.is_first_distinct() | part.is_last_distinct()).over("model"))
        .with_row_index("step")
    )


def _drawn(models: Iterable[str]) -> list[str]:
    """The models to draw: at most four, so that a chart stays readable. Its table has every model."""
    present = set(models)
    return ([model for model in DRAWN if model in present] or sorted(present))[:4]


def _text_table(title: str, rows: pl.DataFrame, columns: dict[str, tuple[str, str]]) -> TextTable:
    """The rows as a table of text. `columns` maps a header to its column and format."""
    cells = [[cell(row[name], spec) for name, spec in columns.values()] for row in rows.to_dicts()]
    return TextTable(title, list(columns), cells)


def _roc(warehouse: Warehouse, rises: pl.DataFrame, vs_drift: pl.DataFrame, drawn: list[str]) -> Section:
    rows = rises.join(vs_drift.select("model", net="pooled_auc"), "model", "left", maintain_order="left")
    columns = {"model": ("model", ""), "n": ("n", ","), "AUC": ("pooled_auc", ".3f")}
    columns |= {"AUC net of drift": ("net", ".3f")}
    return Section(
        "The diagonal is a coin toss. The AUC is the area under a curve, for all test years together. "
        "`random_forest` is the paper's recipe on these rows, and `best_feature` is the best single ratio.",
        papers.ROC,
        _text_table("Will EPS rise? ROC curves", rows, columns).beside(
            "the paper's, net of drift", papers.AUC
        ),
        charts.roc(drawn),
        roc_curves(warehouse, drawn),
    )


def _calibration(warehouse: Warehouse, rises: pl.DataFrame, drawn: list[str]) -> Section:
    bins = warehouse["eval_calibration"].filter(pl.col("model").is_in(drawn), target="eps_up")
    columns = {"model": ("model", ""), "calibration error": ("calibration_error", ".3f")}
    return Section(
        "On the diagonal, a stated chance comes true as often as it says. A point may rest on few companies. "
        "The baseline is `base_rate`, the share of rises so far. Lower scores are better.",
        papers.CALIBRATION,
        _text_table("Calibration", rises.sort("brier", "model"), columns | {"Brier score": ("brier", ".3f")}),
        charts.calibration(drawn),
        bins.select("model", "n", x="probability", y="share_up"),
    )


def _auc_by_year(warehouse: Warehouse, rises: pl.DataFrame, drawn: list[str]) -> Section:
    years = warehouse["eval_direction"].filter(
        pl.col("model").is_in(drawn), pl.col("fiscal_year") >= FIRST_TEST_YEAR, target="eps_up"
    )
    columns = {"model": ("model", ""), "mean AUC": ("mean_auc", ".3f")}
    columns |= {"95% from": ("mean_auc_lo", ".3f"), "to": ("mean_auc_hi", ".3f")}
    return Section(
        "Each year's models saw only earlier years. The band is the 95% interval of `corecast`.",
        papers.YEARS,
        _text_table("AUC by year", rises.sort(-pl.col("mean_auc"), "model", nulls_last=True), columns),
        charts.auc_by_year(drawn, float(papers.AUC["random_forest"])),
        years.select("model", "fiscal_year", "auc", "auc_lo", "auc_hi"),
    )


def _portfolios(warehouse: Warehouse) -> Section:
    strategy = {"target": "eps_up", "rule": "0.5", "weighting": "equal"}
    rows = warehouse["eval_portfolios"].filter(**strategy)
    drawn = _drawn(rows["model"])
    months = warehouse["hedge_returns"].filter(
        pl.col("model").is_in(drawn), portfolio="long_short", **strategy
    )
    wealth = (1 + pl.col("ret")).clip(0).cum_prod().over("model")
    columns = {"model": ("model", ""), "months": ("months", "d"), "net Sharpe": ("net_sharpe", ".2f")}
    columns |= {"size-adjusted, a year": ("size_adjusted_return", "+.1%"), "p": ("p_value", ".2f")}
    rows = rows.sort(-pl.col("size_adjusted_return"), "model", nulls_last=True)
    return Section(
        "Long where a rise in EPS is likelier than not and short the rest, in equal weights. The chart "
        "rebalances monthly, and its baseline is the flat $1. The size-adjusted return holds each stock for "
        f"a year. Years before fiscal {FIRST_TEST_YEAR} also served to choose the models.",
        papers.PORTFOLIOS,
        _text_table("Portfolio growth", rows, columns).beside("the paper's", papers.HEDGE),
        charts.growth(drawn),
        months.select("model", pl.col("month").cast(pl.String), wealth=wealth),
        needs_prices=True,
    )


def _coverage(warehouse: Warehouse) -> Section:
    drawn = ["corecast", "mean"]
    years = warehouse["eval_pooling"].filter(
        pl.col("method").is_in(drawn), pl.col("fiscal_year") >= FIRST_TEST_YEAR, target="net_income"
    )
    held = years.select("fiscal_year", model="method", **{"80%": "coverage80", "95%": "coverage95"})
    rows = warehouse["eval_pooling_overall"].filter(target="net_income").sort("crps", "method")
    columns = {
        "method": ("method", ""),
        "80% holds": ("coverage80", ".1%"),
        "95% holds": ("coverage95", ".1%"),
    }
    columns |= {"80% width": ("width80", ".3f"), "CRPS": ("crps", ".4f")}
    return Section(
        "How often the pooled intervals for net income held the outcome. The baseline is the plain `mean` "
        "of the models. The 95% lines are dotted. Width and CRPS are shares of assets, and lower is better.",
        papers.COVERAGE,
        _text_table("Interval coverage", rows, columns),
        charts.coverage(drawn),
        held.unpivot(index=["fiscal_year", "model"], variable_name="level", value_name="held"),
    )
