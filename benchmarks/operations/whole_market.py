"""Time a run on copies of a companyfacts archive under new CIKs, and watch the memory of all its processes.

    uv run python benchmarks/operations/whole_market.py companyfacts.zip companies.csv COPIES [OPTION...]

Copies of a company leak into each other's held-out fits, so the run's scores mean nothing.
"""

import re
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

STEP = 10_000_000


def multiply(archive, companies, copies, folder):
    with (
        zipfile.ZipFile(archive) as source,
        zipfile.ZipFile(folder / "facts.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            body = source.read(name)
            for cik in range(int(name[3:13]), copies * STEP, STEP):
                target.writestr(
                    f"CIK{cik:010d}.json", re.sub(rb'"cik": ?"?\d+"?', b'"cik":%d' % cik, body, count=1)
                )
    listed = pl.read_csv(companies).select("cik", "name", "sic")
    pl.concat(listed.with_columns(pl.col("cik") + n * STEP) for n in range(copies)).write_csv(
        folder / "companies.csv"
    )


def memory(process):
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total


if __name__ == "__main__":
    archive, companies, copies, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        multiply(archive, companies, int(copies), folder)
        sources = ["--facts", folder / "facts.zip", "--companies", folder / "companies.csv", "--home", folder]
        began, peak = time.monotonic(), 0
        run = subprocess.Popen([Path(sys.executable).with_name("corecast"), "run", *sources, *options])
        while run.poll() is None:
            peak = max(peak, memory(psutil.Process(run.pid)))
            time.sleep(0.2)
        print(f"{copies} copies: {time.monotonic() - began:.0f} s, at most {peak / 1e9:.1f} GB")
