"""Work on every core, in order. Only our own functions run here, never a user's."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """Arrow knows `OMP_NUM_THREADS`, and joblib a container's quota and the cores that are allowed."""
    import joblib

    return min(pa.cpu_count(), joblib.cpu_count())


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, a few items ahead. The items are drawn on the calling thread."""
    items = iter(items)
    first = list(itertools.islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    workers = cores()
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[R]] = deque()
        for item in itertools.chain(first, items):
            running.append(pool.submit(function, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
