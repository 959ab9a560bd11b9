"""Progress for a person who is watching, and silence for a log."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import threading
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from typing import Any, TextIO

watched: bool | None = None
"""Set by a host that knows better than `isatty`, such as an R console."""

_PATIENCE_SECONDS = 0.5
_bar = threading.Lock()


def is_watched() -> bool:
    return is_terminal(sys.stderr) if watched is None else watched


def is_terminal(stream: TextIO | None) -> bool:
    try:
        return stream is not None and stream.isatty()
    except (AttributeError, ValueError):  # it only has `write`, or it is closed
        return False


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
    show(printable(message))


def show(text: str) -> None:
    """Print, whatever standard output can take. Work is never lost for want of a reader."""
    with contextlib.suppress(OSError, ValueError):
        print(_encodable(text, sys.stdout))


def printed(self: object) -> str:
    """A `__str__` that `print` can always write. `repr` stays exact."""
    return _encodable(repr(self), sys.stdout)


def _encodable(text: str, stream: TextIO | None) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def make_streams_lenient() -> None:
    """Let every `print` succeed. Only for the command, which owns its process."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or stream.closed:
            setattr(sys, name, stream := open(os.devnull, "w"))  # noqa: PTH123, SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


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
            bar.update(bar.task_ids[0], completed=done, status=_encodable(status, sys.stderr), refresh=True)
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
        redirect_stdout=bool(watched) or is_terminal(sys.stdout),  # what is printed to a file stays there
        auto_refresh=False,  # R's console may only be written from the calling thread
    )
    bar.add_task(_encodable(printable(description), sys.stderr), total=total, status="")
    bar.start()
    return bar
