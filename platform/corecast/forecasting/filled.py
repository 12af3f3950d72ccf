"""Forecasts for the company-years whose EPS only a document gives.

Models train and forecast as if no company were named. The same fits then forecast these years once more,
with their documents' lines, and what that adds is listed in `from_document`.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.inputs.columns import FEATURE, with_features
from corecast.forecasting.model import EarningsModel
from corecast.forecasting.outcomes import NEEDS
from corecast.forecasting.sample import company_years
from corecast.learning.fits import Fit, Train
from corecast.learning.split import Split
from corecast.learning.storage import storable
from corecast.learning.walk_forward import Model
from corecast.slices import Slice
from corecast.store.columns import FORECAST, FROM_DOCUMENT
from corecast.store.schema import Table
from corecast.xbrl.classic_ratios import DUPONT, OU_PENMAN
from corecast.xbrl.history import chain
from corecast.xbrl.panel import is_filled, with_document_lines
from corecast.xbrl.ratios import RATIOS, SWING


def read_years(fundamentals: Slice, companies: pl.DataFrame) -> pl.DataFrame:
    """These years, as rows of `company_years` that have their documents' lines and train nothing."""
    lines = _read_lines(fundamentals)
    return (
        company_years(lines.select(NEEDS).with_columns(from_document=pl.lit(None, pl.String)), companies)
        .join(lines.filter(is_filled("eps_diluted")), on=COMPANY_YEAR, how="semi")
        .with_columns(in_panel=False)
    )


def with_inputs(years: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The years with the columns that they lack, from the `rows` of the same companies unnamed."""
    return years.join(rows.select(*COMPANY_YEAR, pl.exclude(years.columns)), on=COMPANY_YEAR)


def with_ratios(years: pl.DataFrame, fundamentals: Slice) -> pl.DataFrame:
    """The years with any unknown ratio that their annual lines give, such as the drift in EPS."""
    lines = chain(_read_lines(fundamentals)).with_columns(swing=SWING)
    ratios = {
        name: ratio
        for name, ratio in (RATIOS | OU_PENMAN | DUPONT).items()
        if set(ratio.meta.root_names()) <= set(lines.columns)
    }
    names = [FEATURE + name for name in ratios]
    found = with_features(lines, ratios).select(*COMPANY_YEAR, *names)
    return found.update(years.select(found.columns), on=COMPANY_YEAR).join(years.drop(names), on=COMPANY_YEAR)


def each_on(
    table: Table, rows: pl.DataFrame, filled: pl.DataFrame, models: Mapping[str, EarningsModel]
) -> dict[str, Model]:
    """The models of a table, ready for the walk-forward, on the `rows` and then on the `filled` years."""
    key = [name for name in table.key if name not in table.unit[1:]]
    values = [name for name in table.columns if name not in {*table.key, *FORECAST, *FROM_DOCUMENT}]
    years = set(rows["fiscal_year"]) | set(filled["fiscal_year"])

    def on_both(model: EarningsModel) -> Model:
        plain, again = model.on(rows), model.on(filled)

        def split(year: int) -> Split:
            if year not in years:
                return Split(rows.clear(), rows.clear())
            past, present = plain.split(year)
            more = again.split(year).present.select(present.columns) if filled.height else present.clear()
            return Split(past, pl.concat([present.with_columns(again=False), more.with_columns(again=True)]))

        return plain._replace(train=partial(_train, plain.train, key, values), split=split)

    return {name: on_both(model) for name, model in models.items()}


def _read_lines(fundamentals: Slice) -> pl.DataFrame:
    """Every year of the companies that have a filled line."""
    ciks = fundamentals.matching("from_document IS NOT NULL").select(["DISTINCT cik"]).read()["cik"]
    return fundamentals.where("cik", ciks.to_list()).read()


def _train(train: Train, key: list[str], values: list[str], past: pl.DataFrame) -> Fit:
    fit = train(past)
    return replace(fit, predict=_Twice(fit.predict, key, values))


@storable
class _Twice:
    """Forecasts the plain rows, and then those that come `again`."""

    predict: Callable[[pl.DataFrame], pl.DataFrame]
    key: list[str]
    values: list[str]

    def __call__(self, present: pl.DataFrame) -> pl.DataFrame:
        parts = (present.filter(again=again).drop("again") for again in (False, True))
        made = [self.predict(part) for part in parts if part.height]
        if not present["again"].any():
            return made[0].with_columns(from_document=pl.lit(None, pl.String))
        return _merged(made[0] if len(made) > 1 else made[0].clear(), made[-1], self.key, self.values)


def _merged(plain: pl.DataFrame, full: pl.DataFrame, key: list[str], values: list[str]) -> pl.DataFrame:
    """The `plain` forecasts with their gaps filled, and the problems that the `full` ones still have.

    A row about EPS alone is replaced whole. It is never scored, as companyfacts gives that year no EPS.
    """
    is_omitted = pl.col("omitted").fill_null(False) if "omitted" in full else pl.lit(False)
    is_about_eps = pl.col("target").str.starts_with("eps") if "target" in key else pl.lit(False)
    is_again = pl.col("cik").is_in(full["cik"].implode())
    kept = plain.filter(~(is_again & (is_omitted | is_about_eps)))
    rows = with_document_lines(kept, full.filter(~is_omitted), key, values)
    if "code" not in full:
        return rows
    rows = rows.update(full.select(*key, "code", "reason"), on=key, include_nulls=True)
    return pl.concat([rows, full.filter(is_omitted)], how="diagonal")
