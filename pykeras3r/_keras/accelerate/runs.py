"""Many training steps in one compiled call: a small network's step is mostly the cost of calling it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._core.ragged import Ragged
from pykeras3r._keras.accelerate import dropout, sparse
from pykeras3r._keras.accelerate.swaps import Swap, layers_of, swapped

WORTH_COMPILING = 1000  # steps; each saves about a millisecond, and compiling takes most of a second
_MOST_PRODUCTS = 2**26  # in a step; with more, the arithmetic counts, and TensorFlow's own is quicker
_MOST_STEPS = 64
_MOST_ENTRIES = 2**21


def pay(network: Any, size: int, steps: int) -> bool:
    """Whether runs are quicker for `steps` batches of `size`, and give the same result."""
    if steps < WORTH_COMPILING or size * network.count_params() > _MOST_PRODUCTS:
        return False
    layers = network._flatten_layers()
    # Any random layer but a plain Dropout would draw other numbers once it is compiled.
    random = [layer for layer in layers if hasattr(layer, "seed_generator")]
    return (
        tf.test.is_built_with_xla()
        and all(layer.supports_jit for layer in layers)
        and all(type(layer) is keras.layers.Dropout and layer.noise_shape is None for layer in random)
    )


class Runs:
    """Trains on batches of `size` sparse rows. `entries` tells how many each row has."""

    def __init__(self, function: Any, size: int, entries: np.ndarray) -> None:
        self._function, self._size, self._entries = function, size, entries
        # Compiled code has fixed shapes. The rare batch that needs more room takes an ordinary step.
        self._room = int(size * entries.mean() + 3 * np.sqrt(size) * entries.std()) + 1
        self._steps = int(np.clip(_MOST_ENTRIES // self._room, 1, _MOST_STEPS))

    def group(self, batches: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
        for fits, alike in itertools.groupby(batches, self._fits):
            while run := list(itertools.islice(alike, self._steps if fits else 1)):
                yield run

    def __call__(self, x: Any, *others: np.ndarray) -> dict[str, Any]:
        """Train on the rows of a run's batches, one batch after the other."""
        count = x.shape[0] // self._size
        starts = np.pad(x.indptr[:: self._size], (0, self._steps - count), "edge")
        rows, columns, values = sparse.entries(x)
        parts = [Ragged(part, starts).padded(self._room) for part in (rows % self._size, columns, values)]
        parts += [np.resize(part, (self._steps, self._size, *part.shape[1:])) for part in others]
        arguments = [*map(tf.constant, (count, *parts))]
        # A plain call would warn of retracing once a process has trained five networks.
        return self._function.get_concrete_function(*arguments)(*arguments)

    def _fits(self, rows: np.ndarray) -> bool:
        return len(rows) == self._size and self._entries[rows].sum() <= self._room


def run_function(runner: Any, density: float) -> Any:
    network, stays_sparse = runner.network, density < sparse.WORTH_IT_BELOW["compiled"]
    swaps: list[Swap] = [
        (layer, "call", dropout.as_uncompiled) for layer in layers_of(network, keras.layers.Dropout)
    ]
    if stays_sparse:
        swaps += [(layer, "call", partial(sparse.dense_call, True)) for layer in sparse.first_layers(network)]

    @tf.function(autograph=False, jit_compile=True)
    def train(count: Any, *parts: Any) -> None:
        def step(index: Any) -> list[Any]:
            rows, columns, values, *others = (part[index] for part in parts)
            x = sparse.as_tensor(rows, columns, values, others[0].shape[0], network.inputs[0].shape[1])
            x = x if stays_sparse else tf.scatter_nd(tf.stack([rows, columns], 1), values, x.shape)
            runner.train_step((x, *others))
            return [index + 1]

        with swapped(swaps):
            tf.while_loop(lambda index: index < count, step, [0])

    @tf.function(autograph=False)
    def train_and_score(*arguments: Any) -> dict[str, Any]:
        train(*arguments)
        return runner.get_metrics_result()

    return train_and_score
