"""`corecast show`: a company's page."""

from collections.abc import Sequence

import polars as pl
from rich.console import Console

from corecast.report.company import read_companies
from corecast.report.company_page import company_page, year_page
from corecast.report.valuation import Industries
from corecast.screen.finding import find_ciks
from corecast.screen.industries import industry
from corecast.screen.latest import read_latest
from corecast.settings import load
from corecast.store.warehouse import Warehouse
from corecast_app.layout import print_page


def show(
    console: Console, warehouse: Warehouse, names: Sequence[str], year: int | None, method: str | None
) -> None:
    """Print each company's page or, with a `year` or `method`, only those bridges."""
    ciks, method = find_ciks(warehouse, names), method and method.strip().lower()
    if year or method:
        pages = [year_page(company, year, method) for company in read_companies(warehouse, ciks, year)]
    else:
        own = industry(pl.col("sic"))
        alike = warehouse["companies"].filter(own.is_in(own.filter(pl.col("cik").is_in(ciks)).implode()))
        industries = Industries(read_latest(warehouse, alike["cik"].to_list()))
        today = load(warehouse.home).today
        pages = [company_page(company, industries, today) for company in read_companies(warehouse, ciks)]
    for n, page in enumerate(pages):
        console.line(2 * bool(n))
        print_page(console, page)
