"""The `corecast` model: some networks for each target, calibrated on the companies that each left out."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import polars.selectors as cs

from corecast.forecasting.inputs.columns import FEATURE, columns, feature_names
from corecast.forecasting.quarterly import network
from corecast.forecasting.quarterly.history import STEPS
from corecast.forecasting.quarterly.network import Network
from corecast.forecasting.training import too_few
from corecast.learning.quantiles import QUANTILE_LEVELS
from corecast.learning.storage import storable

TERMS = {
    "net_income": [
        *(f"core_run_rate_{back}" for back in range(5)),
        *(f"season_{steps}" for steps in STEPS),
        *("median_run_rate", "core_level", "core_gap", "core_gap_0", "unusual_tax", "unusual_tax_0"),
        *("above_operations", "above_operations_0", "operating_income_run_rate_0", "growth_carried_over"),
        *("gross_profit_run_rate_0", "gross_growth_carried_over", "income_median_run_rate"),
        "confirmed_run_rate",
    ],
    "revenue": [
        *(f"revenue_{name}_{back}" for name in ("run_rate", "change") for back in range(4)),
        *(f"revenue_season_{steps}" for steps in STEPS),
        "revenue_level",
    ],
}
NETWORKS = {"net_income": 5, "revenue": 2}
LARGEST_TERM, TERM_SCALE = 8, 0.4  # in swings; how quickly the terms' weights learn
DIGITS = 6  # of a swing. A matrix product's last bits depend on how many rows it has.
LEVELS = np.array([level for level in QUANTILE_LEVELS.values() if level != 0.5])
NEAREST = [0, 0, 1, 2, 3, 4, 5, 5]  # the network's quantile from which each of those is stretched
SMALL_GROUP = 100  # A group of so many reports gets half of its own stretch.
# Held-out companies lived through the years that trained the networks. A new year's errors are so much wider.
NEW_YEAR = 1 + 0.04 * np.array(STEPS)[:, None]
DENSITY = 0.3  # of the log of an error, at the edge of the 80% range


@storable
class Ensemble:
    """One target's networks."""

    networks: list[Network]
    # What calibrates the networks' reach from the median:
    stretch: np.ndarray  # by step and level
    by_group: np.ndarray  # its log, by group and step


@storable
class QuarterlyFit:
    """The model after training. It holds weights and each feature's usual size, and no row of the data."""

    cutoff: date
    trained_through: date
    reports: int
    companies: int
    features: list[str]
    centres: np.ndarray
    spreads: np.ndarray
    ensembles: dict[str, Ensemble]

    def quantiles(self, rows: pl.DataFrame, target: str) -> np.ndarray:
        """In dollars, by row, step and level. NaN where the target has no anchor."""
        ensemble, inputs, terms = self.ensembles[target], self.inputs(rows), _terms(rows, target)
        each = [member.predict(inputs, terms) for member in ensemble.networks]
        medians, reaches = (np.mean(part, axis=0) for part in zip(*each, strict=True))
        reaches = (
            reaches[:, :, NEAREST] * ensemble.stretch * np.exp(_groups(rows) @ ensemble.by_group)[:, :, None]
        )
        below, above = np.split(reaches, 2, axis=2)
        offsets = np.dstack([np.sort(-below), np.zeros_like(medians), np.sort(above)])
        anchors, units = _anchors(rows, target)
        return np.asarray(
            anchors[:, :, None] + units[:, :, None] * (medians[:, :, None] + offsets).round(DIGITS)
        )

    def effects(self, rows: pl.DataFrame, target: str) -> pl.DataFrame:
        """What each feature adds to the next twelve months' median, in swings, beside its usual value."""
        inputs, terms = self.inputs(rows), _terms(rows, target)
        each = [member.effects(inputs, terms) for member in self.ensembles[target].networks]
        effects, of_terms = (np.mean(part, axis=0) for part in zip(*each, strict=True))
        effects[:, [self.features.index(name) for name in TERMS[target]]] += of_terms[:, 1:]
        return pl.DataFrame(effects.round(DIGITS), self.features, orient="row")

    def inputs(self, rows: pl.DataFrame) -> np.ndarray:
        """The features on one scale, with long tails drawn in. An unknown one takes the usual value."""
        values = np.array(_matrix(rows, self.features))
        values -= self.centres
        values /= self.spreads
        np.arcsinh(values, out=values).clip(-3, 3, out=values)
        np.copyto(values, 0, where=np.isnan(values))
        return values


def too_little(past: pl.DataFrame, target: str = "net_income") -> str | None:
    """Why these reports cannot train the model, if they cannot."""
    return too_few(past.select("cik", f"next_{target}_4", f"anchor_{target}_4").drop_nulls())


def train(cutoff: date, past: pl.DataFrame) -> QuarterlyFit:
    """Fit to the reports of `past`, whose outcomes are null unless they were public by the cutoff."""
    names = feature_names(past)
    centres, spreads = np.transpose([_scale(_matrix(past, [name])[:, 0]) for name in names])
    companies = past["cik"].n_unique()
    fit = QuarterlyFit(cutoff, _latest_day(past), past.height, companies, names, centres, spreads, {})
    # In single precision, as the networks train, and in parts, as a whole market's doubles take a gigabyte
    inputs = np.concatenate(
        [np.ascontiguousarray(fit.inputs(part), np.float32) for part in past.iter_slices()]
    )
    for target in TERMS:
        if not too_little(past, target):
            fit.ensembles[target] = _ensemble(past, inputs, target)
    return fit


def _scale(values: np.ndarray) -> tuple[float, float]:
    """A feature's usual value and its spread. One that never varied has taught nothing, and stays usual."""
    if not len(known := values[~np.isnan(values)]):
        return 0, np.inf
    low, centre, high = np.quantile(known, [0.15, 0.5, 0.85])
    return centre, (high - low) / 2 or np.nanstd(values) or np.inf


def _latest_day(past: pl.DataFrame) -> date:
    """The last day that the rows know of. No outcome precedes its period's end, whatever its date says."""
    ends = (
        (pl.col("period_end") + timedelta(days=91 * steps - 30))
        .filter(pl.col(f"next_net_income_{steps}").is_not_null())
        .max()
        .alias(str(steps))
        for steps in STEPS
    )
    latest: date = max(filter(None, past.select(cs.ends_with("known_at").max(), *ends).row(0)))
    return latest


def _ensemble(past: pl.DataFrame, inputs: np.ndarray, target: str) -> Ensemble:
    """Each network leaves out a share of the companies. Its errors on those set the ranges."""
    anchors, units = _anchors(past, target)
    outcomes = (past.select(f"next_{target}_{steps}" for steps in STEPS).to_numpy() - anchors) / units
    # Errors are scored over assets, where unsteady companies weigh more.
    weights = (past["swing_net_income"] / past["assets"]).clip(upper_bound=0.5).to_numpy() ** 0.25
    terms, folds = _terms(past, target), past["cik"].rank("dense").to_numpy() % max(NETWORKS.values())
    networks, stretches = [], np.full((*outcomes.shape, len(LEVELS)), np.nan)
    for fold in range(NETWORKS[target]):
        out = folds == fold
        networks.append(network.train(inputs[~out], terms[~out], outcomes[~out], weights[~out], seed=fold))
        medians, reaches = networks[-1].predict(inputs[out], terms[out])
        stretches[out] = (outcomes[out] - medians)[:, :, None] / reaches[:, :, NEAREST]
    by_group = _group_stretch(_groups(past), np.maximum(-stretches[:, :, 2], stretches[:, :, 5]))
    stretches /= np.exp(_groups(past) @ by_group)[:, :, None]
    stretch = np.transpose(
        [np.nanquantile(stretches[:, :, n], level, axis=0) for n, level in enumerate(LEVELS)]
    )
    return Ensemble(networks, (stretch * np.sign(LEVELS - 0.5)).clip(0.05) * NEW_YEAR, by_group)


def _group_stretch(groups: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """A ridge quantile regression of the log of the stretch that each 80% range `needed`, for each step."""
    found = np.zeros((groups.shape[1], len(STEPS)))
    penalty = SMALL_GROUP * np.diag(np.arange(groups.shape[1]) > 0)  # the constant goes free
    for slopes, column in zip(found.T, needed.T, strict=True):
        known, logs = groups[np.isfinite(column)], np.log(column[np.isfinite(column)] + 1e-9)
        for _ in range(20):
            misses = ((logs > known @ slopes) - 0.2) / DENSITY
            slopes += 0.5 * np.linalg.solve(known.T @ known + penalty, known.T @ misses - penalty @ slopes)
    return found


def _groups(rows: pl.DataFrame) -> np.ndarray:
    """A constant, and then the sector, the fiscal quarter and the size, within which the ranges must hold."""
    size = (pl.col("assets").log10() - 9.5).clip(-2, 2)
    return rows.select(pl.lit(1.0), cs.starts_with(FEATURE + "is_").cast(pl.Float64), size).to_numpy()


def _matrix(rows: pl.DataFrame, features: list[str]) -> np.ndarray:
    return rows.select(pl.col(columns(features)).cast(pl.Float64)).to_numpy()


def _terms(rows: pl.DataFrame, target: str) -> np.ndarray:
    """A constant, and then the amounts."""
    amounts = (
        pl.col(FEATURE + name).fill_null(0).clip(-LARGEST_TERM, LARGEST_TERM) for name in TERMS[target]
    )
    return rows.select(pl.lit(1.0), *(each.cast(pl.Float64) * TERM_SCALE for each in amounts)).to_numpy()


def _anchors(rows: pl.DataFrame, target: str) -> tuple[np.ndarray, np.ndarray]:
    """By row and step, the anchor and the unit in which the network moves from it."""
    anchors = rows.select(f"anchor_{target}_{steps}" for steps in STEPS).to_numpy()
    return anchors, rows[f"swing_{target}"].to_numpy()[:, None] * np.array(STEPS) / 4
