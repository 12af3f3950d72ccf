"""Write `forecasts`: fit the model on each 30 June, and forecast each report with the last fit before it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from corecast.base.fingerprints import fingerprint
from corecast.base.keys import COMPANY_YEAR, FILING
from corecast.base.periods import training_cutoff
from corecast.base.progress import track
from corecast.base.workers import Workers, in_threads
from corecast.forecasting.inputs.columns import FEATURE
from corecast.forecasting.quarterly import model, scoring
from corecast.forecasting.quarterly.model import QuarterlyFit
from corecast.forecasting.quarterly.scoring import MODEL, Trained, can_forecast
from corecast.forecasting.tables import FORECASTS
from corecast.learning import fits
from corecast.learning.split import split_at
from corecast.store.by_company import stale_company_years, update_of
from corecast.store.ledger import Ledger
from corecast.store.update import Update

COMPANIES_PER_BATCH = 500
SHIPPED = Path(__file__).with_name("shipped.npz")
OUTCOMES = cs.starts_with("next_", "outcome_")
TRAINS_ON = cs.by_name("cik", "period_end", "known_at", "assets") | cs.starts_with(
    FEATURE, "anchor_", "swing_"
)

# The year of the last 30 June before the filing. A 10-K that comes after the next one keeps its own year's.
fit_year = pl.min_horizontal(
    "fiscal_year", pl.col("known_at").dt.year() - (pl.col("known_at").dt.month() <= 6)
).cast(pl.Int32)


def past_of(rows: pl.DataFrame, year: int) -> pl.DataFrame:
    """The panel's reports, with the outcomes that were public by that year's 30 June."""
    trains = pl.col("in_panel") & can_forecast
    past = split_at(training_cutoff(year), rows, OUTCOMES, trains, pl.lit(False)).past
    return past.select(TRAINS_ON | OUTCOMES)


@dataclass(frozen=True)
class Forecaster:
    ledger: Ledger
    workers: Workers
    home: Path  # the fits are saved in its `models/`
    models: Collection[str]
    shipped: Path | None = SHIPPED  # the fit that serves where the home has too little to train on

    def run(self, years: range, rows: pl.DataFrame, per_share: pl.DataFrame) -> Iterator[Update]:
        """Redo the company-years whose reports or fits have changed. The inputs are `read_reports`'."""
        rows = rows.with_columns(fit_year=fit_year)
        # Fingerprints need only a hash of the features, and it spares a copy of them for each year.
        features = rows.select(cs.starts_with(FEATURE))
        brief = rows.drop(features.columns).with_columns(features.hash_rows().alias(FEATURE))
        present = brief.filter("wanted").drop(OUTCOMES)
        fit_years = present["fit_year"].unique().sort().to_list() if MODEL in self.models else []
        names = {year: self._fit_name(past_of(brief, year), features.columns) for year in fit_years}
        inputs = present.join(per_share, on=FILING, how="left", suffix="_filled").with_columns(
            fit=pl.col("fit_year").replace_strict(names, default=None, return_dtype=pl.String)
        )
        digests = inputs.select(*COMPANY_YEAR, digest=(inputs.hash_rows() % 2**48).cast(pl.Int64))
        code = (scoring.score, sorted(self.models))
        batches = stale_company_years(self.ledger, years, code, [digests], True, COMPANIES_PER_BATCH)
        needed = {year for units in batches for year in _reports_of(units, brief)["fit_year"].unique()}
        trained = self._trained(rows, {year: name for year, name in names.items() if year in needed})

        def update(units: pl.DataFrame) -> Update:
            return update_of(units, *scoring.score(_reports_of(units, rows), per_share, trained, self.models))

        yield from track(in_threads(update, batches), FORECASTS.name, len(batches))

    def _fit_name(self, past: pl.DataFrame, features: list[str]) -> str:
        if reason := model.too_little(past):
            return fingerprint(reason, self.shipped and self.shipped.read_bytes())
        return fingerprint(model.train, past, features)

    def _trained(self, rows: pl.DataFrame, names: Mapping[int, str]) -> dict[int, Trained | str]:
        """Each year's fit, or why there is none. Only one that is not saved is trained."""
        found: dict[int, Trained | str] = {}
        shipped = _load(self.shipped) if self.shipped else None

        def tasks() -> Iterator[tuple[int, pl.DataFrame, Path]]:
            for year, name in names.items():
                path = self.home / "models" / FORECASTS.name / str(year) / MODEL / name
                if fit := _load(path):
                    found[year] = Trained(fit)
                elif not (reason := model.too_little(past := past_of(rows, year))):
                    yield year, past, path
                elif shipped and shipped.cutoff <= training_cutoff(year):
                    found[year] = Trained(shipped, is_shipped=True)
                else:
                    found[year] = reason

        for year, fit in track(
            self.workers.map(_train, tasks(), ahead=1), f"{FORECASTS.name}: training", None
        ):
            found[year] = Trained(fit)
        return found


def _reports_of(units: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """These company-years' reports to forecast, and those of the year before, which explain what changed."""
    firsts = units.group_by("cik").agg(pl.min("fiscal_year"))
    first = pl.col("cik").replace_strict(*firsts, default=None)
    return rows.filter("wanted", pl.col("fiscal_year") >= first - 1).drop(OUTCOMES)


_load = partial(fits.load, kind=QuarterlyFit)


def _train(task: tuple[int, pl.DataFrame, Path]) -> tuple[int, QuarterlyFit]:
    year, past, path = task
    fits.save(fit := model.train(training_cutoff(year), past), path)
    return year, fit
