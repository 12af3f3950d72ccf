"""Run work on the machine's cores or on a Dask cluster, in order and in bounded memory."""

import atexit
import gc
import signal
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from math import ceil
from typing import Any, TypeVar

import loky

from corecast.base.code_versions import release_version
from corecast.base.errors import CorecastError

# loky renews a worker that has grown, which is just what bounds our memory.
warnings.filterwarnings("ignore", "A worker was restarted", UserWarning)

Item = TypeVar("Item")
Result = TypeVar("Result")

ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Workers:
    """A pool of worker processes, on this machine or on a Dask cluster."""

    count: int | None = None  # None is one a core
    cluster: str | None = None  # a Dask scheduler's address

    def map(self, work: Callable[[Item], Result], items: Iterable[Item], ahead: int = 4) -> Iterator[Result]:
        """Like `map`. Only `ahead` items or results a worker exist at a time, however slowly they are taken.

        Even a lone item goes to a worker: the last bit of a sum depends on how many threads added it up.
        """
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                executor, count = self._executor()
                running.append(executor.submit(work, item))
                if len(running) >= ahead * count:
                    yield running[0].result()
                    running.popleft()
            while running:
                yield running[0].result()
                running.popleft()
        except BrokenExecutor as error:
            raise CorecastError(
                "A worker process died, most likely for lack of memory. Run again with fewer `workers`."
            ) from error
        finally:
            for future in running:
                future.cancel()
            if running and isinstance(executor, loky.ProcessPoolExecutor):
                executor.shutdown(kill_workers=True)  # an error or Ctrl-C does not wait for a long fit

    def batches(self, items: Sequence[Item], most: int) -> list[Sequence[Item]]:
        """The items in batches of at most this size, and smaller ones if a worker would be left idle."""
        size = min(most, ceil(len(items) / self._executor()[1])) if items else most
        return [items[start : start + size] for start in range(0, len(items), size)]

    def start(self, module: str) -> None:
        """Have this machine's workers start and import a module, without waiting for them."""
        if not self.cluster:
            executor, count = self._executor()
            for _ in range(count):
                executor.submit(_load, module)

    def _executor(self) -> tuple[Executor, int]:
        if self.cluster:
            client = _connect(self.cluster)
            return client.get_executor(pure=False), sum(client.nthreads().values())
        count = self.count or loky.cpu_count()
        return loky.get_reusable_executor(count, timeout=60, env=ONE_THREAD, initializer=_prepare), count


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], count: int = 2) -> Iterator[Result]:
    """Like `map`, for work in polars or numpy. It goes on while the caller reads items and writes results."""
    with ThreadPoolExecutor(count) as threads:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(threads.submit(work, item))
            if len(running) > count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def collect_less_often() -> None:
    """Spare this process most of Python's searches for garbage, which took a tenth of a small run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # and the last, as it exits


def _prepare() -> None:
    # The terminal sends Ctrl-C to every process, and the run itself stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_less_often()


def _load(module: str) -> None:
    import_module(module)


@cache
def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CorecastError("The cluster setting needs Dask. Install corecast's `cluster` extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
        versions = set(client.run(release_version).values())
    except (OSError, ValueError, ImportError) as error:
        raise CorecastError(
            f"Cannot use the Dask cluster at {address}: {error}. Check the setting."
        ) from None
    if versions != {release_version()}:
        raise CorecastError(
            f"The workers at {address} run another corecast or other libraries. Install the same."
        )
    return client
