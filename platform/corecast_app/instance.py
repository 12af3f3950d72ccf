"""The home's Dagster instance, which the CLI and the UI share."""

from pathlib import Path

from corecast.atomic import make_once

CONFIG = """\
telemetry:
  enabled: false
nux:
  enabled: false
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def dagster_home(home: Path) -> Path:
    make_once(home / "dagster", _create)
    return home / "dagster"


def _create(folder: Path) -> None:
    """Dagster makes its databases in many steps, and cannot open them if it was stopped in between."""
    from dagster import DagsterInstance

    folder.mkdir()
    (folder / "dagster.yaml").write_text(CONFIG)
    DagsterInstance.from_config(str(folder)).dispose()
