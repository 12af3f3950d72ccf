"""The real filings that the reader is measured on, and the peers that it is measured against."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("CORECAST_TEST_DATA", HERE.parents[2] / "shared")) / "data"
FILINGS = DATA / "filings"
RECENT = DATA / "recent_filings"
PEERS = ("doc2dict==0.7.1", "secxbrl==0.1.5", "edgartools==6.6.0", "selectolax<0.4")


def manifest(*kinds: str) -> list[dict[str, str]]:
    if not FILINGS.is_dir():
        raise SystemExit(f"No filings in {FILINGS}. Set CORECAST_TEST_DATA to the folder that holds data/.")
    with (FILINGS / "manifest.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["kind"] in kinds]


def recent(*forms: str) -> dict[str, list[Path]]:
    """The recent filings on these forms, in two groups: every third one is held back from tuning."""
    if not RECENT.is_dir():
        raise SystemExit(f"No filings in {RECENT}. Set CORECAST_TEST_DATA to the folder that holds data/.")
    with (RECENT / "manifest.csv").open(encoding="utf-8") as file:
        paths = [RECENT / row["file"] for row in csv.DictReader(file) if row["form"].startswith(forms)]
    held_back = paths[2::3]
    return {"development": [path for path in paths if path not in held_back], "held back": held_back}


class Peers:
    """peers.py in an environment of its own, since doc2dict needs an older selectolax."""

    def __init__(self) -> None:
        packages = [argument for peer in PEERS for argument in ("--with", peer)]
        command = ["uv", "run", "--quiet", "--isolated", "--no-project", "--python", "3.11", *packages]
        self._process = subprocess.Popen(
            [*command, str(HERE / "peers.py")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, task: str, path: Path) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps([task, str(path)]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())
