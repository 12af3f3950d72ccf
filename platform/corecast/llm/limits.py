"""The cap on a run's spending, and the pace of its calls."""

import threading
import time

from corecast.llm.messages import NoReply, Usage


class Budget:
    """A run's spending, against its cap.

    A call goes out only if the most that it could cost fits beside all that is spent or under way.
    """

    def __init__(self, cap: float, advice: str = "run again, or raise --max-cost") -> None:
        self.cap, self._advice = cap, advice
        self.spent = 0.0
        self.calls = self.input_tokens = self.output_tokens = 0
        self._held: list[float] = []
        self._changed = threading.Condition()

    def hold(self, worst_cost: float, wait: bool = True) -> None:
        """Reserve a call's worst-case cost, or raise NoReply.

        With `wait`, the calls under way may first give back what they did not need.
        """

        def fits() -> bool:
            return self.spent + sum(self._held) + worst_cost <= self.cap

        with self._changed:
            self._changed.wait_for(lambda: fits() or not (wait and self._held))
            if not fits():
                raise NoReply(
                    f"not asked: the call could cost up to ${worst_cost:.4f}, which might pass the cap of "
                    f"${self.cap:g}; {self._advice}"
                )
            self._held.append(worst_cost)

    def release(self, worst_cost: float) -> None:
        with self._changed:
            self._held.remove(worst_cost)
            self._changed.notify_all()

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
