"""Make a file or folder that others see whole or not at all, and tell when one has changed."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Give a scratch path of the same name, which replaces `path` if the block succeeds."""
    with TemporaryDirectory(".part", dir=path.parent) as scratch:
        yield (draft := Path(scratch, path.name))
        draft.replace(path)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file atomically, and make its folder.

    After a kill or a power cut, the file holds all of `data` or is as it was.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafting(path) as draft, draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def make_once(path: Path, make: Callable[[Path], object]) -> None:
    """Create a file or folder unless it exists.

    `make` builds it under the same name in a scratch folder. Of processes that race, one does.
    """
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            if not path.exists():
                with drafting(path) as draft:
                    make(draft)


def file_stamp(path: Path) -> str:
    """The file's size and time of change, which tell of a new version without reading it."""
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path.exists() else "missing"
