"""Importing Keras quietly, and without the libraries that it would load for other kinds of work."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from pykeras3r._core.memory import release_unused

# Audio, image plots and estimators. With scipy.stats, Matplotlib and scikit-learn, a quarter of the import.
_RARELY_USED = ("scipy.signal", "keras.visualization", "keras.src.visualization", "keras.wrappers")
# On any backend these would import TensorFlow, only to recognize its objects and to seed it.
_ASK_FOR_TENSORFLOW = ("saving.serialization_lib", "backend.common.standardization", "utils.rng_utils")


def import_keras() -> None:
    release_unused()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with _no_native_logs(), _no_collections(), _deferring(_RARELY_USED):
        import keras

        if keras.backend.backend() == "tensorflow":
            sys.modules["tensorflow"].config.list_physical_devices()  # it speaks the first time
    for name in _ASK_FOR_TENSORFLOW:
        if module := sys.modules.get(f"keras.src.{name}"):
            vars(module)["tf"] = _AvailableOnceImported("tensorflow")


class _Deferred(types.ModuleType):
    """Stands in for a module, and imports it when one of its names is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # `inspect` asks every module for its file
            raise AttributeError(name)
        self._step_aside()
        return getattr(importlib.import_module(self.__name__), name)

    def _step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


class _AvailableOnceImported(_Deferred):
    @property
    def available(self) -> bool:
        return sys.modules.get(self.__name__) is not None


@contextlib.contextmanager
def _deferring(names: tuple[str, ...]) -> Iterator[None]:
    stand_ins = [_Deferred(name) for name in names]
    for stand_in in stand_ins:
        sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        for stand_in in stand_ins:
            stand_in._step_aside()


@contextlib.contextmanager
def _no_native_logs() -> Iterator[None]:
    """TensorFlow writes notices straight to the descriptor, before its log level takes effect."""
    saved, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)


@contextlib.contextmanager
def _no_collections() -> Iterator[None]:
    """The import makes a million lasting objects. Searching them for garbage would cost seconds."""
    was_enabled = gc.isenabled()
    gc.collect()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()
