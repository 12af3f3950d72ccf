"""Where a reply is written until it is whole and checked."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from filelock import FileLock


class Draft:
    """A small reply. It is gzipped, and each attempt starts afresh."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def headers(self) -> dict[str, str]:
        return {}

    def fits(self, reply: httpx2.Response) -> bool:
        """Whether the reply answers for the bytes that were asked for."""
        return reply.status_code != 206

    def open(self, reply: httpx2.Response) -> BufferedIOBase:
        return gzip.GzipFile(self.path, "wb", 3, mtime=0)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


class BulkDraft(Draft):
    """An archive. What has arrived is kept, and the rest is asked for while the server's file is the same."""

    @property
    def _edition(self) -> Path:
        return self.path.with_suffix(".edition")

    @property
    def _size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def headers(self) -> dict[str, str]:
        edition = self._edition.read_text() if self._edition.exists() else ""
        rest = {"Range": f"bytes={self._size}-", "If-Range": edition} if edition and self._size else {}
        return {"Accept-Encoding": "identity"} | rest

    def fits(self, reply: httpx2.Response) -> bool:
        if reply.status_code != 206:
            return reply.status_code != 416
        goes_on = reply.headers.get("Content-Range", "").startswith(f"bytes {self._size}-")
        # Some servers obey Range and ignore If-Range.
        return goes_on and _edition_of(reply) in ("", reply.request.headers.get("If-Range"))

    def open(self, reply: httpx2.Response) -> BufferedIOBase:
        if reply.status_code != 206:
            self.discard()
            self._edition.write_text(_edition_of(reply))
        return self.path.open("ab")

    def discard(self) -> None:
        super().discard()
        self._edition.unlink(missing_ok=True)


@contextmanager
def draft_of(path: Path) -> Iterator[Draft]:
    """The draft of this file of the cache, which no other thread or process writes meanwhile."""
    if path.suffix == ".zip":
        with FileLock(path.with_suffix(".lock")):
            yield BulkDraft(path.with_suffix(".partial"))
    else:
        with TemporaryDirectory(".part", dir=path.parent) as folder:
            yield Draft(Path(folder, path.name))


def _edition_of(reply: httpx2.Response) -> str:
    """What tells one night's file from the next. A weak ETag may not be used with a range."""
    tag = reply.headers.get("ETag", "")
    return tag if tag.startswith('"') else reply.headers.get("Last-Modified", "")
