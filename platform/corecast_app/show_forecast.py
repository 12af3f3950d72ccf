"""The forecast part of `corecast show`."""

from collections.abc import Iterator

from corecast.report.wording import money
from corecast.report.years import SHARES, forecast_caveat, forecast_title, forecasts, read_years, why_stale
from corecast.store.warehouse import Warehouse
from corecast.xbrl.trailing import reported_since


def forecast_lines(warehouse: Warehouse, cik: int, fiscal_year: int) -> Iterator[str]:
    """The forecast made from a year's 10-K, and the net income that 10-Qs have reported since."""
    years = read_years(warehouse, [cik])
    shown = years.filter(fiscal_year=fiscal_year).row(0, named=True)
    if shown["stale"] and fiscal_year == years["fiscal_year"].max():
        yield f"Stale. {why_stale(shown)}"
    yield forecast_title(shown)
    if not shown["next_net_income"]:
        return
    for label, estimate, remark, drivers in forecasts(shown):
        yield f"  {label}: {estimate}" + (f" ({remark})" if remark else "")
        if drivers:
            yield f"    Drivers: {drivers}"
    if caveat := forecast_caveat(shown):
        yield f"  {caveat}"
    yield f"  {SHARES}"

    year = warehouse.query("FROM fundamentals WHERE cik = ? AND fiscal_year = ?", [cik, fiscal_year])
    facts = warehouse.query(
        "FROM xbrl_facts WHERE cik = ? AND form LIKE '10-Q%' AND fiscal_year >= ?", [cik, fiscal_year]
    )
    for later in reported_since(year, facts).to_dicts():
        yield "Net income reported since, which the forecast did not see"
        yield f"  Year to date, {3 * later['quarters']} months: {money(later['to_date'])}"
        if later["trailing"] is not None:
            yield f"  The same months a year before: {money(later['year_before'])}"
            yield f"  Trailing twelve months: {money(later['trailing'])}"
