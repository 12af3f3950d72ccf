"""How many tokens an account may have in batches at once, as its refusals show."""

import re
from pathlib import Path

from corecast.llm.store import FOLDER, Damaged, read_record, write_record

FULL = "token_limit_exceeded"  # the code of a batch that did not fit
HEADROOM = 0.8  # of a stated limit, as tokens are only estimated


class Queue:
    """The limit is kept in the home until all the parts are in, as they may take several runs."""

    def __init__(self, home: Path) -> None:
        self._path = home / FOLDER / "queue.json"
        try:
            self._limit = float(read_record(self._path, "tokens")["tokens"])
        except (FileNotFoundError, Damaged):
            self._limit = float("inf")

    def has_room(self, queued: int, more: int) -> bool:
        """Whether a request may join those queued. One is always tried alone."""
        return not queued or queued + more <= self._limit

    def overflowed(self, queued: int, message: str) -> None:
        """Lower the limit, to what the server's message states or else to half of what did not fit."""
        stated = re.search(r"Limit: (\d[\d,]*)", message)
        limit = HEADROOM * int(stated[1].replace(",", "")) if stated else queued
        self._limit = min(self._limit, limit if limit < queued else queued / 2)
        write_record(self._path, {"tokens": self._limit})

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
