"""Forecast some companies' reports with fits that are at hand, and say why any has no forecast."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import polars as pl

from corecast.base.keys import FILING
from corecast.forecasting.quarterly import baselines, horizons, notes
from corecast.forecasting.quarterly.anchors import MODELLED
from corecast.forecasting.quarterly.history import STEPS
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.forecasting.tables import FORECAST_NOTES, FORECASTS
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.store.codes import Code
from corecast.store.problems import flag, flagged, gather, problems_of
from corecast.store.schema import Table
from corecast.xbrl.panel import with_document_lines

MODEL = "corecast"
NAMES = (MODEL, *baselines.NAMES)
FILLED = [*QUANTILE_LEVELS, "reported", "year_before", "chance_up"]  # what documents' shares can make known

can_forecast = pl.all_horizontal(pl.col("anchor_net_income_4", "swing_net_income").is_not_null())


class Trained(NamedTuple):
    fit: QuarterlyFit
    is_shipped: bool = False


def score(
    rows: pl.DataFrame, per_share: pl.DataFrame, trained: Mapping[int, Trained | str], models: Collection[str]
) -> tuple[dict[Table, pl.DataFrame], pl.DataFrame]:
    """The rows of `forecasts` and `forecast_notes`, and the problems. `trained` is by `fit_year`."""
    unknown = "no forecast: it needs net income for the quarter or the year, and positive total assets"
    problems = [problems_of(rows.filter(~can_forecast), Code.CANNOT_FORECAST, unknown)]
    rows = rows.filter(can_forecast)
    made, told = [FORECASTS.conform(pl.DataFrame())], [FORECAST_NOTES.conform(pl.DataFrame())]
    by_year = rows.partition_by("fit_year", as_dict=True) if MODEL in models else {}
    for (year,), part in by_year.items():
        if isinstance(each := trained[year], str):
            reports = part.select(*FILING, "fiscal_year", model=pl.lit(MODEL))
            problems.append(problems_of(reports, Code.TOO_LITTLE_HISTORY, each))
            continue
        effects = each.fit.effects(part, "net_income")
        drivers = part.select(*FILING, target=pl.lit("net_income"), drivers=notes.drivers(effects))
        own = _own(part, per_share, each.fit)
        problems.append(_gaps(own))
        made.append(own.join(drivers, on=[*FILING, "target"], how="left").drop_nulls("estimate"))
        told += [notes.reasons(part, effects), notes.training(part, *each)]
    told.append(notes.changes(rows, _stacked(made)))
    made += [
        _baseline(rows, name, target) for name in baselines.NAMES if name in models for target in MODELLED
    ]
    return {FORECASTS: _stacked(made), FORECAST_NOTES: _stacked(told)}, gather(*problems)


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal_relaxed")


def _own(rows: pl.DataFrame, per_share: pl.DataFrame, fit: QuarterlyFit) -> pl.DataFrame:
    """`corecast`'s forecasts. EPS is the distribution of net income, over the shares."""
    sums = {target: fit.quantiles(rows, target) for target in fit.ensembles}
    eps = horizons.forecasts(rows, "eps", sums["net_income"])
    if (is_named := rows["accession"].is_in(per_share["accession"].implode())).any():
        filled = rows.filter(is_named).update(per_share, on=FILING, include_nulls=True)
        full = horizons.forecasts(filled, "eps", sums["net_income"][is_named.to_numpy()])
        key = [*FILING, "horizon"]
        found = with_document_lines(eps.drop_nulls("estimate"), full.drop_nulls("estimate"), key, FILLED)
        eps = _stacked([found, eps.join(found, on=key, how="anti")])
    made = _stacked([eps, *(horizons.forecasts(rows, target, each) for target, each in sums.items())])
    return made.with_columns(model=pl.lit(MODEL), trained_through=fit.trained_through)


def _gaps(own: pl.DataFrame) -> pl.DataFrame:
    """A problem for each report and target that lacks a forecast at some horizon."""
    target, is_partial = pl.col("target"), pl.col("estimate").is_not_null().any().over(*FILING, "target")
    cases = flag(
        (
            is_partial,
            Code.UNKNOWN_INPUT,
            pl.format("no forecast of {} for this year: one of its quarters is unknown", target),
        ),
        (
            target == "eps",
            Code.NO_PER_SHARE_FORECAST,
            "no per-share forecast: reported EPS, the share count or the preferred claims are unknown",
        ),
        (
            pl.lit(True),
            Code.UNKNOWN_INPUT,
            pl.format("no forecast of {}: its latest figure is unknown", target),
        ),
    )
    return flagged(own.with_columns(cases).filter(pl.col("estimate").is_null())).unique(maintain_order=True)


def _baseline(rows: pl.DataFrame, name: str, target: str) -> pl.DataFrame:
    sums = rows.select(f"{name}_{target}_{steps}" for steps in STEPS).to_numpy()[:, :, None]
    return horizons.forecasts(rows, target, sums).drop_nulls("estimate").with_columns(model=pl.lit(name))
