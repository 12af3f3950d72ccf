"""`corecast show`: from a company's net income to its core earnings, line by line."""

import polars as pl
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from corecast.base.errors import CorecastError
from corecast.base.simulated import SIMULATED
from corecast.report.bridges import NO_CORE, Bridge, read_bridges, read_latest_quarter, read_problems
from corecast.report.wording import Row
from corecast.sources.tickers import stored_ciks
from corecast.store.warehouse import Warehouse
from corecast_app.show_forecast import forecast_lines
from corecast_app.terminal import printable

WIDTH = 110


def show(console: Console, warehouse: Warehouse, name: str, year: int | None, method: str | None) -> None:
    """Print a company's bridges for a year, and the forecast that was made from it."""
    company = warehouse["companies"].filter(cik=stored_ciks(warehouse, [name])[0]).row(0, named=True)
    console.print(printable(_title(company)), style="bold")
    shown = print_bridges(console, warehouse, company["cik"], year, method)
    if year is None and method is None and (quarter := read_latest_quarter(warehouse, company["cik"])):
        _print_bridge(console, Bridge(quarter))
        console.print()
    for line in forecast_lines(warehouse, company["cik"], shown):
        console.print(printable(line), style="" if line.startswith(" ") else "bold", soft_wrap=True)


def print_bridges(
    console: Console, warehouse: Warehouse, cik: int, year: int | None, method: str | None
) -> int:
    """Print each method's bridge for the year, by default the latest. Gives that year."""
    cores, problems = read_bridges(warehouse, cik), read_problems(warehouse, cik)
    method = method and method.strip().lower()
    chosen = cores.filter(method=method) if method else cores
    chosen = chosen.filter(pl.col("fiscal_year") == (year or pl.col("fiscal_year").max()))
    if chosen.is_empty():
        raise CorecastError(_why_none(cores, problems, year, method))
    for core in chosen.iter_rows(named=True):
        _print_bridge(console, Bridge(core))
        link = core["url"] or (core["path"] and warehouse.home / core["path"])
        console.print(printable(f"Filing: {link or core['accession']}\n"), soft_wrap=True)
    shown = chosen["fiscal_year"][0]
    later = (pl.col("fiscal_year") > shown) & (year is None)
    for each, note in (
        problems.filter((pl.col("fiscal_year") == shown) | later).select("method", "note").rows()
    ):
        if method in (None, each) or each is None:
            console.print(printable(note), soft_wrap=True)
    return int(shown)


def _title(company: Row) -> str:
    names = " ".join(filter(None, (company["ticker"], company["name"], f"(CIK {company['cik']})")))
    return f"{SIMULATED}. {names}" if company["simulated"] else names


def _why_none(cores: pl.DataFrame, problems: pl.DataFrame, year: int | None, method: str | None) -> str:
    asked = "".join([f" by {method!r}" if method else "", f" for fiscal {year}" if year else ""])
    spans = (
        cores.group_by("method").agg(first=pl.min("fiscal_year"), last=pl.max("fiscal_year")).sort("method")
    )
    held = ", ".join(f"{name} for {first} to {last}" for name, first, last in spans.rows())
    reasons = problems.filter(fiscal_year=year) if year else problems
    reasons = reasons.filter(method=method) if method else reasons
    why = (
        f" The last problem: {printable(reasons['reason'][-1]).plain.rstrip('.')}." if reasons.height else ""
    )
    advice = f"It has {held}." if held else NO_CORE
    return f"This company has no core earnings{asked}.{why} {advice}"


def _print_bridge(console: Console, bridge: Bridge) -> None:
    width = min(console.width, WIDTH)
    console.print(f"\n{bridge.title}", style="bold")
    console.print(printable(bridge.about), soft_wrap=True)
    for line in bridge.lines():
        grid = Table.grid(expand=True, padding=(0, 2))
        grid.add_column(overflow="fold", ratio=1)
        grid.add_column(justify="right", no_wrap=True)
        indent, style = ("", "bold") if line.is_total else ("  ", "")
        grid.add_row(printable(indent + line.label), line.amount, style=style)
        console.print(grid, width=width)
        for words in line.details:
            text = printable(" ".join(words.split()))
            console.print(Padding(text, (0, 12, 0, 4)), width=width, overflow="fold")
    for words in filter(None, (bridge.trailing, bridge.beside_adjusted, *bridge.rejections)):
        console.print(printable(words))
