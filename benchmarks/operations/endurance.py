"""Disturb runs on a simulated market, and compare their tables with an undisturbed run's.

uv run python benchmarks/operations/endurance.py [KILLS]
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import duckdb

import corecast
from corecast.demo.edgar_files import write_market
from corecast.demo.market import simulate

COMMAND = Path(sys.executable).with_name("corecast")
FOLDER = Path(tempfile.mkdtemp())
MARKET = simulate(companies=60, first_year=2017, last_year=2022)
OPTIONS = [f"--{name}={path}" for name, path in write_market(MARKET, MARKET[:2], FOLDER).items()]


def start(home):
    return subprocess.Popen(
        [COMMAND, "run", *OPTIONS, "--home", FOLDER / home],
        env=os.environ | {"CORECAST_MODELS": "corecast,drift"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def finish(run):
    printed = run.communicate()[0]
    assert run.returncode == 0, printed
    return printed


def report(trial, home, note=""):
    ours, calm = corecast.open(FOLDER / home), corecast.open(FOLDER / "calm")
    differing = [name for name in calm.tables if name != "ledger" and not ours[name].equals(calm[name])]
    print(f"{trial}: {f'DIFFERS in {differing}' if differing else 'same tables'}. {note}", flush=True)
    return not differing


def survivors(run):
    with suppress(ProcessLookupError):
        os.killpg(run.pid, 0)
        states = subprocess.check_output(["ps", "-e", "-o", "pgid=,stat="], text=True).splitlines()
        return sum(int(group) == run.pid and state[0] != "Z" for group, state in map(str.split, states))
    return 0


def kills(count, duration):
    for trial in range(count):
        run, moment = start(f"kill{trial}"), random.Random(trial).uniform(0.05, 0.95) * duration
        time.sleep(moment)
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
        finish(start(f"kill{trial}"))
        yield report(f"kill -9 at {moment:.1f} s", f"kill{trial}")


def interrupt():
    run = start("interrupt")
    next(line for line in run.stdout if line.startswith("core_earnings"))
    time.sleep(3)  # into the fits
    os.killpg(run.pid, signal.SIGINT)
    sent = time.monotonic()
    printed = run.communicate()[0]
    waited = time.monotonic() - sent
    time.sleep(1)
    left = survivors(run)
    finish(start("interrupt"))
    note = f"Stopped in {waited:.1f} s, leaving {left} processes: {printed.splitlines()[-1]}"
    return report("Ctrl-C", "interrupt", note) and run.returncode and not left and "Traceback" not in printed


def at_once():
    runs = [start("twice"), start("twice")]
    while runs[0].poll() is None:
        with suppress(corecast.CorecastError):  # until the file exists
            corecast.open(FOLDER / "twice")["fundamentals"]
        time.sleep(0.5)
    for run in runs:
        finish(run)
    return report("Two runs and a reader at once", "twice")


def full_disk():
    """Grow a small disk until the run fits. Mounting one takes Linux and root."""
    (disk := FOLDER / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk]).returncode:
        print("A full disk: NOT TRIED")
        return False
    try:
        stops = []
        for kilobytes in (4 * 3**power for power in range(12)):
            subprocess.run(["mount", "-o", f"remount,size={kilobytes}k", disk], check=True)
            run = start("disk/home")
            printed = run.communicate()[0]
            if not run.returncode:
                break
            stops.append("Traceback" not in printed and "disk is full" in printed.splitlines()[-1])
        note = f"{sum(stops)} of {len(stops)} stops said why."
        return report("A full disk", "disk/home", note) and stops and all(stops)
    finally:
        subprocess.run(["umount", disk], check=True)


def held():
    warehouse = corecast.open(FOLDER / "held").create()
    with duckdb.connect(warehouse.path):
        run = start("held")
        notice = run.stdout.readline().strip()
    finish(run)
    return report("An outside connection", "held", notice) and str(os.getpid()) in notice


if __name__ == "__main__":
    began = time.monotonic()
    finish(start("calm"))
    seconds = time.monotonic() - began
    print(f"SIMULATED DATA. An undisturbed run takes {seconds:.0f} s.")
    count = int(sys.argv[1]) if sys.argv[1:] else 20
    sys.exit(not all([interrupt(), at_once(), full_disk(), held(), *kills(count, seconds)]))
