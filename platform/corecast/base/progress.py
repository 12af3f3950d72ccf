"""A progress bar with the time left, when a person is watching."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def track(items: Iterable[Item], label: str, total: int | None) -> Iterable[Item]:
    """The same items. A bar shows how many of the `total` have been taken."""
    if not sys.stderr.isatty() or total in (0, 1):
        return items
    from rich import console, progress

    return progress.track(items, label, total, console=console.Console(stderr=True), transient=True)
