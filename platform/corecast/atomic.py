"""Make a file or folder that others see whole or not at all."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock


def write_whole(path: Path, data: bytes) -> None:
    """After a kill or a power cut, the file holds all of `data` or is as it was. Makes its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".part", dir=path.parent) as scratch:
        with Path(scratch, path.name).open("wb") as draft:
            draft.write(data)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)


def make_once(path: Path, make: Callable[[Path], object]) -> None:
    """`make` builds it under the same name in a scratch folder. Of processes that race, one does."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")), TemporaryDirectory(".part", dir=path.parent) as scratch:
            if not path.exists():
                make(Path(scratch, path.name))
                Path(scratch, path.name).replace(path)
