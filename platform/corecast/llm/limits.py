"""The cap on a run's spending, and the pace of its calls."""

import threading
import time

from corecast.llm.messages import NoReply, Usage


class Budget:
    """A run's spending, against its cap.

    A call goes out only if the most that it could cost fits beside all that is spent or under way.
    """

    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.advice = "raise --max-cost, or run again if other calls took it"
        self.spent = 0.0
        self.calls = self.input_tokens = self.output_tokens = 0
        self._held: list[float] = []
        self.has_overrun = False  # A reply has run past its output cap, so any may.
        self._excess = 0.0  # the most by which a call has cost more than seemed possible
        self._changed = threading.Condition()

    def hold(self, worst_cost: float, uncapped_cost: float = 0, wait: bool = True) -> float:
        """Reserve what a call could cost and give that amount, or raise NoReply.

        `uncapped_cost` is its cost if the server ignores the output cap. Where only `worst_cost` fits, the
        call takes all that is left, and so goes alone, unless a reply has overrun. With `wait`, the calls
        under way may first give back what they did not need.
        """

        def left() -> float:
            return self.cap - self.spent - sum(self._held)

        def most() -> float:
            return max(worst_cost, uncapped_cost) + self._excess

        with self._changed:
            self._changed.wait_for(lambda: most() <= left() or not (wait and self._held))
            if (least := most() if self.has_overrun else worst_cost + self._excess) > left():
                why = ", as the server ignores the output cap" * self.has_overrun
                raise NoReply(
                    f"not asked: the call could cost up to ${least:.4f}{why}, which might pass the cap of "
                    f"${self.cap:g}; {self.advice}"
                )
            self._held.append(held := min(most(), left()))
            return held

    def release(self, held: float) -> None:
        with self._changed:
            self._held.remove(held)
            self._changed.notify_all()

    def expect_more(self, excess: float) -> None:
        """Allow, in every later call, for what one has cost beyond its worst case."""
        with self._changed:
            self._excess = max(self._excess, excess)

    def charge_lost(self, dollars: float) -> None:
        """Count a call that gave no reply, and may have been billed."""
        with self._changed:
            self.spent += dollars

    def charge(self, dollars: float, usage: Usage) -> None:
        with self._changed:
            self.spent += dollars
            self.calls += 1
            self.input_tokens += usage.input
            self.output_tokens += usage.output


class Pace:
    """Spaces calls so that neither limit is passed over any minute or so."""

    def __init__(self, requests_per_minute: int, tokens_per_minute: int) -> None:
        self._requests, self._tokens = requests_per_minute, tokens_per_minute
        self._next = 0.0
        self._lock = threading.Lock()

    def book(self, tokens: int) -> float:
        """Reserve the next slot, and give the seconds to wait for it."""
        with self._lock:
            now = time.monotonic()
            start = max(now, self._next)
            self._next = start + 60 * max(1 / self._requests, tokens / self._tokens)
        return start - now
