"""What the evaluation measures, topic by topic."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from corecast.base.periods import FIRST_TEST_YEAR
from corecast.evaluation.scores import with_outcomes
from corecast.forecasting.sample import read_company_years
from corecast.report import charts, papers, scores
from corecast.report.scores import Scores, renamed
from corecast.report.wording import day
from corecast.slices import Slice
from corecast.store.warehouse import Warehouse
from corecast.xbrl.tables import FUNDAMENTALS

DRAWN = ("corecast", "random_forest", "best_feature", "analysts", "drift", "last_change", "base_rate")
ROC_STEPS = 100
model, is_tested = pl.col("model"), pl.col("fiscal_year") >= FIRST_TEST_YEAR


@dataclass(frozen=True, eq=False)
class Topic:
    about: str
    paper: str
    scores: Scores  # with no rows, there is nothing to show
    chart: charts.Chart | None = None
    points: pl.DataFrame | None = None
    needs_prices: bool = False


def topics(warehouse: Warehouse) -> Iterator[Topic]:
    direction = scores.direction(warehouse)
    rises, drawn = direction.rows, _drawn(direction.rows["model"])
    ours = scores.forecasts(warehouse)
    first, last = ours.rows.select(pl.min("first_filed"), pl.max("last_filed")).row(0)
    filed = f" that was filed from {day(first)} to {day(last)}" if first else ""
    yield Topic(f"The forecasts on the companies' pages, made from each 10-Q and 10-K{filed}.", "", ours)
    yield Topic(
        "The usual benchmarks for quarterly earnings, on the same reports.", "", scores.quarters(warehouse)
    )
    yield Topic(
        "Each 10-K's forecast of the year ahead, beside the yearly models of the literature.",
        papers.LEVELS,
        scores.levels(warehouse),
    )
    yield _roc(warehouse, direction, drawn)
    yield _calibration(warehouse, rises, drawn)
    yield _auc_by_year(warehouse, rises, drawn)
    yield _coverage(warehouse)
    yield _portfolios(warehouse)
    about = "The baseline is a forecast of zero. Where stocks rose, even a constant beats it."
    yield Topic(
        about,
        papers.RETURNS,
        _beside(scores.returns(warehouse), "The paper's\nR²", papers.R2),
        needs_prices=True,
    )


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
    return ([each for each in DRAWN if each in present] or sorted(present))[:4]


def _beside(table: Scores, header: str, published: Mapping[str, str]) -> Scores:
    rows = table.rows.with_columns(paper=model.replace_strict(published, default="", return_dtype=pl.String))
    return Scores(table.title, rows, {**table.columns, header: ("paper", "")})


def _roc(warehouse: Warehouse, direction: Scores, drawn: list[str]) -> Topic:
    return Topic(
        "Each curve shows the rises that a model catches for its false alarms. The diagonal is a coin toss.",
        papers.ROC,
        _beside(direction, "The paper's,\nagainst trend", papers.AUC),
        charts.roc(drawn),
        roc_curves(warehouse, drawn),
    )


def _calibration(warehouse: Warehouse, rises: pl.DataFrame, drawn: list[str]) -> Topic:
    bins = warehouse["eval_calibration"].filter(model.is_in(drawn), target="eps_up")
    columns = {"Calibration\nerror": ("calibration_error", ".1%"), "Brier\nscore": ("brier", ".3f")}
    return Topic(
        "On the diagonal, a stated chance comes true as often as it says. A point may rest on few companies.",
        "",
        Scores("Do the chances mean what they say?", rises.sort("brier", "model"), columns),
        charts.calibration(drawn),
        bins.select("model", "n", x="probability", y="share_up"),
    )


def _auc_by_year(warehouse: Warehouse, rises: pl.DataFrame, drawn: list[str]) -> Topic:
    years = warehouse["eval_direction"].filter(model.is_in(drawn), is_tested, target="eps_up")
    columns = {"Mean AUC": ("mean_auc", ".3f"), "from": ("mean_auc_lo", ".3f"), "to": ("mean_auc_hi", ".3f")}
    return Topic(
        "Each year's models saw only earlier years. The band is corecast's 95% interval.",
        papers.YEARS,
        Scores("Is the skill steady?", rises.sort(-pl.col("mean_auc"), "model", nulls_last=True), columns),
        charts.auc_by_year(drawn, float(papers.AUC["random_forest"])),
        years.select("model", "fiscal_year", "auc", "auc_lo", "auc_hi"),
    )


def _coverage(warehouse: Warehouse) -> Topic:
    drawn, pooled = ["pooled", "mean"], renamed("method", "pooled")
    years = (
        warehouse["eval_pooling"]
        .with_columns(pooled)
        .filter(model.is_in(drawn), is_tested, target="net_income")
    )
    held = years.select("fiscal_year", "model", **{"80%": "coverage80", "95%": "coverage95"})
    rows = warehouse["eval_pooling_overall"].with_columns(pooled).filter(target="net_income")
    columns = {"80% range\nheld": ("coverage80", ".1%"), "95% range\nheld": ("coverage95", ".1%")}
    columns |= {"Width": ("width80", ".1%"), "Range\nscore": ("crps", ".2%")}
    return Topic(
        "The pool combines the yearly models, and any analysts, into one range for next year's net income. "
        "The solid lines are its 80% range and the plain mean's, and the dotted lines their 95% ranges.",
        "",
        Scores("Do the pool's ranges hold?", rows.sort("crps", "model"), columns),
        charts.coverage(drawn),
        held.unpivot(index=["fiscal_year", "model"], variable_name="level", value_name="held"),
    )


def _portfolios(warehouse: Warehouse) -> Topic:
    """The chart and the table give one measure: what the same monthly returns compound to."""
    strategy = {"target": "eps_up", "rule": "0.5", "weighting": "equal", "portfolio": "long_short"}
    growth = (1 + pl.col("ret")).clip(0).cum_prod().over("model")
    months = warehouse["hedge_returns"].filter(**strategy).with_columns(wealth=growth)
    wealth = pl.last("wealth")
    rows = months.group_by("model").agg(wealth, months=pl.len(), rate=wealth ** (12 / pl.len()) - 1)
    columns = {"Months": ("months", "d"), "$1 grew to": ("wealth", ".2f"), "A year": ("rate", "+z.1%")}
    drawn = _drawn(rows["model"])
    return Topic(
        "Each month, the portfolio owns $1 of the stocks whose EPS is likelier than not to rise, and is "
        f"short $1 of the rest, in equal weights. Years before fiscal {FIRST_TEST_YEAR} also served to "
        "choose the models.",
        papers.PORTFOLIOS,
        Scores("Would trading on it have paid?", rows.sort(-pl.col("rate"), "model"), columns),
        charts.growth(drawn),
        months.filter(model.is_in(drawn)).select("model", pl.col("month").cast(pl.String), "wealth"),
        needs_prices=True,
    )
