"""The twin that trains and runs a network. It shares the weights, and keeps speed tricks out of the file."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from pykeras3r._model.backend import quiet_masks
from pykeras3r._model.network.graph import walk

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


class Runner(keras.Model):
    """Takes batches of any width. Callbacks see it as their model."""

    def __init__(self, network: Any) -> None:
        super().__init__(name=network.name)
        self.network = network
        self.built = True
        self.save_whole: Callable[[Any], Any] = network.save

    def call(self, inputs: Any, training: bool = False) -> Any:
        with quiet_masks():
            return walk(self.network, operator.call, inputs)

    def save(self, filepath: Any, overwrite: bool = True, **_: Any) -> None:
        self.save_whole(filepath)

    def save_weights(self, *args: Any, **kwargs: Any) -> None:
        self.network.save_weights(*args, **kwargs)

    def load_weights(self, *args: Any, **kwargs: Any) -> None:
        self.network.load_weights(*args, **kwargs)


def step_function(runner: Runner, step: str) -> Callable[..., Any]:
    """The function that runs one batch of NumPy arrays: "train", "test" or "predict"."""
    if not ON_TENSORFLOW or runner.run_eagerly:
        method = getattr(runner, f"{step}_on_batch")
        return method if step == "predict" else functools.partial(method, return_dict=True)
    import tensorflow as tf

    from pykeras3r._model.network.tensorflow_cpu import quicker_methods

    traced: dict[tuple[Any, ...], Any] = {}

    def trace(batch: tuple[np.ndarray, ...]) -> Any:
        # Keras would trace once for each of the first few shapes; one open shape serves them all.
        specs = [tf.TensorSpec([None, *array.shape[1:]], array.dtype) for array in batch]
        if runner.cuts_padding:
            specs[0] = tf.TensorSpec([None, None], batch[0].dtype)
        method = getattr(runner, f"{step}_step")
        function = tf.function(lambda *data: method(data), autograph=False, jit_compile=runner.jit_compile)
        with quicker_methods(runner, step) as context:
            return function.get_concrete_function(*specs), context

    def run(*batch: np.ndarray) -> Any:
        key = (len(batch), *(array.shape[1:] for array in batch[runner.cuts_padding :]))
        if key not in traced:
            traced[key] = trace(batch)
        function, context = traced[key]
        with context():
            return function(*map(tf.constant, batch))

    return run
