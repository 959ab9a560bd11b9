"""Loading Keras late, on the chosen backend and with the chosen seed."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import random
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from pykeras3r._core import seeds
from pykeras3r._core.checks import one_of
from pykeras3r._core.errors import MissingPackageError, ProcessError
from pykeras3r._keras.importing import import_keras

BACKENDS = ("tensorflow", "jax", "torch")


def use_backend(backend: str, gpu: bool | None = None) -> None:
    """Choose the library that Keras computes with. Call it before making any layer.

    Args:
        backend: `"tensorflow"`, `"jax"` or `"torch"`. The default is `KERAS_BACKEND`, or else TensorFlow.
        gpu: `False` hides CUDA devices. Otherwise the backend uses those that it finds.
    """
    one_of("backend", backend, BACKENDS)
    if "keras" in sys.modules and (current := sys.modules["keras"].backend.backend()) != backend:
        raise ProcessError(
            f"Keras already runs on {current!r}. Call use_backend({backend!r}) in a new session, before "
            "making or loading a network."
        )
    _check_installed(backend)
    os.environ["KERAS_BACKEND"] = backend
    if gpu is False:
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"


def set_random_seed(seed: int) -> None:
    """Make splits, shuffling, weights and dropout repeatable, and the same in R and Python.

    Args:
        seed: A whole number.
    """
    seeds.reseed(seed)
    if "keras" in sys.modules:
        _seed_backend(sys.modules["keras"])


@functools.cache
def load_keras() -> Any:
    if "keras" not in sys.modules:
        if chosen := os.environ.get("KERAS_BACKEND"):
            _check_installed(chosen)
        elif not importlib.util.find_spec("tensorflow"):
            os.environ["KERAS_BACKEND"] = next(filter(importlib.util.find_spec, BACKENDS), "tensorflow")
        with _same_draws_after():
            import_keras()
    _seed_backend(sys.modules["keras"])
    return sys.modules["keras"]


@contextlib.contextmanager
def quiet_masks() -> Iterator[None]:
    """Keras warns of masks that it drops. Ours are passed by hand, and `padding.py` checks them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")
        yield


def _check_installed(backend: str) -> None:
    if backend in BACKENDS and not importlib.util.find_spec(backend):
        raise MissingPackageError(
            f"The backend {backend!r} is not installed. Run: {sys.executable} -m pip install {backend}"
        )


def _seed_backend(keras: Any) -> None:
    if seeds.last_seed is not None:
        with _same_draws_after():
            keras.utils.set_random_seed(seeds.last_seed)


@contextlib.contextmanager
def _same_draws_after() -> Iterator[None]:
    """A seed gives the same model whether Keras was loaded before or after it was set."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    yield
    random.setstate(python_state)
    np.random.set_state(numpy_state)
