"""Faster ways to the same numbers, for TensorFlow on a CPU. The package works without this folder."""

from __future__ import annotations

import os
from typing import Any

import keras

# These modules use private names of both libraries, so a version is added here once their tests pass on it.
TESTED = {("3.16", "2.22")}  # Keras, TensorFlow


def is_available(compilation: dict[str, Any]) -> bool:
    if os.environ.get("PYKERAS3R_ACCELERATE") == "0" or keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    versions = tuple(".".join(library.__version__.split(".")[:2]) for library in (keras, tf))
    is_own_way = compilation.get("run_eagerly") or compilation.get("jit_compile")
    return versions in TESTED and not is_own_way and not tf.config.list_physical_devices("GPU")
