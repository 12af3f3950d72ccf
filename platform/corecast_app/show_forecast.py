"""The forecast part of `corecast show`."""

from collections.abc import Iterator
from typing import Any

from corecast.warehouse import Warehouse
from corecast.xbrl.trailing import since


def forecast_lines(warehouse: Warehouse, cik: int, fiscal_year: int) -> Iterator[str]:
    def first(table: str, condition: str) -> dict[str, Any] | None:
        rows = warehouse.query(
            f"FROM {table} WHERE cik = ? AND fiscal_year = ? AND {condition}", [cik, fiscal_year]
        )
        return rows.row(0, named=True) if rows.height else None

    income, eps = (
        first("pooled_forecasts", f"method = 'corecast' AND target = '{t}'") for t in ("net_income", "eps")
    )
    if not income:
        why = first(
            "problems", "asset IN ('fundamentals', 'earnings_forecasts') AND reason LIKE '%no forecast%'"
        )
        yield f"No forecast from this year: {why['reason'] if why else 'no run has made one'}."
        return
    yield f"Forecast for the year ending {income['target_period_end']:%b %Y}, made on {income['known_at']}"
    for label, row, shown in (("Net income", income, _millions), ("Diluted EPS", eps, "${:,.2f}".format)):
        if row:
            interval = (
                "no interval"
                if row["lo80"] is None
                else f"80% range {shown(row['lo80'])} to {shown(row['hi80'])}"
            )
            yield f"  {label}: {shown(row['estimate'])} ({interval})"
    if level := first("earnings_forecasts", "model = 'corecast'"):
        yield f"    Drivers: {level['drivers']}"
    else:
        yield "    From baselines alone: too few companies to train on."
    if rise := first("direction_predictions", "model = 'corecast' AND target = 'eps_up'"):
        yield f"  Chance that EPS rises: {rise['probability']:.0%}"
        yield f"    Drivers: {rise['drivers']}"

    year = warehouse.query("FROM fundamentals WHERE cik = ? AND fiscal_year = ?", [cik, fiscal_year])
    facts = warehouse.query(
        "FROM xbrl_facts WHERE cik = ? AND form LIKE '10-Q%' AND fiscal_year >= ?", [cik, fiscal_year]
    )
    for later in since(year, facts).to_dicts():
        yield "Net income reported since, which the forecast did not see"
        yield f"  Year to date, {3 * later['quarters']} months: {_millions(later['to_date'])}"
        if later["trailing"] is not None:
            yield f"  The same months a year before: {_millions(later['year_before'])}"
            yield f"  Trailing twelve months: {_millions(later['trailing'])}"


def _millions(dollars: float) -> str:
    return f"{'-' * (dollars < 0)}${abs(dollars) / 1e6:,.1f}m"
