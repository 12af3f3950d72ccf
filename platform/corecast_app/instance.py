"""The home's Dagster instance, which the CLI and the UI share."""

from pathlib import Path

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
    folder = home / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    if not (config := folder / "dagster.yaml").exists():
        config.write_text(CONFIG)
    return folder
