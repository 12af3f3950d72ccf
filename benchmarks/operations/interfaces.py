"""Time each feature through the command line, Dagster and Python, on a small and a large input.

uv run python benchmarks/operations/interfaces.py SMALL_HOME LARGE_HOME SMALL_10K LARGE_10K

Each home must have had a complete run, with prices. They are copied first. Times are medians, in seconds;
Python's leave out the imports.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median

import dagster as dg
import duckdb
import numpy as np
import polars as pl

import corecast

BIN = Path(sys.executable).parent
FOLDER = Path(tempfile.mkdtemp())


def seconds(work, times=3):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return round(median(once() for _ in range(times)), 3)


def command(name, *arguments, times=3, before=lambda: None):
    def work():
        before()
        subprocess.run([BIN / name, *map(str, arguments)], check=True, capture_output=True)

    return seconds(work, times)


def forecasts_to_pool(groups):
    draws = np.random.default_rng(0).normal(0.08, 0.03, 8 * groups)
    rows = pl.DataFrame({"forecast": draws}).with_columns(
        group=pl.int_range(pl.len()) // 8, forecaster=pl.format("f{}", pl.int_range(pl.len()) % 8), se=0.02
    )
    rows.write_csv(path := FOLDER / "forecasts.csv")
    return path


def random_signal(tables):
    rows = tables.query("SELECT cik, month AS date FROM prices")
    rows.with_columns(signal=np.random.default_rng(0).random(rows.height)).write_csv(
        path := FOLDER / "signal.csv"
    )
    return path


def override(cik, period_end):
    """Add an item of another amount at each call."""
    row = f"{cik},{period_end},add,Fire,{time.time_ns() % 10**6},casualty"
    (FOLDER / "overrides.csv").write_text(f"company,period_end,action,item,amount,category\n{row}\n")


def features(home, filing, groups):
    """Each feature, with its seconds through the command line, Dagster and Python."""
    os.environ.update(CORECAST_HOME=str(home), DAGSTER_HOME=str(home / "dagster"))
    tables, pooled = corecast.open(), forecasts_to_pool(groups)
    first, last = tables.query("SELECT min(fiscal_year), max(fiscal_year) FROM filings").row(0)
    cik, period_end = tables.query("SELECT cik, period_end FROM fundamentals ORDER BY known_at").row(-1)
    day = f"{last - 1}-01-01"

    def materialize(asset, *years, **options):
        arguments = ("asset", "materialize", "-m", "corecast_app.definitions", "--select", asset, *years)
        return command("dagster", *arguments, times=1, **options)

    def redone(asset):
        def forget():
            with duckdb.connect(tables.path) as connection:
                connection.execute("DELETE FROM ledger WHERE asset = ?", [asset])

        by_command = command("corecast", "run", "--select", asset, times=1, before=forget)
        return f"{asset} again", by_command, materialize(asset, *span, before=forget), None

    command("corecast", "run", times=1)  # the copy's files have new paths
    span = ("--partition-range", f"{first}...{last}")
    yield "run, nothing new", command("corecast", "run"), materialize("*", *span), None
    yield from map(redone, ("statements", "core_earnings", "forecasts"))
    new_item = partial(override, cik, period_end)
    overridden = command("corecast", "run", "--overrides", FOLDER / "overrides.csv", before=new_item)
    yield "a new override", overridden, materialize("*", *span, before=new_item), None
    yield "report", command("corecast", "report"), materialize("report"), seconds(corecast.write_report)
    yield "show", command("corecast", "show", cik), None, None
    yield "changes", command("corecast", "changes", "--since", day), None, None
    to = FOLDER / "book.xlsx"
    yield (
        "workbook",
        command("corecast", "workbook", cik, "--to", to),
        None,
        seconds(partial(tables.workbook, cik, to)),
    )
    to = FOLDER / "latest.csv"
    by_command = command("corecast", "export", "latest", "--as-of", day, "--to", to)
    yield (
        "latest, as of a day",
        by_command,
        None,
        seconds(partial(tables.export, "latest", to, as_of=date.fromisoformat(day))),
    )
    yield "backtest", command("corecast", "backtest", random_signal(tables)), None, None
    yield (
        "read",
        command("corecast", "read", filing),
        None,
        seconds(lambda: corecast.read_filing(filing).text),
    )
    yield "pool", command("corecast", "pool", pooled), None, seconds(lambda: corecast.pool(pooled).summary())
    for suffix in (".csv", ".parquet", ".dta", ".xlsx"):
        to = FOLDER / f"core{suffix}"
        by_command = command("corecast", "export", "core_earnings", "--to", to)
        yield f"export {suffix}", by_command, None, seconds(partial(tables.export, "core_earnings", to))


def assets(home):
    """The seconds of each asset in the home's longest build."""
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        builds = instance.get_run_records(dg.RunsFilter(job_name="build_tables"))
        longest = max(builds, key=lambda run: (run.end_time or 0) - (run.start_time or 0))
        steps = instance.get_run_step_stats(longest.dagster_run.run_id)
    return [(step.step_key, round(step.end_time - step.start_time, 1)) for step in steps]


if __name__ == "__main__":
    small_home, large_home, small_filing, large_filing = (Path(each).resolve() for each in sys.argv[1:])
    print("floor: Python, polars and DuckDB", command("python", "-c", "import polars, duckdb"))
    print("floor: Python and Dagster", command("python", "-c", "import dagster"))
    print("--help", command("corecast", "--help"))
    for size, home, *inputs in (
        ("small", small_home, small_filing, 1),
        ("large", large_home, large_filing, 10_000),
    ):
        print(
            f"\n{size}: assets", *(f"{name} {took}" for name, took in assets(home) if took >= 0.5), sep=", "
        )
        print(f"{size}: command line, Dagster, Python")
        for row in features(shutil.copytree(home, FOLDER / size), *inputs):
            print("{:20}{!s:>8}{!s:>8}{!s:>8}".format(*(cell or "" for cell in row)), flush=True)
    shutil.rmtree(FOLDER)
