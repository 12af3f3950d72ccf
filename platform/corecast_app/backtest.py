"""`corecast backtest`: score a user's dated signal on the home's prices."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corecast.base.errors import CorecastError
from corecast_app.options import Home, flag, option

if TYPE_CHECKING:
    from corecast.returns.backtest import Backtest

# Each figure's label and format
CORRELATIONS = {
    "first_month": ("from", "%Y-%m"),
    "last_month": ("to", "%Y-%m"),
    "rank_ic": ("rank IC", ".3f"),
    "rank_ic_t": ("t", ".1f"),
    "exit_rate": ("stocks that leave a year", ".1%"),
}
HEDGE_FIGURES = {
    "months": ("months", "d"),
    "stocks": ("stocks held", ",.0f"),
    "mean_return": ("return a month, gross", ".2%"),
    "mean_return_t": ("  t", ".1f"),
    "sharpe": ("Sharpe ratio, gross", ".2f"),
    "capm_alpha": ("CAPM alpha, gross", ".2%"),
    "capm_alpha_t": ("  t", ".1f"),
    "alpha": ("factor alpha, gross", ".2%"),
    "alpha_t": ("  t", ".1f"),
    "turnover": ("turnover a month", ".0%"),
    "cost": ("cost a month", ".2%"),
    "net_return": ("return a month, net", ".2%"),
    "net_sharpe": ("Sharpe ratio, net", ".2f"),
    "net_growth": ("compound return a year, net", ".1%"),
}
DECILE_FIGURES = {
    "stocks": ("stocks", ",.0f"),
    "mean_return": ("a month,\ngross", ".2%"),
    "alpha": ("alpha,\ngross", ".2%"),
    "turnover": ("turnover", ".0%"),
    "net_growth": ("compound\na year, net", ".1%"),
}


def backtest(
    file: Annotated[
        Path, typer.Argument(help="A table of ticker or cik, the date it was known, and a signal.")
    ],
    signal: Annotated[str | None, option("The signal's column, if there are several.", "COLUMN")] = None,
    hold: Annotated[
        int | None,
        typer.Option(
            min=1, max=120, metavar="MONTHS", help="How long a row serves. Default: the rows' spacing."
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        option("The chart: .html, .png, .svg or .pdf. Default: backtest.html in the home.", "FILE"),
    ] = None,
    as_json: Annotated[bool, flag("--json", "Print JSON, with each month's returns.")] = False,
    home: Home = None,
) -> None:
    """Score your own signal on the home's prices: rank IC, deciles, turnover, costs and alphas."""
    import corecast
    from corecast.base.plots import save
    from corecast.base.simulated import SIMULATED
    from corecast.returns import backtest as scoring
    from corecast.returns.backtest_chart import TITLE, chart
    from corecast.returns.universe import universe_of
    from corecast.settings import load

    settings, tables = load(home), corecast.open(home)
    with tables.reading():
        companies, series, is_simulated = tables["companies"], tables["market_series"], tables.is_simulated()
        universe = universe_of(tables["prices"], tables["security_prices"], companies)
    if universe.prices.is_empty():
        raise CorecastError(f"{settings.home} has no prices. Add them with `corecast run --prices`.")
    result = scoring.backtest(file, universe, companies, series, settings, signal, hold)
    notes, plot = [SIMULATED] * is_simulated + result.notes, plot or settings.home / "backtest.html"
    save(chart(result, notes), plot, TITLE, settings.inputs)
    if as_json:
        frames = {
            name: getattr(result, name).to_dicts() for name in ("correlations", "portfolios", "monthly")
        }
        print(json.dumps({"signal": result.signal} | frames | {"notes": notes}, default=str, indent=2))
    else:
        _print(result, [*notes, f"The chart is in {plot}."])


def _print(result: "Backtest", notes: list[str]) -> None:
    from rich.console import Console

    from corecast.returns.portfolios import HEDGE
    from corecast_app.terminal import printable, table

    def listed(label: str, rows: Iterable[dict[str, Any]], figures: Mapping[str, tuple[str, str]]) -> Any:
        lines = ([row[label], *(_cell(row[n], spec) for n, (_, spec) in figures.items())] for row in rows)
        return table([label, *(words for words, _ in figures.values())], lines)

    hedges = (
        result.portfolios.filter(portfolio=HEDGE)
        .sort("sample", maintain_order=True, descending=True)
        .to_dicts()
    )
    first = result.portfolios.filter(sample=hedges[0]["sample"], weighting="equal").to_dicts()
    deciles = sorted(
        (row for row in first if row["portfolio"] != HEDGE), key=lambda row: int(row["portfolio"])
    )
    tables = {
        f"{result.signal} and next month's return": listed(
            "sample", result.correlations.to_dicts(), CORRELATIONS
        ),
        "Decile 10 less decile 1": table(
            ["", *(f"{row['sample']},\n{row['weighting']}" for row in hedges)],
            ([words, *(_cell(row[n], spec) for row in hedges)] for n, (words, spec) in HEDGE_FIGURES.items()),
        ),
        f"Deciles of {hedges[0]['sample']} stocks, equal-weighted, over the risk-free rate": listed(
            "portfolio", deciles, DECILE_FIGURES
        ),
    }
    console = Console(highlight=False)
    for title, rows in tables.items():
        console.print(printable(title), style="bold")
        console.print(rows, "")
    factors = [f"The factors are {hedges[0]['factors']}."] if hedges[0]["factors"] else []
    for note in [*factors, *notes]:
        console.print(printable(note), soft_wrap=True)


def _cell(value: Any, spec: str) -> str:
    return "-" if value is None else format(value, spec)
