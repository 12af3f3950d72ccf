"""Hold a DuckDB file for one call. It admits one writer, and any reader blocks that."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

import duckdb
from filelock import FileLock
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_delay, wait_random

from corecast.base.errors import CorecastError

LONGEST_TURN = 10  # seconds for which a process that waits for the file keeps others back
log = logging.getLogger("corecast")

# Starting DuckDB takes several times as long as a small query. So engines are kept, with no file attached.
_idle: list[duckdb.DuckDBPyConnection] = []


@contextmanager
def connect(path: Path, write: bool, patience: float) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open the file for one block, waiting up to `patience` seconds for it.

    An error rolls back whatever it interrupted.
    """
    if write and "?" in str(path).removeprefix("\\\\?"):  # Windows puts that before a long path
        raise CorecastError(f"DuckDB cannot write under a name with `?`, as in {path}. Rename the folder.")
    try:
        engine = _idle.pop()
    except IndexError:
        engine = duckdb.connect(config={"temp_directory": str(Path(gettempdir(), f"corecast-{uuid4().hex}"))})
    try:
        _attach(engine, path, write, patience)
        try:
            with engine.cursor() as connection:
                connection.execute("USE corecast; SET enable_progress_bar = false")
                yield connection
            engine.execute("DETACH corecast")
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise CorecastError(
                f"Cannot use {path}: {_cause(error)}. If the disk is full, free it and run again."
            ) from error
    except BaseException:
        engine.close()
        raise
    _idle.append(engine)


def _attach(engine: duckdb.DuckDBPyConnection, path: Path, write: bool, patience: float) -> None:
    retrying = Retrying(
        retry=retry_if_exception(_is_locked),
        wait=wait_random(0.05, 0.25),
        stop=stop_after_delay(patience),
        before_sleep=_name_the_holder,
        reraise=True,
    )
    literal = str(path).replace("'", "''")  # ATTACH takes no parameters
    with ExitStack() as turn:
        # Whoever waits for the file goes next. Otherwise readers that overlap keep a writer out for ever.
        with suppress(OSError):  # a time-out, or a home that we may only read
            turn.enter_context(FileLock(path.with_name(".turn"), timeout=min(patience, LONGEST_TURN)))
        try:
            retrying(engine.execute, f"ATTACH '{literal}' AS corecast (TYPE duckdb, READ_ONLY {not write})")
        except duckdb.Error as error:
            raise CorecastError(
                f"Cannot open {path}: {_cause(error)}. {_advice(error)} and run again."
            ) from error


def _is_locked(error: BaseException) -> bool:
    # The wordings of another process on POSIX and on Windows, and of another thread of this one.
    signs = ("Could not set lock", "already open in", "Unique file handle conflict")
    return isinstance(error, duckdb.Error) and any(sign in str(error) for sign in signs)


def _advice(error: duckdb.Error) -> str:
    if _is_locked(error):
        return "Close that program,"
    if "Could not write" in str(error):
        return "If the disk is full, free it"
    return "Move the file away to rebuild it,"


def _cause(error: BaseException | None) -> str:
    return str(error).partition(". See also")[0]


def _name_the_holder(attempt: RetryCallState) -> None:
    if attempt.attempt_number == 30 and attempt.outcome:
        log.warning("Waiting for the warehouse. %s", _cause(attempt.outcome.exception()))
