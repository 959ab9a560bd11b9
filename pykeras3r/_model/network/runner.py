"""The twin that trains and runs a network. It shares the weights, and keeps speed tricks out of the file."""

from __future__ import annotations

import functools
import operator
import threading
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from pykeras3r._model.backend import quiet_masks
from pykeras3r._model.network.graph import walk

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"
_MANY_IDS = 4096  # in a batch, from which words repeat enough to look their filters up
_tracing = threading.Lock()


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

    def reset_metrics(self) -> None:
        """Not when Keras asks, which is before every batch: our scores run over many."""

    def start_scores(self) -> None:
        super().reset_metrics()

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

    from pykeras3r._model.network.quick.tracing import traced_step

    traced: dict[tuple[Any, ...], Any] = {}

    def run(*batch: np.ndarray) -> Any:
        many_ids = runner.cuts_padding and step != "train" and batch[0].size >= _MANY_IDS
        key = (len(batch), many_ids, *(array.shape[1:] for array in batch[runner.cuts_padding :]))
        with _tracing:
            if key not in traced:
                # Keras would trace once for each of the first few shapes; one open shape serves them all.
                specs = [tf.TensorSpec([None, *array.shape[1:]], array.dtype) for array in batch]
                if runner.cuts_padding:
                    specs[0] = tf.TensorSpec([None, None], batch[0].dtype)
                traced[key] = traced_step(runner, step, specs, many_ids)
        return traced[key](*batch)

    return run
