"""The home's Dagster instance, which the CLI and the UI share."""

import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.files import make_once, write_whole

CONFIG = {
    "telemetry": "{enabled: false}",
    "nux": "{enabled: false}",
    "compute_logs": "{module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}",
    "python_logs": "{python_log_level: INFO, managed_python_loggers: [corecast]}",
    "concurrency": "{runs: {max_concurrent_runs: 1}}",  # One run uses every core, and gigabytes.
    "retention": "{schedule: {purge_after_days: 45}, sensor: {purge_after_days: {skipped: 1, failure: 7}}}",
}


def dagster_home(home: Path) -> Path:
    """The folder of the home's Dagster instance, which is created if need be."""
    make_once(home / "dagster", _create)
    _configure(home / "dagster")
    return home / "dagster"


def serve(port: int) -> int:
    """Run the UI and the daemon until they are stopped. Left to itself, Dagster takes half a minute over
    that, and meanwhile starts a code server that outlives it."""
    import psutil

    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise CorecastError(f"Cannot use port {port}: {error.strerror}. Give --port another.") from None
    dev = ["dev", "-m", "corecast_app.definitions", "--host", "127.0.0.1", "--port", str(port)]
    # Dagster puts the current folder first on the import path, where a user's script can shadow a library.
    first = os.environ["DAGSTER_HOME"]
    paths = os.pathsep.join(filter(None, [first, os.environ.get("PYTHONPATH")]))
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=paths)
    dev += ["--working-directory", first, "--log-level", "warning"]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = psutil.Popen([sys.executable, "-W", "ignore", "-m", "dagster", *dev])
    try:
        return int(server.wait())
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        family = psutil.Process().children(recursive=True)
        server.kill()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        for process in psutil.wait_procs(family, timeout=5)[1]:  # time for a run to record its end
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return 0


def _configure(folder: Path) -> None:
    """Add the sections that the file lacks. Those that it has are the user's to change."""
    path = folder / "dagster.yaml"
    text = path.read_text() if path.exists() else ""
    if lacking := [name for name in CONFIG if f"\n{name}:" not in f"\n{text}"]:
        lines = [*text.splitlines(), *(f"{name}: {CONFIG[name]}" for name in lacking), ""]
        write_whole(path, "\n".join(lines).encode())


def _create(folder: Path) -> None:
    """Make a whole Dagster instance in a new folder.

    Dagster makes its databases in many steps, and cannot open them if it was stopped in between.
    """
    from dagster import DagsterInstance

    folder.mkdir()
    _configure(folder)
    DagsterInstance.from_config(str(folder)).dispose()
