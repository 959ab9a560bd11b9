"""Swapping the quicker methods in while a step is traced. The layers are as they were afterwards."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

Swap = tuple[Any, str, Callable[..., Any]]  # an object, one of its methods, and the function in its place


def layers_of(network: Any, kind: type) -> list[Any]:
    return [layer for layer in network._flatten_layers() if type(layer) is kind]


@contextlib.contextmanager
def swapped(swaps: Iterable[Swap]) -> Iterator[None]:
    swaps = list(swaps)
    for owner, name, function in swaps:
        owner.__dict__[name] = partial(function, owner)
    try:
        yield
    finally:
        for owner, name, _ in swaps:
            owner.__dict__.pop(name, None)
