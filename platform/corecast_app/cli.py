"""The `corecast` command. Each subcommand imports only what it needs."""

import errno
import io
import logging
import os
import sqlite3
import sys
from pathlib import Path
from typing import Annotated

import typer

from corecast.base.errors import CorecastError
from corecast_app.backtest import backtest
from corecast_app.changes import changes
from corecast_app.export import export
from corecast_app.options import Home, flag, option
from corecast_app.pool import pool
from corecast_app.report import report
from corecast_app.terminal import PlainLog, plain
from corecast_app.workbook import workbook

app = typer.Typer(
    help="Core earnings and out-of-sample forecasts from SEC 10-K filings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
log = logging.getLogger("corecast")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"corecast {version('corecast')}")
        raise typer.Exit


@app.callback()
def common(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version)
    ] = False,
) -> None: ...


@app.command()
def run(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="TICKER, CIK or @FILE", help="Companies whose documents are read too."),
    ] = None,
    panel: Annotated[
        str | None,
        option(
            "Train on the N largest companies, all or none. A new home given names uses the shipped fit, "
            "and any other 500.",
            "N",
        ),
    ] = None,
    years: Annotated[
        str | None, option("Fiscal years of documents and forecasts, such as 2012-2024.", "SPAN")
    ] = None,
    select: Annotated[
        str | None, option("Only these assets, in Dagster's selection syntax.", "ASSETS")
    ] = None,
    as_of: Annotated[
        str | None, option("Ignore everything filed after this day, until --as-of none.", "YYYY-MM-DD")
    ] = None,
    predecessor: Annotated[
        list[str] | None, option("A company's earlier CIK, whose history it goes on: BLK=1364742.", "NEW=OLD")
    ] = None,
    facts: Annotated[
        Path | None, option("A local companyfacts.zip or folder, which is then the panel.")
    ] = None,
    companies: Annotated[Path | None, option("A CSV of cik, ticker and sic.")] = None,
    filings: Annotated[Path | None, option("A folder of 10-Ks and 10-Qs, instead of EDGAR's.", "DIR")] = None,
    prices: Annotated[Path | None, option("Stock prices: a CSV or Parquet file, or a folder.")] = None,
    splits: Annotated[Path | None, option("A CSV of ticker, date and ratio.")] = None,
    links: Annotated[Path | None, option("A CSV of ticker or permno, cik, start and end.")] = None,
    universe: Annotated[
        str | None, option("The stocks of the return models: panel (at first), or all of --prices.", "WHICH")
    ] = None,
    factors: Annotated[Path | None, option("A monthly file of Kenneth French's, or a folder.")] = None,
    macro: Annotated[Path | None, option("Welch and Goyal's monthly predictors, as CSV.")] = None,
    characteristics: Annotated[Path | None, option("Your own monthly stock characteristics.")] = None,
    analysts: Annotated[Path | None, option("Analysts' dated EPS forecasts or price targets.")] = None,
    plugin: Annotated[Path | None, option("A Python file with your own features, models or assets.")] = None,
    labels: Annotated[Path | None, option("A CSV of labelled non-recurring items to score against.")] = None,
    overrides: Annotated[
        Path | None, option("A CSV that drops, changes or adds non-recurring items.")
    ] = None,
    llm: Annotated[
        str | None, option("Pay a model to read these companies' 10-Ks: grounded,sequential,lazy.", "METHODS")
    ] = None,
    llm_quarters: Annotated[
        bool,
        flag("--llm-quarters", "With --llm grounded: also the 10-Qs since the last 10-K, or in --years."),
    ] = False,
    reread: Annotated[
        bool, flag("--reread", "With --llm: ask again where a new release asks better.")
    ] = False,
    max_cost: Annotated[str | None, option("The most that --llm may spend (2 at first).", "DOLLARS")] = None,
    batch: Annotated[bool, flag("--batch", "Use the Batch API, at half the price.")] = False,
    export_requests: Annotated[Path | None, option("Write --llm's requests as JSONL; send none.")] = None,
    import_replies: Annotated[Path | None, option("Take --llm's replies from JSONL; send nothing.")] = None,
    home: Home = None,
) -> None:
    """From filings to scored forecasts. Repeats only what has changed."""
    from corecast import settings
    from corecast.core_earnings.readings.order import order_from
    from corecast_app import run as command

    chosen = settings.load(**{name: context.params.get(name) for name in settings.Settings.model_fields})
    if chosen.facts and panel and chosen.wants_panel:
        log.warning("--facts is the panel, so --panel %s is not used.", panel)
    order = order_from(
        chosen, llm, bool(names), filings, years, llm_quarters, reread, batch, export_requests, import_replies
    )
    command.run(chosen, names or [], select, order, predecessor or [])


@app.command()
def demo(
    home: Annotated[
        Path | None, option("The data folder. Default: CORECAST_HOME, or ./corecast-demo.", "DIR")
    ] = None,
) -> None:
    """Run everything offline, on a simulated market written in EDGAR's formats."""
    from corecast_app import run as command
    from corecast_app.demo import SHOWN, prepare

    command.run(prepare(home), [SHOWN])


@app.command()
def show(
    names: Annotated[list[str], typer.Argument(metavar="TICKER, CIK or NAME", help="Companies of the home.")],
    year: Annotated[int | None, option("Only this fiscal year's bridges, and its forecast.", "YEAR")] = None,
    method: Annotated[
        str | None, option("Only xbrl, filing, grounded, sequential, lazy or user.", "METHOD")
    ] = None,
    home: Home = None,
) -> None:
    """A company's page: results, valuation, forecasts, and core earnings with their evidence."""
    from rich.console import Console

    import corecast
    from corecast_app import show as command

    command.show(Console(highlight=False), corecast.open(home), names, year, method)


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
    home: Home = None,
) -> None:
    """Open Dagster's UI and daemon on a home."""
    from corecast import settings
    from corecast.core_earnings.readings.order import scheduled_order
    from corecast_app.instance import dagster_home, serve

    chosen = settings.load(home)
    if order := scheduled_order(chosen):
        log.info("Each day, %s may spend from $%g a month.", ",".join(order.methods), chosen.monthly_cost)
    folder = chosen.home
    os.environ.update(CORECAST_SCHEDULE=chosen.schedule)
    os.environ.update(CORECAST_HOME=str(folder), DAGSTER_HOME=str(dagster_home(folder)))
    log.info("The UI for %s is starting at http://127.0.0.1:%d. Ctrl-C stops it.", folder, port)
    raise typer.Exit(serve(port))


@app.command()
def read(
    file: Annotated[
        Path, typer.Argument(help="A 10-K or 10-Q: its document, full submission or XBRL instance.")
    ],
    item: Annotated[
        str | None,
        option(
            "Print one Item: 7 or 1A of a 10-K, I-2 or II-1A of a 10-Q, mda or statements of either.", "ITEM"
        ),
    ] = None,
    facts: Annotated[bool, flag("--facts", "Print the numeric facts as CSV.")] = False,
    evidence: Annotated[bool, flag("--evidence", "Print what --llm grounded sends of a 10-K.")] = False,
) -> None:
    """Print one filing as clean text. Needs no warehouse."""
    from corecast_app.read import render

    sys.stdout.buffer.write(plain(render(file, item, facts, evidence)).encode())


app.command()(pool)
app.command()(backtest)
app.command()(report)
app.command()(changes)
app.command()(export)
app.command()(workbook)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the terminal cannot spell
    handler = logging.StreamHandler()
    handler.setFormatter(PlainLog())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app()
    except Exception as error:
        # Dagster wraps what a resource raises, and what a full disk does to its own records.
        cause: BaseException | None = error
        while cause and not isinstance(cause, CorecastError | OSError | sqlite3.OperationalError):
            cause = cause.__cause__
        if cause is None:
            raise
        is_disk = isinstance(cause, sqlite3.Error) or getattr(cause, "errno", None) == errno.ENOSPC
        sys.exit(plain(f"Error: {cause}") + ". If the disk is full, free it and run again." * is_disk)
