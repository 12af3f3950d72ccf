"""What a fit is, and how one is made, saved and used."""

import sys
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.base.fingerprints import fingerprint
from corecast.learning.split import Split
from corecast.store.codes import Code
from corecast.store.problems import flagged, gather, problem


class Fit(NamedTuple):
    """A model after training."""

    # Gives the forecasts. A row may have a problem's `code` and `reason`, and be `omitted` for it.
    predict: Callable[[pl.DataFrame], pl.DataFrame]
    details: Mapping[str, Any] = {}  # what training found, such as each feature's importance
    problems: pl.DataFrame = gather()


Train = Callable[[pl.DataFrame], Fit]  # takes the past


class CannotTrain(CorecastError):
    """A model has nothing to learn from this year. The other models and years go on."""

    code = Code.TOO_LITTLE_HISTORY


class Forecasts(NamedTuple):
    rows: pl.DataFrame
    details: Mapping[str, Any]
    problems: pl.DataFrame


def fit_name(train: Train, past: pl.DataFrame) -> str:
    """A digest of all that a fit depends on. A pickle holds bytecode, so Python's version is part of that."""
    return fingerprint(train, past, forecast, sys.version_info[:2])


def forecast(train: Train, split: Split, saved: Path | None = None) -> Forecasts:
    """Forecast the present with the fit that is `saved`, or else train one and save it there."""
    try:
        fit = _load(saved) if saved else None
        if fit is None:
            fit = train(split.past)
            if saved:
                _save(fit, saved)
    except CannotTrain as error:
        return Forecasts(pl.DataFrame(), {}, problem(error.code, str(error)))
    rows = fit.predict(split.present)
    made = rows.filter(pl.col("omitted").ne_missing(True)) if "omitted" in rows else rows
    return Forecasts(made, fit.details, gather(fit.problems, flagged(rows)))


def _load(path: Path) -> Fit | None:
    """None if the file is absent or damaged."""
    try:
        fit = cloudpickle.loads(zlib.decompress(path.read_bytes()))
    except Exception:  # a damaged pickle can raise anything
        return None
    return fit if isinstance(fit, Fit) else None


def _save(fit: Fit, path: Path) -> None:
    """It takes the place of the other fits in its folder."""
    for outdated in filter(Path.is_file, path.parent.glob("*")):
        outdated.unlink(missing_ok=True)
    write_whole(path, zlib.compress(cloudpickle.dumps(fit), 1))
