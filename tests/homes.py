"""Run the real commands on a home, and compare what homes hold."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from polars.testing import assert_frame_equal

import corecast
from corecast.tables import TABLES

BIN = Path(sys.executable).parent
RESULTS = [name for name in TABLES if name not in ("ledger", "fact_files", "documents")]
FORECASTS = ["direction_predictions", "earnings_forecasts", "pooled_forecasts"]


def command(*arguments, program="corecast", fails=False, **variables):
    """Gives all that the command printed."""
    done = subprocess.run(
        [BIN / program, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == fails and "Traceback" not in done.stdout, done.stdout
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
