"""What a dataset's rows were made from, so that a cache can tell when they would now differ."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from typing import Any, Protocol

_used: ContextVar[set[Origin]] = ContextVar("used")


class Origin(Protocol):
    def stamp(self) -> Hashable:
        """A value that changes whenever this does."""


class Files:
    def __init__(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        self.paths = paths

    def stamp(self) -> int:
        return hash(tuple((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(os.stat, self.paths)))


def note_use(origin: Origin) -> None:
    _used.get(set()).add(origin)


def call_noting_uses(used: set[Origin], function: Callable[..., Any], *args: Any) -> Any:
    """Call a user's function, and add the vectorizers that it calls to `used`."""
    token = _used.set(used)
    try:
        return function(*args)
    finally:
        _used.reset(token)
