"""The forecasts at each report, and the annual ones, from models that saw only what came before."""

from collections.abc import Iterable

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting import filled, outcomes, plugin, reading
from corecast.forecasting.direction import analysts
from corecast.forecasting.direction import models as direction
from corecast.forecasting.importance import Importance
from corecast.forecasting.inputs import text
from corecast.forecasting.levels import models as levels
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.quarterly import annual, history, inputs, scoring
from corecast.forecasting.quarterly import outcomes as quarterly_outcomes
from corecast.forecasting.quarterly.build import SHIPPED, Forecaster
from corecast.forecasting.sample import left_out, read_company_years
from corecast.forecasting.tables import (
    DIRECTION_IMPORTANCE,
    DIRECTION_PREDICTIONS,
    EARNINGS_FORECASTS,
    EARNINGS_IMPORTANCE,
    FORECAST_NOTES,
    FORECAST_OUTCOMES,
    FORECASTS,
    TEXT_FEATURES,
)
from corecast.market.analysts import read_estimates
from corecast.slices import Slice
from corecast.store.update import Update
from corecast.xbrl.panel import without_document_lines
from corecast_assets.declare import asked_and_earlier_years, asked_years, table_assets
from corecast_assets.step import Step

GROUP = "forecasts"
MODEL_INPUTS = ["fundamentals", "xbrl_features", "core_earnings", "core_adjustments", "forecasts"]
AT_YEAR_END = {"forecasts": annual.AT_YEAR_END}


@table_assets(
    FORECASTS,
    FORECAST_NOTES,
    group=GROUP,
    years=asked_and_earlier_years,
    history=["statements", "core_by_period", "fundamentals", "xbrl_features"],
    is_urgent=True,
)
def forecasts(
    step: Step,
    companies: pl.DataFrame,
    statements: Slice,
    core_by_period: Slice,
    fundamentals: Slice,
    xbrl_features: Slice,
) -> Iterable[Update]:
    settings = step.settings
    yearly = inputs.read_annual(fundamentals, xbrl_features, plugin.load(settings.plugin))
    chosen = [name for name in scoring.NAMES if name in (settings.chosen_models or scoring.NAMES)]
    shipped = None if companies["simulated"].any() else SHIPPED
    forecaster = Forecaster(step.ledger(), step.workers, settings.home, chosen, shipped)
    reports = inputs.read_reports(statements, core_by_period, yearly, companies, settings.home)
    return forecaster.run(step.years, *reports)


@table_assets(FORECAST_OUTCOMES, group=GROUP, years=None, is_urgent=True)
def forecast_outcomes(step: Step, statements: Slice, forecasts: Slice) -> Iterable[Update]:
    lines = statements.where("span", ["quarter", "ttm"]).select(history.NEEDS).across_years()
    own = forecasts.where("model", [scoring.MODEL])
    return step.by_company(quarterly_outcomes.outcomes, own, lines, batch=1000)


@table_assets(TEXT_FEATURES, group=GROUP, history=["filing_sections", "fundamentals"])
def text_features(step: Step, filing_sections: Slice, fundamentals: Slice) -> Iterable[Update]:
    sections = filing_sections.where("item", text.ITEMS)
    years = fundamentals.select(outcomes.NEEDS).where(
        "cik", sections.select(["DISTINCT cik"]).read()["cik"].to_list()
    )
    return step.by_company(text.text_features, sections, years, history=True)


@table_assets(
    DIRECTION_PREDICTIONS,
    DIRECTION_IMPORTANCE,
    group=GROUP,
    years=asked_years,
    history=[*MODEL_INPUTS, "text_features", "earnings_forecasts"],
    rows=AT_YEAR_END,
    is_whole=True,
)
def direction_predictions(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
    text_features: pl.DataFrame,
    earnings_forecasts: Slice,
    forecasts: Slice,
) -> Iterable[Update]:
    settings = step.settings
    added, rows = plugin.load(settings.plugin), read_company_years(fundamentals, companies)
    rows = reading.with_inputs(rows, added, fundamentals, xbrl_features, core_earnings, core_adjustments)
    rows, tag_names = reading.with_tags(rows, xbrl_features)
    core = without_document_lines(core_earnings)
    rows = text.with_text(rows, text_features, core)
    again = filled.with_ratios(
        filled.with_inputs(filled.read_years(fundamentals, companies), rows), fundamentals
    )
    estimates, unused = read_estimates(settings.analysts, companies)
    eps = earnings_forecasts.select([*COMPANY_YEAR, "eps", "from_document"]).read()
    rows = analysts.with_consensus(rows, estimates, core, without_document_lines(eps), settings.today)
    again = analysts.with_consensus(again, estimates, core_earnings, eps, settings.today)
    is_brief = step.only_answers(companies)
    rows, again = _with_forecasts(rows, again, forecasts, is_brief)
    walk = step.walk_forward(Importance(DIRECTION_IMPORTANCE, tag_names).rows, unused, left_out(rows))
    models = direction.models(settings, added)
    models = _untrained(models) if is_brief else models
    return walk.run(step.years, filled.each_on(DIRECTION_PREDICTIONS, rows, again, models))


@table_assets(
    EARNINGS_FORECASTS,
    EARNINGS_IMPORTANCE,
    group=GROUP,
    years=asked_and_earlier_years,
    history=MODEL_INPUTS,
    rows=AT_YEAR_END,
    is_whole=True,
)
def earnings_forecasts(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    xbrl_features: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
    forecasts: Slice,
) -> Iterable[Update]:
    added, rows = plugin.load(step.settings.plugin), read_company_years(fundamentals, companies)
    rows = reading.with_inputs(rows, added, fundamentals, xbrl_features, core_earnings, core_adjustments)
    again = filled.with_inputs(filled.read_years(fundamentals, companies), rows)
    is_brief = step.only_answers(companies)
    rows, again = _with_forecasts(rows, again, forecasts, is_brief)
    walk = step.walk_forward(Importance(EARNINGS_IMPORTANCE).rows, left_out(rows))
    models = levels.models(step.settings, added)
    models = _untrained(models) if is_brief else models
    return walk.run(step.years, filled.each_on(EARNINGS_FORECASTS, rows, again, models))


def _untrained(models: dict[str, EarningsModel]) -> dict[str, EarningsModel]:
    """The models that learn nothing, and `corecast`, whose rows `forecasts` has made."""
    return {name: model for name, model in models.items() if model.latest == 0 or name == scoring.MODEL}


def _with_forecasts(
    rows: pl.DataFrame, again: pl.DataFrame, forecasts: Slice, is_brief: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A brief table has only the years that `corecast` has forecast."""
    own = annual.read_forecasts(forecasts)
    if is_brief:
        wanted = pl.col("wanted") & pl.col("accession").is_in(own["accession"].implode())
        rows, again = rows.with_columns(wanted), again.with_columns(wanted)
    return annual.with_forecasts(rows, without_document_lines(own)), annual.with_forecasts(again, own)
