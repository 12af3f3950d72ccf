"""What was paid for, kept outside the warehouse as plain JSON files. docs/llm.md describes the format."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from corecast.base.errors import CorecastError
from corecast.base.files import write_whole
from corecast.llm.messages import Json, NoReply, Reply

FORMAT = 1
FOLDER = "llm"


def write_record(path: Path, record: Json) -> None:
    """Write a JSON file atomically, with the format's version."""
    write_whole(path, json.dumps({"format": FORMAT} | record, indent=1, default=str).encode())


class Damaged(CorecastError, NoReply):
    """A saved file is unreadable. That costs one filing its result, and does not stop the others."""


def read_record(path: Path, *required: str) -> Json:
    """Read a JSON file of `write_record`. Raises Damaged if it is malformed or lacks a `required` field."""
    try:
        record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise CorecastError(f"{path} is from a newer corecast. Upgrade to read it.")
        return dict(record) | {name: record[name] for name in required}
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Damaged(f"{path} is damaged. Restore it, or delete it to ask the model again.") from None


@dataclass(frozen=True)
class Replies:
    """The saved replies: a file for each request's key."""

    home: Path

    def path(self, key: str) -> Path:
        return self.home / FOLDER / "replies" / key[:2] / f"{key}.json"

    def get(self, key: str) -> Reply | None:
        if not self.path(key).exists():
            return None
        record = read_record(self.path(key), "response", "max_output", "dollars")
        return Reply(record["response"], record["max_output"], record["dollars"])

    def put(self, key: str, reply: Reply) -> None:
        write_record(self.path(key), asdict(reply))

    def lock(self, name: str) -> FileLock:
        """A lock that keeps another thread or process from paying for the same thing at the same time."""
        folder = self.home / FOLDER / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / f"{name}.lock")
