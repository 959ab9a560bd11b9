"""The one seed behind splits, shuffling, weights and dropout."""

from __future__ import annotations

import random

import numpy as np

from pykeras3r._core.checks import whole

last_seed: int | None = None
_stream = np.random.default_rng()


def reseed(seed: int) -> None:
    global last_seed, _stream
    last_seed = whole("seed", seed, 0) % 2**32
    _stream = np.random.default_rng(last_seed)
    random.seed(last_seed)  # Keras draws each layer's seed from here
    np.random.seed(last_seed)


def next_seed(seed: int | None = None) -> int:
    """`seed`, or else the next one from this process's stream."""
    return int(_stream.integers(2**31)) if seed is None else whole("seed", seed, 0)


def steady_seed(seed: int | None = None) -> int:
    """`seed`, or else one that is the same from call to call, for results that must agree."""
    return (last_seed or 0) if seed is None else whole("seed", seed, 0)
