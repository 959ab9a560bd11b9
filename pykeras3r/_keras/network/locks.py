"""Threads take turns with a Keras layer: a call keeps state on it, and JAX gives its weights away."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import keras

from pykeras3r._keras.backend import check_process

_locks: WeakKeyDictionary[keras.Operation, threading.RLock] = WeakKeyDictionary()


@contextlib.contextmanager
def locked(layers: Iterable[keras.Operation]) -> Iterator[None]:
    """By layer, since models share layers. All take the locks in one order, so none waits for ever."""
    check_process()
    with contextlib.ExitStack() as stack:
        for layer in sorted(layers, key=id):
            stack.enter_context(_locks.setdefault(layer, threading.RLock()))
        yield
