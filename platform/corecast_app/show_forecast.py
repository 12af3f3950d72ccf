"""The forecast part of `corecast show`."""

from collections.abc import Iterator

from corecast.report.wording import money
from corecast.report.years import SHARES, forecast_caveat, forecast_title, forecasts, read_years, why_stale
from corecast.store.warehouse import Warehouse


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

    later = warehouse.query(
        """SELECT span, fiscal_quarter, period_end, net_income, net_income_prior FROM statements
        WHERE cik = ? AND fiscal_year = ? AND form LIKE '10-Q%' ORDER BY period_end, span""",
        [cik, fiscal_year + 1],
    ).drop_nulls("net_income")
    if later.height:
        yield "Net income reported since, which the forecast did not see"
    for quarter in later.filter(span="quarter").to_dicts():
        number, end, income, before = (quarter[name] for name in later.columns[1:])
        comparison = "" if before is None else f" ({money(before)} a year before)"
        yield f"  Quarter {number}, to {end}: {money(income)}{comparison}"
    for year in later.filter(span="ttm").tail(1).to_dicts():
        yield f"  Trailing twelve months, to {year['period_end']}: {money(year['net_income'])}"
