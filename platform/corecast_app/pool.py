"""`corecast pool`: pool a table of forecasts, with no warehouse."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corecast.base.errors import CorecastError
from corecast_app.options import flag, option

if TYPE_CHECKING:
    import polars as pl

    from corecast.pooling.file.result import Pooled

SHOWN = 20  # rows of a long table


def pool(
    file: Annotated[Path, typer.Argument(help="A table of forecaster, forecast and se.")],
    by: Annotated[str | None, option("The columns that name a group, with commas between.")] = None,
    pooling: Annotated[str, option("partial (the default), full or none.")] = "partial",
    prior_mean: Annotated[str | None, option("A normal prior, such as 0.08,0.2.", "MEAN,SD")] = None,
    prior_spread: Annotated[str | None, option("The scale of a half-Cauchy prior.", "SCALE")] = None,
    engine: Annotated[str, option("exact (the default) or pymc.")] = "exact",
    half_life: Annotated[float, option("The days in which a forecast's weight halves. Default: 90.")] = 90,
    noise: Annotated[
        str | None, option("The outcome's own standard deviation, where there is no record.", "SD")
    ] = None,
    volatility: Annotated[bool, flag("--volatility", "The forecasts are volatilities.")] = False,
    covariance: Annotated[bool, flag("--covariance", "Pool assets' means and covariance matrices.")] = False,
    compare: Annotated[bool, flag("--compare", "Compare the kinds of pooling, leaving one out.")] = False,
    plot: Annotated[Path | None, option("Save a plot as .html, .png, .svg or .pdf.", "FILE")] = None,
    as_json: Annotated[bool, flag("--json", "Print JSON.")] = False,
) -> None:
    """Pool forecasts into one, with honest intervals. Needs no warehouse."""
    if covariance:
        if (
            by
            or prior_mean
            or prior_spread
            or noise
            or volatility
            or compare
            or plot
            or (pooling, engine) != ("partial", "exact")
        ):
            raise CorecastError("--covariance takes no other option but --json. Leave the others out.")
        _assumptions(file, as_json)
        return
    from corecast.pooling.file import result

    options: dict[str, Any] = {"pooling": pooling.lower(), "engine": engine.lower()}
    pooled = result.pool(
        file,
        by=by or (),
        prior_mean=_pair(prior_mean) if prior_mean else None,
        prior_spread=_number(prior_spread, "--prior-spread") if prior_spread else None,
        half_life=half_life,
        noise=_number(noise, "--noise") if noise else 0,
        volatility=volatility,
        **options,
    )
    if plot:
        pooled.plot(plot, "comparison" if compare else "forest")
    if as_json:
        print(json.dumps(_as_json(pooled, compare), default=str, indent=2))
    else:
        _print(_tables(pooled, compare), [*pooled.notes, *([f"The plot is in {plot}."] if plot else [])])


def _number(text: str, option: str) -> float:
    from corecast.userfiles import number

    try:
        return number(text.strip())
    except ValueError as error:
        raise CorecastError(f"{option}: {text!r} {error}. Give one such as 0.05 or 5%.") from None


def _pair(text: str) -> tuple[float, float]:
    parts = text.split(";" if ";" in text else ",")
    if len(parts) != 2:
        raise CorecastError("--prior-mean takes a mean and a standard deviation, such as 0.08,0.2.")
    return _number(parts[0], "--prior-mean"), _number(parts[1], "--prior-mean")


def _as_json(pooled: "Pooled", compare: bool) -> dict[str, Any]:
    groups = pooled.summary().to_dicts()
    found = (
        groups[0] | {"forecasts": pooled.forecasters.to_dicts()} if len(groups) == 1 else {"groups": groups}
    )
    more = {
        "backtest": pooled.backtest,
        "record": pooled.record,
        "comparison": pooled.compare() if compare else None,
    }
    found |= {name: rows.to_dicts() for name, rows in more.items() if rows is not None}
    return found | dict(pooled.diagnostics) | {"notes": pooled.notes}


def _tables(pooled: "Pooled", compare: bool) -> dict[str, "pl.DataFrame"]:
    import polars as pl

    count, last = pooled.groups.height, pooled.last(SHOWN)
    summary, found = last.summary(), {}
    if count == 1:
        found["Forecasters"] = pooled.forecasters.select(
            "forecaster", "forecast", "se", "shrunken", "pooling"
        )
        lines = {
            "consensus": ("mean", "lo95", "hi95"),
            "spread of views": ("spread", "spread_lo95", "spread_hi95"),
            "outcome (predictive)": ("predictive_estimate", "predictive_lo95", "predictive_hi95"),
        }
        rows = [(name, *summary.select(columns).row(0)) for name, columns in lines.items()]
        found["Pooled"] = pl.DataFrame(rows, ["figure", "estimate", "95% from", "to"], orient="row")
    else:
        title = f"The last {SHOWN} of {count:,} groups; --json gives all" if count > SHOWN else "Groups"
        found[title] = summary.select(
            *pooled.table.labels.columns[1:],
            "mean",
            "lo95",
            "hi95",
            "spread",
            pl.col("predictive_lo95", "predictive_hi95").name.map(lambda name: name.replace("_", "\n")),
        )
    if "r_hat" in summary:
        found["PyMC"] = summary.select("r_hat", "ess", pl.col("divergences").cast(pl.Int64))
    if compare:
        found["Leaving one out: a higher elpd is better"] = last.compare()
    if pooled.record is not None and pooled.backtest is not None:
        found[f"Track records, in typical errors: up to {SHOWN}, by weight"] = pooled.record.head(SHOWN)
        found["Backtest, out of sample"] = pooled.backtest.drop("width95")
    if pooled.diagnostics:
        found["The record in PyMC"] = pl.DataFrame([dict(pooled.diagnostics)])
    return found


def _assumptions(file: Path, as_json: bool) -> None:
    from corecast.pooling.assumptions import pool_assumptions

    found = pool_assumptions(file)
    if as_json:
        figures = (
            found.summary().select("mean", "mean_sd", "volatility").fill_nan(None).to_dict(as_series=False)
        )
        matrices = {"correlation": found.correlation.tolist(), "covariance": found.covariance.tolist()}
        print(json.dumps({"assets": found.assets} | figures | matrices | {"notes": found.notes}, indent=2))
    else:
        _print({"Means, volatilities and covariances": found.summary().fill_nan(None)}, found.notes)


def _print(tables: Mapping[str, "pl.DataFrame"], notes: list[str]) -> None:
    from rich.console import Console

    from corecast_app.terminal import printable, table

    console = Console()
    for title, rows in tables.items():
        console.print(title, style="bold")
        console.print(table(rows.columns, ([_cell(value) for value in row] for row in rows.rows())), "")
    for note in notes:
        console.print(printable(note), soft_wrap=True)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return "-" if value is None else str(value)
    if 0 < abs(value) < 1e-3:
        return f"{value:.2e}"
    return f"{value:,.{max(0, 4 - int(math.log10(max(abs(value), 1))))}f}"
