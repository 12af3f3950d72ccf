"""The SEC's rate limit, kept across every thread and process of this user."""

import threading
import time
from collections.abc import Callable
from hashlib import sha256

from filelock import FileLock
from platformdirs import user_cache_path

RATE = 9.4  # requests a second. The limit is 10, and 9.8 has drawn blocks.


class Pacer:
    """Lets requests go evenly spaced. The time of the last one is in a file that all homes share."""

    def __init__(self, host: str, rate: float | None = None) -> None:
        self._gap = 1 / (rate or RATE)
        self._clock = user_cache_path("corecast", ensure_exists=True) / sha256(host.encode()).hexdigest()[:16]
        self._threads = threading.Lock()
        self._processes = FileLock(self._clock.with_suffix(".lock"))

    def wait(self, sleep: Callable[[float], object]) -> None:
        # Sleeping under the lock, not after booking a slot, keeps late wakers from leaving in a bunch.
        with self._threads, self._processes.acquire(poll_interval=0.005):
            self._clock.touch()
            elapsed = time.time() - float(self._clock.read_text() or 0)
            sleep(max(0, self._gap - max(0, elapsed)))
            self._clock.write_text(repr(time.time()))
