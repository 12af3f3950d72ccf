"""What a fit is, and how one is made, saved and used."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.base.fingerprints import fingerprint
from corecast.learning import storage
from corecast.learning.split import Split
from corecast.store.codes import Code
from corecast.store.problems import flagged, gather, problem

Kind = TypeVar("Kind")


@storage.storable
class Fit:
    """A model after training. All that a built-in one holds is `storable`."""

    # Gives the forecasts. A row may have a problem's `code` and `reason`, and be `omitted` for it.
    predict: Callable[[pl.DataFrame], pl.DataFrame]
    details: Mapping[str, Any] = field(default_factory=dict)  # what training found, such as importances
    problems: pl.DataFrame = field(default_factory=gather)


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


def forecast(train: Train, split: Split, saved: Path | None = None, pickled: bool = False) -> Forecasts:
    """Forecast the present with the fit that is `saved`, or else train one and save it there.

    It is saved as data. Only the caller, and never the file, can say that it is `pickled` instead.
    """
    form = cloudpickle if pickled else storage
    try:
        fit = load(saved, Fit, form.loads) if saved else None
        if fit is None:
            fit = train(split.past)
            if saved:
                save(fit, saved, form.dumps)
    except CannotTrain as error:
        return Forecasts(pl.DataFrame(), {}, problem(error.code, str(error)))
    rows = fit.predict(split.present)
    made = rows.filter(pl.col("omitted").ne_missing(True)) if "omitted" in rows else rows
    return Forecasts(made, fit.details, gather(fit.problems, flagged(rows)))


def load(path: Path, kind: type[Kind], loads: Callable[[bytes], Any] = storage.loads) -> Kind | None:
    """None if the file is absent, damaged or of another form."""
    try:
        fit = loads(path.read_bytes())
    except Exception:  # a damaged file can raise anything
        return None
    return fit if isinstance(fit, kind) else None


def save(fit: object, path: Path, dumps: Callable[[Any], bytes] = storage.dumps) -> None:
    """It takes the place of the other fits in its folder."""
    body = dumps(fit)
    for outdated in filter(Path.is_file, path.parent.glob("*")):
        outdated.unlink(missing_ok=True)
    write_whole(path, body)
