"""The one guard on every file that a user asks to have written."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corecast.base.errors import CorecastError
from corecast.base.files import drafting


@dataclass(frozen=True)
class Output:
    """A kind of output. It may replace an empty file or one of its own kind, and never an input."""

    kind: str  # as in "this file is not a corecast plot"
    is_own: Callable[[Path], bool]

    def check(self, to: str | Path, inputs: Mapping[str, Path] = {}) -> Path:
        """The file behind any link, if it may be written. `inputs` are files and folders, by option."""
        target = Path(to).expanduser().resolve()
        if not target.parent.is_dir():
            raise CorecastError(f"There is no folder {target.parent}. Make it first, or check the path.")
        if target.exists() and not target.is_file():
            raise CorecastError(f"{to} is not a file. Give another name.")
        for name, source in inputs.items():
            if target.is_relative_to(source):
                what = "an input" if target == source else "in a folder that is an input"
                raise CorecastError(f"{to} is {what} of this home (--{name}). Give another name.")
        if target.exists() and target.stat().st_size and not self.is_own(target):
            raise CorecastError(f"{to} is not a corecast {self.kind}. Move it away, or give another name.")
        return target

    @contextmanager
    def writing(self, to: str | Path, inputs: Mapping[str, Path] = {}) -> Iterator[Path]:
        """Check `to`, and give a scratch path that takes its place if the block succeeds."""
        try:
            with drafting(target := self.check(to, inputs)) as draft:
                yield draft
                if target.exists():
                    shutil.copymode(target, draft)
        except OSError as error:
            raise CorecastError(
                f"Cannot write {to}: {error.strerror or error}. Check that no program has it open, that the "
                "folder is yours and that the disk has room."
            ) from error
