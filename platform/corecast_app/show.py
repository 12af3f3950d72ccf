"""`corecast show`: from a company's net income to its core earnings, line by line."""

from typing import Any

import polars as pl
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from corecast.errors import CorecastError
from corecast.sources.names import look_up
from corecast.userfiles import whole_number
from corecast.warehouse import Warehouse
from corecast_app.show_forecast import forecast_lines
from corecast_app.summary import printable

Row = dict[str, Any]
WIDTH = 110
ABOUT = {
    "grounded": "{model} found the items, and code checked each quote against the filing and did the sums.",
    "sequential": "{model}'s own figure, after three calls. Nothing is checked, and no tax is applied.",
    "lazy": "{model}'s own figure, after one call. Nothing is checked.",
    "xbrl": "It sees only standard tags, and can miss an item told in words or under the filer's own tag.",
}


def show(console: Console, warehouse: Warehouse, name: str, year: int | None, method: str | None) -> None:
    company = find_company(warehouse, name)
    console.print(printable(_title(company)), style="bold")
    shown = print_bridges(console, warehouse, company, year, method)
    for line in forecast_lines(warehouse, company["cik"], shown):
        console.print(printable(line), style="" if line.startswith(" ") else "bold", soft_wrap=True)


def find_company(warehouse: Warehouse, name: str) -> Row:
    """By ticker or CIK, in any spelling that `corecast run` takes."""
    companies = warehouse["companies"]
    try:
        cik: int | None = whole_number(name.strip())
    except ValueError:
        cik = look_up([name], dict(companies.select("ticker", "cik").drop_nulls().rows())).get(name)
    if cik not in set(companies["cik"]):
        raise CorecastError(
            f"{warehouse.home} has no company {name!r}. Give its CIK, or add it with `corecast run`."
        )
    return companies.filter(cik=cik).row(0, named=True)


def print_bridges(
    console: Console, warehouse: Warehouse, company: Row, year: int | None, method: str | None
) -> int:
    """Every method's bridge for the year, by default the latest. Gives that year."""
    cores = warehouse.query(
        """
        SELECT e.*, r.model, coalesce(d.url, f.url) AS url, d.path FROM core_earnings e
        LEFT JOIN core_readings r USING (cik, fiscal_year, method)
        LEFT JOIN documents d ON (d.cik, d.accession) = (e.cik, e.accession)
        LEFT JOIN filings f ON (f.cik, f.accession) = (e.cik, e.accession)
        WHERE e.cik = ? ORDER BY method
        """,
        [company["cik"]],
    )
    method = method and method.strip().lower()
    chosen = cores.filter(method=method) if method else cores
    chosen = chosen.filter(pl.col("fiscal_year") == (year or pl.col("fiscal_year").max()))
    problems = warehouse.query(
        """
        SELECT fiscal_year, method, reason FROM problems
        WHERE cik = ? AND asset IN ('core_readings', 'fundamentals') ORDER BY ALL
        """,
        [company["cik"]],
    )
    if chosen.is_empty():
        raise CorecastError(_why_none(cores, problems, year, method))
    for core in chosen.iter_rows(named=True):
        _print_bridge(console, warehouse, core, company["simulated"])
    shown = chosen["fiscal_year"][0]
    later = (pl.col("fiscal_year") > shown) & (year is None)
    about = problems.filter((pl.col("fiscal_year") == shown) | later)
    for fiscal_year, each, reason in about.rows():
        if method in (None, each) or each is None:
            note = f"Note on fiscal {fiscal_year}, {each or 'XBRL'}: {reason.rstrip('.')}."
            console.print(printable(note), soft_wrap=True)
    return int(shown)


def _title(company: Row) -> str:
    names = " ".join(filter(None, (company["ticker"], company["name"], f"(CIK {company['cik']})")))
    return f"SIMULATED DATA. {names}" if company["simulated"] else names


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
    advice = f"It has {held}." if held else "Name it in `corecast run`, with --llm if its 10-Ks have no XBRL."
    return f"This company has no core earnings{asked}.{why} {advice}"


def _print_bridge(console: Console, warehouse: Warehouse, core: Row, is_simulated: bool) -> None:
    items, rejected = (
        warehouse.query(
            f"FROM {table} WHERE cik = ? AND fiscal_year = ? AND method = ? ORDER BY position",
            [core["cik"], core["fiscal_year"], core["method"]],
        ).rows(named=True)
        for table in ("core_adjustments", "core_rejections")
    )
    size = max(abs(each) for each in (core["net_income"], *(item["amount"] for item in items)))
    unit, scale = ("millions", 1e6) if size >= 1e7 else ("thousands", 1e3)

    def money(dollars: float, sign: str = "") -> str:
        return format(dollars / scale, f"{sign},.1f")

    def line(words: str, amount: str, style: str = "") -> None:
        grid = Table.grid(expand=True, padding=(0, 2))
        grid.add_column(overflow="fold", ratio=1)
        grid.add_column(justify="right", no_wrap=True)
        grid.add_row(printable(words), amount, style=style)
        console.print(grid, width=min(console.width, WIDTH))

    def detail(words: str) -> None:
        text = printable(" ".join(words.split()))
        console.print(Padding(text, (0, 12, 0, 4)), width=min(console.width, WIDTH), overflow="fold")

    method = core["method"].partition("_")[0]
    ended = f", the year ended {core['period_end']:%d %b %Y}" if core["period_end"] else ""
    console.print(f"\nFiscal {core['fiscal_year']}{ended}, by the {core['method']} method", style="bold")
    console.print(printable(ABOUT[method].format(model=core["model"])), soft_wrap=True)
    line(f"Net income, in {unit} of dollars", money(core["net_income"]), "bold")
    for item in items:
        line(f"  {item['description']}", money(item["amount"] - item["tax_effect"], "+"))
        detail(f"{money(item['amount'], '+')}, taxed at {abs(item['tax_rate']):.1%}: {item['tax_reason']}")
        detail(f"“{item['evidence']}”" if method == "grounded" else item["evidence"])
    if not items:
        line(
            "  Non-recurring items",
            "none tagged" if method == "xbrl" else "none accepted" if rejected else "none found",
        )
    line("Core earnings", money(core["core_earnings"]), "bold")
    line("Core EPS, in dollars", "unknown" if core["core_eps"] is None else f"{core['core_eps']:,.2f}")
    for item in rejected:
        console.print(printable(f"Rejected: {item['description']}, {item['printed']}: {item['reason']}."))
    link = core["url"] if core["url"] and not is_simulated else core["path"] and warehouse.home / core["path"]
    console.print(printable(f"Filing: {link or core['accession']}\n"), soft_wrap=True)
