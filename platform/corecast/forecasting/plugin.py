"""A user's own features, scikit-learn estimators and Dagster assets, from one Python file."""

import re
import runpy
import sys
import traceback
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cloudpickle
import polars as pl

from corecast.base.errors import CorecastError
from corecast.base.fingerprints import fingerprint
from corecast.base.keys import COMPANY_YEAR
from corecast.forecasting.estimators import Estimator
from corecast.forecasting.inputs.columns import FEATURE, with_features
from corecast.forecasting.inputs.features import BUILT_IN_FEATURES
from corecast.forecasting.model import EarningsModel
from corecast.xbrl.history import chain

PARTS = {"FEATURES": dict, "CLASSIFIERS": dict, "REGRESSORS": dict, "ASSETS": list}


@dataclass(frozen=True)
class Plugin:
    """What a plugin file defines."""

    features: dict[str, pl.Expr] = field(default_factory=dict)
    classifiers: dict[str, Any] = field(default_factory=dict)
    regressors: dict[str, Any] = field(default_factory=dict)
    version: str = ""  # of its source, with that of the modules beside it
    assets: list[Any] = field(default_factory=list)

    def versioned(self, estimator: Any) -> Estimator:
        """The estimator with its version.

        A library's estimator changes with its settings, and own code with any edit.
        """
        sent = cloudpickle.dumps(estimator)  # only own code needs cloudpickle to rebuild it
        return Estimator(estimator, self.version if b"cloudpickle" in sent else fingerprint(sent))

    def feature_values(self, fundamentals: pl.DataFrame) -> pl.DataFrame:
        """The features' columns. One that was different halfway through any year's filings is refused."""

        def values(rows: pl.DataFrame) -> pl.DataFrame:
            try:
                return with_features(rows, self.features).select(
                    *COMPANY_YEAR, *(FEATURE + f for f in self.features)
                )
            except pl.exceptions.PolarsError as error:
                raise CorecastError(f"A plugin feature failed: {str(error).splitlines()[0][:200]}") from None

        full = values(years := chain(fundamentals))
        cuts = years.group_by("fiscal_year").agg(pl.col("known_at").quantile(0.5, "lower"))["known_at"]
        for is_known in (years["known_at"] <= cut for cut in cuts.drop_nulls().sort()):
            early, later = values(years.filter(is_known)), full.filter(is_known)
            for name in self.features:
                if not early[FEATURE + name].equals(later[FEATURE + name]):
                    raise CorecastError(
                        f"The plugin feature {name} sees the future: later filings change its values. "
                        "Use only the row's own columns and `lag`."
                    )
        return full


def load(path: Path | None) -> Plugin:
    """Run a plugin file, and check what it defines. No path gives an empty plugin."""
    if path is None:
        return Plugin()
    found, version = _run(path)
    for name, kind in PARTS.items():
        if not isinstance(found.setdefault(name, kind()), kind):
            raise CorecastError(f"{name} in the plugin {path} must be a {kind.__name__}.")
    *parts, assets = (found[name] for name in PARTS)
    if not (any(parts) or assets):
        raise CorecastError(f"The plugin {path} defines none of {', '.join(PARTS)}.")
    if taken := sorted(set(parts[0]) & set(BUILT_IN_FEATURES)):
        raise CorecastError(f"The plugin feature {taken[0]} exists already. Give it another name.")
    if odd := [name for part in parts for name in part if not re.fullmatch(r"[a-z][a-z0-9_]*", str(name))]:
        raise CorecastError(
            f"The plugin's name {odd[0]!r} must be lower-case letters, digits and underscores."
        )
    features, classifiers, regressors = parts
    if odd := [name for name, feature in features.items() if not isinstance(feature, pl.Expr)]:
        raise CorecastError(f"The plugin feature {odd[0]} must be an expression, such as pl.col('revenue').")
    for method, estimators in (("predict_proba", classifiers), ("predict", regressors)):
        if unmade := [name for name, estimator in estimators.items() if isinstance(estimator, type)]:
            raise CorecastError(f"The plugin's {unmade[0]} is a class. Call it, as in Ridge().")
        if unfit := [name for name, estimator in estimators.items() if not hasattr(estimator, method)]:
            raise CorecastError(
                f"The plugin's {unfit[0]} has no {method} method. Give a scikit-learn estimator with one."
            )
    return Plugin(features, classifiers, regressors, version, assets)


def _run(path: Path) -> tuple[dict[str, Any], str]:
    """The file's names, and its version.

    The modules that it imports from beside it are then forgotten. So the next load sees an edit, and
    cloudpickle puts their code in what it sends to workers and keeps as fits.
    """
    if not path.is_file():
        raise CorecastError(
            f"The plugin {path} is no file. Correct the path, or delete the `plugin` line of corecast.toml."
        )
    folder, before, files = path.parent, set(sys.modules), [path]
    sys.path.append(str(folder))
    try:
        found = runpy.run_path(str(path))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f" at line {frame.lineno}" for frame in frames if frame.filename == str(path)), "")
        raise CorecastError(
            f"The plugin {path} failed to load{line}: {type(error).__name__}: {error}"
        ) from None
    finally:
        for name in sorted(set(sys.modules) - before, reverse=True):
            spec, own = getattr(sys.modules[name], "__spec__", None), folder.joinpath(*name.split("."))
            if spec and (spec.origin == f"{own}.py" or str(own) in (spec.submodule_search_locations or ())):
                del sys.modules[name]
                files += [Path(spec.origin)] if spec.origin else []
        sys.path.remove(str(folder))
    return found, fingerprint(*map(Path.read_bytes, files))


def choose(
    built_in: dict[str, EarningsModel], added: dict[str, EarningsModel], chosen: Collection[str] | None
) -> dict[str, EarningsModel]:
    """The `chosen` ones of our models and the plugin's, or all of them."""
    if taken := sorted(set(built_in) & set(added)):
        raise CorecastError(f"The plugin's model {taken[0]} exists already. Give it another name.")
    added = {name: replace(model, pickled=True) for name, model in added.items()}
    return {name: model for name, model in (built_in | added).items() if chosen is None or name in chosen}
