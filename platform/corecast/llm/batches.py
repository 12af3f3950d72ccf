"""OpenAI's Batch API. Each open batch has a file in the home, so any later run can collect it."""

import logging
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from corecast.base.errors import CorecastError
from corecast.llm.jsonl import ENDPOINT, read_results, request_line
from corecast.llm.messages import CAP_NAMES, Json, NoReply, Request, Usage, dig
from corecast.llm.queue import FULL, Queue
from corecast.llm.session import Session
from corecast.llm.store import FOLDER, read_record, write_record

if TYPE_CHECKING:
    from openai.types import Batch

MAX_LINES, MAX_BYTES = 50_000, 190_000_000
FINAL = ("completed", "failed", "expired", "cancelled")
LONGEST_PAUSE = 30  # seconds between two looks at a batch

log = logging.getLogger("corecast")


class Batches:
    """The home's open batches, and the requests being gathered for the next one."""

    def __init__(self, session: Session) -> None:
        self._session, self._server = session, session.server
        self._folder = session.replies.home / FOLDER / "batches"
        self._open = {
            path: read_record(path, "id", "input_file", "keys", "max_output")
            for path in sorted(self._folder.glob("*.json"))
        }
        self._waiting = {key for record in self._open.values() for key in record["keys"]}
        self._held: dict[str, tuple[float, Usage]] = {}  # the worst case of each request of this run
        self._queue = Queue(session.replies.home)
        self._failures: dict[str, str] = {}
        self._draft, self._drafted = TemporaryFile(), list[str]()  # noqa: SIM115
        self._drafted_tokens = 0

    def why_not(self, request: Request) -> str | None:
        """Why this request must not be sent now: it is in a batch, or has just failed in one."""
        waiting = "its batch is not finished; run the same command later to collect it"
        return waiting if request.key in self._waiting else self._failures.get(request.key)

    def add(self, request: Request) -> None:
        """Queue a request, and reserve its worst-case cost. A full batch is submitted first."""
        session = self._session
        worst, line = request.worst_usage, request_line(request, session.dialect)
        if len(self._drafted) == MAX_LINES or self._draft.tell() + len(line) > MAX_BYTES:
            self.submit()
        session.pause(0)
        if not self._queue.has_room(self._queued(), request.tokens):
            raise NoReply(
                "the account's batch queue is full; run the same command later to send the next part"
            )
        uncapped_cost = session.uncapped_cost(request, batch=True)
        held = session.budget.hold(session.model.cost(worst, batch=True), uncapped_cost, wait=False)
        self._held[request.key] = held, worst
        self._drafted_tokens += request.tokens
        self._draft.write(line)
        self._drafted.append(request.key)
        self._waiting.add(request.key)

    def finish(self) -> None:
        """Forget the queue's limit once no batch is open, as it may be higher next time."""
        if not self._open:
            self._queue.forget()

    def _queued(self) -> int:
        return self._drafted_tokens + sum(int(record.get("tokens", 0)) for record in self._open.values())

    def submit(self) -> bool:
        """Send what was added; False if that failed. The record comes first, so a kill orphans no batch."""
        keys, self._drafted = self._drafted, []
        tokens, self._drafted_tokens = self._drafted_tokens, 0
        if not keys:
            return True
        client, file = self._server.client, ""

        def upload() -> str:
            self._draft.seek(0)
            return client.files.create(file=("corecast.jsonl", self._draft), purpose="batch").id

        try:
            file = self._server.call(upload)
            path = self._folder / f"{keys[0]}.json"
            cap = self._session.settings.llm_max_output
            record: Json = {"id": None, "input_file": file, "keys": keys, "max_output": cap, "tokens": tokens}
            write_record(path, record)
            batch = self._server.call(
                lambda: client.batches.create(input_file_id=file, endpoint=ENDPOINT, completion_window="24h"),
                retry=False,  # A second try could start a second batch.
            )
            self._open[path] = record | {"id": batch.id}
            write_record(path, self._open[path])
            log.info("Batch %s holds %d requests.", self._server.quote(batch.id), len(keys))
        except (NoReply, CorecastError) as error:
            if isinstance(error, CorecastError):
                self._session.stop(error)
            self._session.lose(str(error))
            if file:  # The batch may have started all the same, so its share of the cap stays taken.
                for key in keys:
                    del self._held[key]
            self._close(keys, f"the batch could not be started: {error}")
            return False
        finally:
            self._draft.seek(0)
            self._draft.truncate()
        return True

    def collect(self, until: float = 0) -> bool:
        """Save the replies of the finished batches. Waits, up to a time.monotonic(), until there is one."""
        pause = 0.25
        while self._open:
            finished = False
            for path, record in list(self._open.items()):
                with suppress(NoReply):  # The batch stays open, and is looked at again.
                    finished |= self._collect(path, record)
            if finished or time.monotonic() >= until:
                return finished
            pause = min(2 * pause, LONGEST_PAUSE)
            time.sleep(max(0, min(pause, until - time.monotonic())))
        return False

    def _collect(self, path: Path, record: Json) -> bool:
        batch = self._server.call(lambda: self._find(record))
        if batch and batch.status not in FINAL:
            return False
        keys, calls = record["keys"], self._session.budget.calls
        is_ours = keys[0] in self._held
        self._close(keys, self._take(batch, record) if batch else None)
        if is_ours and self._session.budget.calls == calls and keys[0] in self._failures:
            self._session.lose(self._failures[keys[0]])
        del self._open[path]
        path.unlink(missing_ok=True)
        return True

    def _take(self, batch: "Batch", record: Json) -> str | None:
        """Save a finished batch's replies. Gives why any request has none, or None if it can be sent anew."""
        session, cap = self._session, record["max_output"]
        files = filter(None, (batch.output_file_id, batch.error_file_id))
        text = "\n".join(self._server.call(partial(self._download, file)) for file in files)
        replies, failures = read_results(self._server, text, cap)
        for key, reply in replies:
            saved = session.replies.get(key)
            if not saved or ((saved.is_cut_off or saved.error) and saved.response != reply.response):
                worst = self._held[key][1] if key in self._held else Usage(output=cap)
                session.keep(key, reply, worst, {CAP_NAMES[0]: cap}, batch=True)
        error = dig(batch.to_dict(), "errors", "data", 0)
        message = self._server.quote(dig(error, "message") or "it has no result for this request")
        if dig(error, "code") == FULL and (len(record["keys"]) > 1 or len(self._open) > 1):
            if queued := self._queued():
                self._queue.overflowed(queued, message)
            return None
        if session.dialect.leave_out(" ".join(failures.values())):
            return None
        self._failures |= failures
        return f"the batch ended as {batch.status}: {message}; run again to resend it"

    def _find(self, record: Json) -> "Batch | None":
        """The record's batch on the server, if there is one.

        A run that died while it started a batch never learnt its id, or never started it.
        """
        import openai

        batches = self._server.client.batches
        if not record["id"]:
            return next((each for each in batches.list() if each.input_file_id == record["input_file"]), None)
        try:
            return batches.retrieve(record["id"])
        except openai.NotFoundError:
            raise CorecastError(
                f"{self._server.host} does not know batch {record['id']}. Use the server and key that began "
                f"it, or give it up by deleting its file in {self._folder}."
            ) from None

    def _download(self, file: str) -> str:
        import openai

        try:
            return self._server.client.files.content(file).text
        except openai.NotFoundError:  # Results are kept for 30 days.
            return ""

    def _close(self, keys: list[str], failure: str | None) -> None:
        for key in keys:
            self._waiting.discard(key)
            if failure:
                self._failures.setdefault(key, failure)
            if key in self._held:
                self._session.budget.release(self._held.pop(key)[0])
