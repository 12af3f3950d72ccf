"""Run work on the machine's cores, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Workers:
    count: int | None = None  # None is one a core

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`. Only a few items and results exist at a time, however slowly they are taken.

        Even a lone item goes to a worker: the last bit of a sum depends on how many threads added it up.
        """
        count = self.count or loky.cpu_count()
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(loky.get_reusable_executor(count, timeout=60, env=ONE_THREAD).submit(work, item))
            if len(running) > 4 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
