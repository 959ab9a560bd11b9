"""Loading Keras late, on the chosen backend and with the chosen seed."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pykeras3r._core import seeds
from pykeras3r._core.checks import one_of
from pykeras3r._core.environment import check_installed, with_defaults
from pykeras3r._core.errors import InputError, InputTypeError, MissingPackageError, ProcessError
from pykeras3r._core.refusals import gist
from pykeras3r._core.warning_filters import filtered

BACKENDS = ("tensorflow", "jax", "torch")
_GPU_FILES = ("nvidia*", "nvhost*", "dxg", "kfd")  # of NVIDIA's drivers, of WSL's, and of AMD's
_process: int | None = None  # in which the backend started its threads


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
    if "keras" in sys.modules and not is_forked():
        _seed_backend(sys.modules["keras"])


def load_keras() -> Any:
    check_process()
    return _import_keras()


def check_process() -> None:
    """Before any work of the backend. A fork has none of its threads, and would wait for them for ever."""
    global _process
    if is_forked():
        raise ProcessError(
            "A network cannot run in a process that was forked after Keras was used. Start the workers "
            'afresh: with `multiprocessing.get_context("spawn")` in Python, or with '
            "`parallel::makeCluster()` and `parLapply()` in R."
        )
    _process = os.getpid()


def quiet_masks() -> contextlib.AbstractContextManager[None]:
    """Keras warns of masks that it drops. Ours are passed by hand, and `padding.py` checks them."""
    return filtered("ignore", "Layer .* was passed an input with a mask")


@contextlib.contextmanager
def keras_refusals(what: str) -> Iterator[None]:
    """For a call in which Keras checks a user's arguments."""
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        raise kind(f"{what} refuses its arguments. {gist(error)}") from None


def is_forked() -> bool:
    return _process not in (None, os.getpid())


@functools.cache
def _import_keras() -> Any:
    defaults = {"TF_CPP_MIN_LOG_LEVEL": "1"}  # without notices, but with warnings and errors
    if sys.platform == "linux" and not any(path for name in _GPU_FILES for path in Path("/dev").glob(name)):
        defaults["TF_ENABLED_DEVICE_TYPES"] = "CPU,XLA_CPU,TPU,TPU_SYSTEM,XPU"  # or its search fails aloud
    if chosen := os.environ.get("KERAS_BACKEND"):
        _check_installed(chosen)
    elif not importlib.util.find_spec("tensorflow"):
        defaults["KERAS_BACKEND"] = _other_backend()
    with with_defaults(defaults), _same_draws_after():
        import keras

        if importlib.util.find_spec("tensorflow"):  # on any backend Keras soon would, without these settings
            import tensorflow  # noqa: F401
    _seed_backend(keras)
    return keras


def _other_backend() -> str:
    if found := next(filter(importlib.util.find_spec, BACKENDS), None):
        return found
    raise MissingPackageError(
        "Network layers need TensorFlow, JAX or PyTorch, and this Python has none of them. "
        f'Run: {sys.executable} -m pip install jax. In R, call `use_backend("jax")` first. '
        "The linear classifier needs none, nor does the pretrained one unless it is fine-tuned."
    )


def _check_installed(backend: str) -> None:
    if backend in BACKENDS:
        check_installed(backend, f"The backend {backend!r}")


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
