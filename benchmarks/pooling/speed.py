"""Groups pooled a second by each engine, on simulated groups of eight, and the command's time to answer.

uv run python benchmarks/pooling/speed.py
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import corecast

GROUPS, SIZE, SAMPLED = 10_000, 8, 3


def timed(rows: pl.DataFrame, **options: str) -> float:
    started = time.process_time()
    corecast.pool(rows, **options).summary()
    return time.process_time() - started


random, count = np.random.default_rng(0), GROUPS * SIZE
se = random.uniform(0.02, 0.12, count)
rows = pl.DataFrame(
    {
        "group": np.arange(count) // SIZE,
        "forecaster": np.arange(count) % SIZE,
        "forecast": random.normal(0.04, np.hypot(se, 0.04)),
        "se": se,
    }
)
exact = timed(rows)
print(f"exact: {GROUPS:,} groups in {exact:.2f} CPU s")
timed(rows.head(SIZE), engine="pymc")  # imports and compiles, which is not counted
sampled = timed(rows.head(SAMPLED * SIZE), engine="pymc") / SAMPLED
print(f"PyMC: {sampled:.2f} CPU s a group, so exact is {sampled * GROUPS / exact:,.0f} times as fast")

with tempfile.TemporaryDirectory() as folder:
    rows.head(SIZE).write_csv(file := Path(folder) / "forecasts.csv")
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(
        [Path(sys.executable).with_name("corecast"), "pool", file], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
print(f"corecast pool: {cpu:.2f} CPU s, {time.monotonic() - started:.2f} s by the clock")
