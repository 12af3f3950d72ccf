"""How core earnings and the forecasts of every year fared."""

from collections.abc import Iterable
from functools import partial

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.base.workers import in_threads
from corecast.core_earnings.tables import CORE_EARNINGS
from corecast.evaluation import (
    attrition,
    core_samples,
    direction,
    labels,
    man_machine,
    pooling,
    scores,
    tables,
)
from corecast.evaluation import core_earnings as core_tests
from corecast.evaluation import forecasts as forecast_scores
from corecast.evaluation.hedge import hedge_portfolios
from corecast.forecasting.sample import read_company_years
from corecast.market import estimates
from corecast.market.analysts import read_estimates
from corecast.pooling.panel import returns
from corecast.returns import scores as return_scores
from corecast.returns.portfolios import Terms
from corecast.returns.tables import EVAL_RETURN_IMPORTANCE, EVAL_RETURNS
from corecast.returns.universe import universe_of
from corecast.slices import Slice
from corecast.store.codes import Code
from corecast.store.problems import problem
from corecast.store.update import Update
from corecast.xbrl.panel import has_joined, of_panel, without_document_lines
from corecast_assets.declare import table_assets
from corecast_assets.market import NO_PRICES
from corecast_assets.step import Step

GROUP = "evaluation"
NO_PRICE_TESTS = "has no price regressions, as there are no prices: give --prices"
evaluation = partial(table_assets, group=GROUP, years=None, is_whole=True)


@evaluation(
    tables.EVAL_CORE_EARNINGS,
    tables.EVAL_CORE_ATTRITION,
    tables.EVAL_CORE_LABELS,
    edges={
        tables.EVAL_CORE_EARNINGS: ["companies", "fundamentals", "core_earnings", "core_findings", "prices"],
        tables.EVAL_CORE_LABELS: ["core_earnings", "core_adjustments"],
    },
)
def eval_core_earnings(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    core_earnings: pl.DataFrame,
    core_adjustments: Slice,
    core_findings: Slice,
    prices: Slice,
) -> Iterable[Update]:
    shares = core_findings.where("span", ["year"]).select([*CORE_EARNINGS.key, "diluted_shares"]).read()
    years, values = (
        fundamentals.select(core_samples.NEEDS).read(),
        prices.select(core_samples.PRICE_NEEDS).read(),
    )
    tests, counts = core_tests.evaluate(core_samples.samples(years, companies, core_earnings, shares, values))
    unpriced = [problem(Code.NO_PRICES, NO_PRICE_TESTS)] if values.is_empty() else []
    path = step.settings.labels
    labelled = labels.read_labels(path) if path else pl.DataFrame(schema=labels.SCHEMA)
    matches, problems = labels.score(
        labelled, core_earnings, core_adjustments.where("cik", set(labelled["cik"])).read()
    )
    found = {
        tables.EVAL_CORE_EARNINGS: tests,
        tables.EVAL_CORE_ATTRITION: counts,
        tables.EVAL_CORE_LABELS: matches,
    }
    return [Update.whole(found, problems, *unpriced)]


@evaluation(
    tables.EVAL_DIRECTION,
    tables.EVAL_DIRECTION_OVERALL,
    tables.EVAL_DIRECTION_PAIRS,
    tables.EVAL_CALIBRATION,
    tables.EVAL_IMPORTANCE,
    edges={
        tables.EVAL_DIRECTION: ["companies", "fundamentals", "direction_predictions"],
        tables.EVAL_IMPORTANCE: ["direction_importance"],
    },
)
def eval_direction(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    direction_predictions: Slice,
    direction_importance: pl.DataFrame,
) -> Iterable[Update]:
    predictions = direction_predictions.select([*COMPANY_YEAR, "target", "model", "probability"]).read()
    rows = scores.with_outcomes(read_company_years(fundamentals, companies), predictions)
    scorers = {
        tables.EVAL_DIRECTION: direction.by_year,
        tables.EVAL_DIRECTION_OVERALL: direction.overall,
        tables.EVAL_DIRECTION_PAIRS: direction.pairs,
        tables.EVAL_CALIBRATION: direction.calibration,
    }
    found = dict(zip(scorers, in_threads(lambda score: score(rows), scorers.values()), strict=True))
    return [Update.whole(found | {tables.EVAL_IMPORTANCE: direction.importance(direction_importance)})]


@evaluation(tables.EVAL_FORECASTS)
def eval_forecasts(
    step: Step, companies: pl.DataFrame, forecasts: Slice, forecast_outcomes: Slice
) -> Iterable[Update]:
    made = (forecasts.select(forecast_scores.NEEDS).matching(part).read() for part in forecast_scores.PARTS)
    outcomes = forecast_outcomes.select(forecast_scores.OUTCOME_NEEDS).read()
    return [Update.whole({tables.EVAL_FORECASTS: forecast_scores.scores(made, outcomes, companies)})]


@evaluation(tables.EVAL_LEVELS, tables.EVAL_LEVELS_OVERALL)
def eval_levels(
    step: Step, companies: pl.DataFrame, fundamentals: Slice, earnings_forecasts: pl.DataFrame
) -> Iterable[Update]:
    forecasts = without_document_lines(earnings_forecasts)
    by_year, overall = scores.levels(read_company_years(fundamentals, companies), forecasts)
    return [Update.whole({tables.EVAL_LEVELS: by_year, tables.EVAL_LEVELS_OVERALL: overall})]


@evaluation(tables.EVAL_PORTFOLIOS, tables.HEDGE_RETURNS)
def eval_portfolios(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    direction_predictions: Slice,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    panel = read_company_years(fundamentals, companies).filter("in_panel", scores.has_eps)
    found, monthly = hedge_portfolios(
        direction_predictions.read().join(panel, on=COMPANY_YEAR, how="semi"),
        of_panel(prices, companies),
        market_series,
        step.settings.trading_cost,
    )
    if found.is_empty():
        return step.empty(Code.NOTHING_TO_SCORE, "empty, as no month has forecasts with prices on both sides")
    return [Update.whole({tables.EVAL_PORTFOLIOS: found, tables.HEDGE_RETURNS: monthly})]


@evaluation(
    *return_scores.OUTPUTS,
    edges={
        EVAL_RETURNS: ["companies", "prices", "security_prices", "market_series", "return_predictions"],
        EVAL_RETURN_IMPORTANCE: ["return_importance"],
    },
)
def eval_returns(
    step: Step,
    companies: pl.DataFrame,
    prices: pl.DataFrame,
    security_prices: pl.DataFrame,
    market_series: pl.DataFrame,
    return_predictions: Slice,
    return_importance: pl.DataFrame,
) -> Iterable[Update]:
    if prices.is_empty():
        return step.empty(*NO_PRICES)
    universe = universe_of(prices, security_prices, companies)
    models = return_predictions.select(["DISTINCT model"]).read()["model"].sort()
    is_scored = pl.lit(True) if universe.is_whole else has_joined(companies)
    if models.is_empty():
        return step.empty(Code.NOTHING_TO_SCORE, "empty, as the panel has no return forecasts yet")
    predictions = (return_predictions.where("model", [name]).read().filter(is_scored) for name in models)
    found = return_scores.evaluate(
        predictions,
        universe.scored,
        market_series,
        return_importance,
        Terms.of(step.settings),
        universe.stock,
    )
    return [Update.whole(found)]


@evaluation(
    tables.EVAL_POOLING,
    tables.EVAL_POOLING_OVERALL,
    tables.TARGET_FORECASTS,
    tables.EVAL_MAN_MACHINE,
    edges={
        tables.EVAL_POOLING: ["companies", "fundamentals", "prices", "pooled_forecasts"],
        tables.TARGET_FORECASTS: [
            "companies",
            "fundamentals",
            "prices",
            "market_series",
            "return_predictions",
        ],
        tables.EVAL_MAN_MACHINE: ["target_forecasts", "fundamentals"],
    },
)
def eval_pooling(
    step: Step,
    companies: pl.DataFrame,
    fundamentals: Slice,
    pooled_forecasts: pl.DataFrame,
    prices: pl.DataFrame,
    market_series: pl.DataFrame,
    return_predictions: Slice,
) -> Iterable[Update]:
    years, today = read_company_years(fundamentals, companies), step.settings.today
    realised = returns.realised(of_panel(prices, companies))
    by_year, overall = pooling.scores(
        pooling.scored(years, without_document_lines(pooled_forecasts), realised)
    )

    expected = returns.expected(return_predictions.matching(returns.WANTED).read(), market_series)
    analysts, _ = read_estimates(step.settings.analysts, companies)
    targets, unpriced = estimates.targets(analysts.filter(pl.col("date") <= today), prices)
    reports = years.filter("in_panel").join(
        without_document_lines(fundamentals.select([*COMPANY_YEAR, "goodwill", "from_document"]).read()),
        on=COMPANY_YEAR,
    )
    played, left_out = man_machine.contest(targets, expected, realised, reports, today)
    found = {
        tables.EVAL_POOLING: by_year,
        tables.EVAL_POOLING_OVERALL: overall,
        tables.TARGET_FORECASTS: played,
        tables.EVAL_MAN_MACHINE: man_machine.scores(played),
    }
    return [Update.whole(found, unpriced, left_out)]


@evaluation(tables.EVAL_ATTRITION, tables.EVAL_SAMPLE)
def eval_attrition(
    step: Step,
    companies: pl.DataFrame,
    filings: Slice,
    fundamentals: Slice,
    direction_predictions: Slice,
    earnings_forecasts: Slice,
    problems: pl.DataFrame,
) -> Iterable[Update]:
    rows = attrition.sample(
        companies,
        filings.select([*COMPANY_YEAR, "form"]).read(),
        read_company_years(fundamentals, companies),
        direction_predictions.where("model", [attrition.MODEL]).read(),
        without_document_lines(earnings_forecasts.where("model", [attrition.MODEL]).read()),
        problems,
    )
    return [Update.whole({tables.EVAL_ATTRITION: attrition.attrition(rows), tables.EVAL_SAMPLE: rows})]
