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
from pykeras3r._keras.accelerate import sparse
from pykeras3r._keras.accelerate.overriding import Overrides, call_overridden, overridden
from pykeras3r._keras.network.locks import locked
from pykeras3r._keras.network.runner import Logs, Runner

WORTH_COMPILING = 1000  # steps; each saves about a millisecond, and compiling takes most of a second
_MOST_PRODUCTS = 2**26  # in a step; with more, the arithmetic counts, and TensorFlow's own is faster
_MOST_STEPS = 64
_MOST_ENTRIES = 2**21


def is_worthwhile(network: keras.Model, size: int, steps: int) -> bool:
    """Whether runs are faster for `steps` batches of `size`, and give the same result."""
    if steps < WORTH_COMPILING or size * network.count_params() > _MOST_PRODUCTS:
        return False
    layers = network._flatten_layers()
    # Any random layer but a plain Dropout would draw other numbers once it is compiled.
    random = [layer for layer in layers if hasattr(layer, "seed_generator")]
    return (
        tf.test.is_built_with_xla()
        and all(layer.supports_jit and layer.dtype_policy.name == "float32" for layer in layers)
        and all(type(layer) is keras.layers.Dropout and layer.noise_shape is None for layer in random)
    )


class Runs:
    """Trains on batches of `size` sparse rows. `entries` tells how many each row has."""

    def __init__(self, runner: Runner, size: int, entries: np.ndarray, density: float) -> None:
        self._function, self._layers = _run_function(runner, density), runner.layers
        self._size, self._entries = size, entries
        # Compiled code has fixed shapes. The rare batch that needs more room takes an ordinary step.
        self._room = int(size * entries.mean() + 3 * np.sqrt(size) * entries.std()) + 1
        self._steps = int(np.clip(_MOST_ENTRIES // self._room, 1, _MOST_STEPS))

    def group(self, batches: Iterable[np.ndarray]) -> Iterator[list[np.ndarray]]:
        for fits, alike in itertools.groupby(batches, self._fits):
            while run := list(itertools.islice(alike, self._steps if fits else 1)):
                yield run

    def __call__(self, x: Any, *others: np.ndarray) -> Logs:
        """Train on the rows of a run's batches, one batch after the other."""
        count = x.shape[0] // self._size
        starts = np.pad(x.indptr[:: self._size], (0, self._steps - count), "edge")
        rows, columns, values = sparse.entries(x)
        parts = [Ragged(part, starts).padded(self._room) for part in (rows % self._size, columns, values)]
        parts += [np.resize(part, (self._steps, self._size, *part.shape[1:])) for part in others]
        arguments = [*map(tf.constant, (count, *parts))]
        with locked(self._layers):  # a plain call would warn of retracing once five networks have trained
            graph = self._function.get_concrete_function(*arguments)
        return graph(*arguments)

    def _fits(self, rows: np.ndarray) -> bool:
        return len(rows) == self._size and self._entries[rows].sum() <= self._room


def _run_function(runner: Runner, density: float) -> Any:
    network, stays_sparse = runner.network, density < sparse.WORTH_IT_BELOW["compiled"]
    overrides: Overrides = {
        layer: {"call": _dropout} for layer in runner.layers if type(layer) is keras.layers.Dropout
    }
    if stays_sparse:
        overrides |= sparse.overrides(network, compiled=True)
    trainer = overridden(runner.trainer, call_layer=partial(call_overridden, overrides))

    @tf.function(autograph=False, jit_compile=True)
    def train(count: tf.Tensor, *parts: tf.Tensor) -> None:
        def step(index: tf.Tensor) -> list[tf.Tensor]:
            rows, columns, values, *others = (part[index] for part in parts)
            x = sparse.as_tensor(rows, columns, values, others[0].shape[0], network.inputs[0].shape[1])
            x = x if stays_sparse else tf.scatter_nd(tf.stack([rows, columns], 1), values, x.shape)
            trainer.train_step((x, *others))
            return [index + 1]

        tf.while_loop(lambda index: index < count, step, [0])

    @tf.function(autograph=False)
    def train_and_score(*arguments: tf.Tensor) -> Logs:
        train(*arguments)
        return runner.trainer.get_metrics_result()

    return train_and_score


def _dropout(layer: keras.layers.Dropout, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
    """Keras's dropout with the draws that it makes outside XLA, which has other ways to a random float."""
    if not (training and 0 < layer.rate < 1):
        return type(layer).call(layer, inputs, training)
    seed = tf.cast(layer.seed_generator.next() % (tf.int32.max - 1), tf.int32)
    bits = tf.random.stateless_uniform(tf.shape(inputs), seed, None, None, tf.uint32, alg="philox")
    draws = tf.cast(tf.bitwise.bitwise_and(bits, 2**23 - 1), tf.float32) / 2**23
    return tf.where(draws >= layer.rate, inputs / (1 - layer.rate), 0)
