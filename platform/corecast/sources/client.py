"""Download from EDGAR by its rules, into a cache that only ever holds whole, checked replies."""

import gzip
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TypeVar

import httpx2
from tenacity import Retrying, retry_if_exception_type, wait_exponential

from corecast.base.errors import CorecastError
from corecast.base.progress import track
from corecast.sources.drafts import draft_of
from corecast.sources.pacing import Pacer

THREADS = 12
ATTEMPTS = 6
MAX_FAILURES = THREADS  # in a row, after which the service counts as down
OPENING = 2000  # bytes in which an error page names itself
MAX_BYTES = 20_000_000_000  # over ten times the largest bulk archive
CONTACT_ADVICE = 'Set CORECAST_CONTACT to your name and email, such as "Your Name you@example.com".'
BLOCKED = (
    "The SEC has blocked this address for sending too many requests. Stop other downloaders, wait ten "
    "minutes and run again: retrying sooner prolongs the block. What was downloaded is kept."
)

Item = TypeVar("Item")
Result = TypeVar("Result")


class Unavailable(CorecastError):
    """One file could not be had. The others go on."""


class Unknown(Unavailable):
    """The source has no such company, and asking again would not help."""


class _Transient(Exception):
    """A failure that a retry may cure."""


def _agent(contact: str | None) -> str:
    if not contact:
        raise CorecastError(f"The SEC requires a contact on every download. {CONTACT_ADVICE}")
    agent = " ".join(unicodedata.normalize("NFKD", contact).encode("ascii", "ignore").decode().split())
    if not re.search(r"\S@\S", agent) or not agent.isprintable():
        raise CorecastError(f"The contact {contact!r} has no email address. {CONTACT_ADVICE}")
    return agent


def unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes())


class Client:
    """A rate-limited HTTP client for EDGAR, with a cache on disk."""

    def __init__(
        self,
        contact: str | None,
        mirror: str | None,
        cache: Path,
        first_pause: float = 0.5,
        offline: bool = False,
        rate: float | None = None,
    ) -> None:
        self.offline, agent = offline, "" if offline else _agent(contact)
        self._mirror, self._cache, self._first_pause = mirror, cache, first_pause
        self._pacer = Pacer(mirror or "sec.gov", rate)
        self.received: list[int] = []  # each reply's bytes, as they were sent
        self._halt: str | None = None  # why no thread may send another request
        self._halted = threading.Event()
        self._reached = False  # until the host has answered once, having no network is told sooner
        self._failures: Counter[str] = Counter()  # since the last answer, by kind of file
        self._http = httpx2.Client(
            headers={"User-Agent": agent, "Accept-Encoding": "gzip, deflate"},
            timeout=httpx2.Timeout(60, connect=10),
            follow_redirects=True,
            event_hooks={"request": [self._take_turn]},
        )

    def path(self, name: str) -> Path:
        """Where the cache keeps this reply."""
        return self._cache / (name if name.endswith(".zip") else f"{name}.gz")

    def holds(self, name: str, accession: str) -> bool:
        """Whether the reply in the cache knows of this filing."""
        return self.path(name).exists() and accession.encode() in unpacked(self.path(name))

    def _stamp(self, name: str) -> Path:
        return self._cache / f"{name}.version"

    def is_kept(self, name: str) -> bool:
        """Whether the cache has an answer that has not expired."""
        return self._stamp(name).exists()

    def expire(self, name: str) -> None:
        """Have the next fetch ask again."""
        if not self.offline:
            self._stamp(name).unlink(missing_ok=True)

    def fetch(self, url: str, name: str, check: Callable[[Path], object], version: str | None) -> Path | None:
        """The reply's file in the cache, or None if EDGAR has no such file.

        Either answer is reused while `version` stays the same; None always asks. A reply enters the cache
        only if `check` raises no CorecastError.
        """
        path = self.path(name)
        stamp = self._stamp(name)
        if self.offline:
            if stamp.exists() and stamp.read_text().endswith(" absent"):
                return None
            if path.exists():
                return path
            raise Unavailable(
                f"{name} is not in downloads/. Set as_of to the day of the copy, or unset offline."
            )
        answer = stamp.read_text() if version is not None and stamp.exists() else None
        if answer == f"{version} absent":
            return None
        if answer == f"{version} found" and path.exists():
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._mirror:
            url = re.sub(r"^https://\w+\.sec\.gov", lambda _: str(self._mirror), url)
        kind = name.partition("/")[0]  # One of EDGAR's services can be down while the others answer.
        retrying = Retrying(
            retry=retry_if_exception_type((_Transient, httpx2.RequestError)),
            wait=wait_exponential(self._first_pause),
            stop=lambda tried: tried.attempt_number >= (ATTEMPTS if self._reached else ATTEMPTS // 2),
            sleep=self._halted.wait,  # type: ignore[arg-type]
            reraise=True,
        )
        try:
            found = retrying(self._download, url, path, check)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            host = httpx2.URL(url).netloc.decode()
            raise self._stop(f"Cannot reach {host} ({error}). Check the network, and run again.") from error
        except (_Transient, httpx2.RequestError) as error:
            self._failures[kind] += 1
            if self._failures[kind] >= MAX_FAILURES:
                raise self._stop(
                    f"{MAX_FAILURES} downloads in a row have failed, the last at {url} ({error}). "
                    "Run again later. What was downloaded is kept."
                ) from error
            raise Unavailable(f"{url} keeps failing ({error}). Run again later.") from error
        self._failures[kind] = 0
        stamp.write_text(f"{version} {'found' if found else 'absent'}")
        return path if found else None

    def each(self, work: Callable[[Item], Result], items: Collection[Item]) -> list[Result | Unavailable]:
        """Work on the items at once. One that is unavailable gives its error; any other error stops all."""

        def attempt(item: Item) -> Result | Unavailable:
            try:
                return work(item)
            except Unavailable as error:
                return error

        with self.threads() as pool:
            return list(track(pool.map(attempt, items), "EDGAR", len(items)))

    @contextmanager
    def threads(self) -> Iterator[ThreadPoolExecutor]:
        """Threads to download in. An error in the block, or Ctrl-C, stops every download."""
        with ThreadPoolExecutor(THREADS) as pool:
            try:
                yield pool
            except BaseException:
                self._stop("The download was stopped.")
                raise

    def _download(self, url: str, path: Path, check: Callable[[Path], object]) -> bool:
        with draft_of(path) as draft, self._reply(url, draft.headers()) as reply:
            if not draft.fits(reply):
                draft.discard()
                raise _Transient("it sent another part of the file than was asked for")
            chunks, opening = reply.iter_bytes(), b""
            while len(opening) < OPENING and (chunk := next(chunks, None)) is not None:
                opening += chunk
            if not self._exists(reply.status_code, opening[:OPENING], url):
                return False
            with draft.open(reply) as file:
                for chunk in chain([opening], chunks):
                    file.write(chunk)
                    if file.tell() > MAX_BYTES or self._halt:
                        raise self._stop(f"{url} is over {MAX_BYTES // 10**9} GB. Check the mirror.")
            try:
                check(draft.path)
                draft.path.replace(path)
            except CorecastError as error:
                cause = str(error).replace(str(draft.path), "the reply")
                raise Unavailable(f"{url} was refused: {cause}") from error
            finally:
                draft.discard()
            return True

    @contextmanager
    def _reply(self, url: str, headers: dict[str, str]) -> Iterator[httpx2.Response]:
        with self._http.stream("GET", url, headers=headers) as reply:
            self._reached = True
            try:
                yield reply
            finally:
                self.received.append(reply.num_bytes_downloaded)

    def _exists(self, status: int, opening: bytes, url: str) -> bool:
        title = re.search(rb"<title>\s*SEC\.gov \|([^<]*)", opening)
        if status == 429 or (title and b"Rate Threshold" in title[1]):
            raise self._stop(BLOCKED)
        if title and b"Undeclared Automated Tool" in title[1]:
            raise self._stop(f"The SEC refused the contact as an undeclared tool. {CONTACT_ADVICE}")
        if status == 404 or (status == 403 and b"<Code>AccessDenied" in opening):
            return False
        if status == 403:
            raise self._stop(
                f"{url} was refused with status 403. Check the contact and any proxy, and run again."
            )
        if status >= 500 or status == 408:
            raise _Transient(f"status {status}")
        if status not in (200, 206):
            raise Unavailable(f"{url} answered with status {status}.")
        return True

    def _take_turn(self, _: httpx2.Request) -> None:
        if not self._halt:
            self._pacer.wait(self._halted.wait)
        if self._halt:
            raise CorecastError(self._halt)

    def _stop(self, reason: str) -> CorecastError:
        self._halt = self._halt or reason
        self._halted.set()
        return CorecastError(self._halt)
