"""From companyfacts JSON to quarterly and trailing statements, against edgartools, on every 15th company.

uv run --with edgartools==6.6.0 python benchmarks/statements/speed.py companyfacts.zip simfin_annual.csv
"""

import os
import sys
import time
from datetime import date
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"

import peer
import polars as pl
from vendor import compare, summary

from corecast.sources.archive import open_archive
from corecast.xbrl.facts import read_files
from corecast.xbrl.statements.table import statements
from corecast.xbrl.tables import XBRL_FACTS


def ours(files):
    return statements(XBRL_FACTS.conform(read_files(files, date.max)[0]))[0]


def theirs(files):
    for file in files.values():
        peer.quarterly_and_trailing(file.read())


def seconds_each(work, batches):
    began = time.process_time()
    for files in batches:
        work(files)
    return (time.process_time() - began) / sum(map(len, batches))


if __name__ == "__main__":
    files = dict(list(open_archive(Path(sys.argv[1])).files.items())[::15])
    singly = [{cik: file} for cik, file in files.items()]
    for work in (ours, theirs):
        work(singly[0])
    peers = seconds_each(theirs, singly)
    print(f"edgartools: {1000 * peers:.0f} CPU ms a company")
    for label, batches in {f"{len(files)} at a time": [files], "one at a time": singly}.items():
        spent = seconds_each(ours, batches)
        print(f"corecast, {label}: {1000 * spent:.0f} CPU ms a company, {peers / spent:.1f}x")

    years = {
        "corecast": ours(files).filter(span="year"),
        "edgartools": pl.DataFrame(
            [row for cik, file in files.items() for row in peer.annual_lines(cik, file.read())],
            infer_schema_length=None,
        ),
    }
    for label, rows in years.items():
        print(f"{label}: {summary(compare(rows, Path(sys.argv[2])))}")
