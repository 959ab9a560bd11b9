"""Progress for a person who is watching, and silence for a log."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from typing import Any

watched: bool | None = None
"""Set by a host that knows better than `isatty`, such as an R console."""

_PATIENCE_SECONDS = 0.5
_bar = threading.Lock()


def is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() if watched is None else watched


@contextlib.contextmanager
def silenced(wanted: bool = True) -> Iterator[None]:
    """Show no progress inside."""
    held = wanted and _bar.acquire(blocking=False)
    try:
        yield
    finally:
        if held:
            _bar.release()


def note(message: str) -> None:
    """Say in one line what was found or chosen."""
    print(printable(message))


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def printable(text: str) -> str:
    """Text whose control characters cannot steer a terminal."""
    return "".join(
        repr(character)[1:-1] if unicodedata.category(character) == "Cc" else character for character in text
    )


@contextlib.contextmanager
def progress(description: str, total: int | None = None, show: bool = True) -> Iterator[Callable[..., None]]:
    """Yield `advance(amount=1, status="")`. A bar appears once the work proves slow, and leaves no trace."""
    if not (show and is_watched() and _bar.acquire(blocking=False)):
        yield lambda amount=1, status="": None
        return
    bar: Any = None
    done, due = 0, time.monotonic() + _PATIENCE_SECONDS

    def advance(amount: int = 1, status: str = "") -> None:
        nonlocal bar, done, due
        done += amount
        if time.monotonic() >= due:
            bar = bar or _start_bar(description, total)
            bar.update(bar.task_ids[0], completed=done, status=status, refresh=True)
            due = time.monotonic() + 0.1

    try:
        yield advance
    finally:
        if bar:
            bar.stop()
        _bar.release()


def _start_bar(description: str, total: int | None) -> Any:
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=24),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
        rich.TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True, force_terminal=True),
        transient=True,
        auto_refresh=False,  # R's console may only be written from the calling thread
    )
    bar.add_task(printable(description), total=total, status="")
    bar.start()
    return bar
