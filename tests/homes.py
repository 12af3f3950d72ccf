"""Run the real commands on a home, and compare what homes hold."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import dagster as dg
import pytest
from polars.testing import assert_frame_equal

import corecast
from corecast.home.tables import TABLES
from corecast_app import cli

BIN = Path(sys.executable).parent
RESULTS = [name for name in TABLES if name not in ("ledger", "fact_files", "documents", "return_simulations")]
FORECASTS = ["forecasts", "direction_predictions", "earnings_forecasts", "pooled_forecasts"]


def command(*arguments, fails=False, **variables):
    """Run `corecast` in this process, with Dagster's records in memory, and give all that it printed."""
    printed = io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(printed), redirect_stderr(printed):
        for name, value in variables.items():
            patch.setenv(name, str(value))
        patch.setattr(sys, "argv", ["corecast", *map(str, arguments)])
        patch.setattr(cli.log, "handlers", [])
        patch.setattr(dg.DagsterInstance, "from_config", lambda _: dg.DagsterInstance.ephemeral())
        with pytest.raises(SystemExit) as end:
            cli.main()
    output = printed.getvalue() + str(end.value.code or "")
    assert bool(end.value.code) == fails, output
    return output


def program(name, *arguments, **variables):
    """The same for an installed program, in a process of its own."""
    done = subprocess.run(
        [BIN / name, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0 and "Traceback" not in done.stdout, done.stdout
    return done.stdout


def options(sources):
    return [part for name, path in sources.items() for part in (f"--{name}", path)]


def assert_same(home, other, tables=RESULTS, where=True):
    for name in tables:
        ours, theirs = (corecast.open(each)[name].filter(where) for each in (home, other))
        assert_frame_equal(ours, theirs, check_exact=True)


def cut(archive, day, to, keep=slice(None)):
    """Copy a companyfacts zip without anything filed after the day."""
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(to, "w") as copy:
        for name in sorted(source.namelist())[keep]:
            company = json.loads(source.read(name))
            for concept in (
                concept for concepts in company["facts"].values() for concept in concepts.values()
            ):
                for unit, rows in concept["units"].items():
                    concept["units"][unit] = [row for row in rows if row["filed"] <= str(day)]
            copy.writestr(name, json.dumps(company))
    return to
