"""What scheduled runs may still spend this month."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from corecast.llm.session import Session
from corecast.llm.store import FOLDER, read_record, write_record


@contextmanager
def monthly_allowance(session: Session) -> Iterator[None]:
    """Limit a session to what the month has left. Its cap counts as spent until it gives back the rest,
    so neither a crash nor a second run can pass `monthly_cost`."""
    settings, replies = session.settings, session.replies
    path = replies.home / FOLDER / "months" / f"{date.today():%Y-%m}.json"

    def taken() -> float:
        return float(read_record(path, "dollars")["dollars"]) if path.exists() else 0

    with replies.lock("months"):
        cap = max(0, min(session.budget.cap, settings.monthly_cost - taken()))
        write_record(path, {"dollars": taken() + cap})
    session.budget.cap = cap
    session.budget.advice = "a later day will ask, within max_cost and monthly_cost"
    try:
        yield
    finally:
        with replies.lock("months"):
            write_record(path, {"dollars": taken() - cap + session.budget.spent})
