"""The twin that trains and runs a network. It shares the weights, and keeps speed tricks out of the file."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import keras
import numpy as np

from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.graph import walk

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


class Step(Protocol):
    """Runs one batch of arrays. Until `finish`, some weights may be behind the steps that were taken."""

    sparse_below: float  # the density up to which it would rather have sparse rows as they are

    def __call__(self, x: Any, *others: np.ndarray) -> Any: ...

    def each(self, batches: Iterable[Any], last: int | None = None) -> Sequence[Any]:
        """Outside training, the result of each batch, or of the `last` few."""

    def finish(self) -> None: ...


class _StockStep:
    sparse_below = 0.0

    def __init__(self, runner: Runner, step: str) -> None:
        options = {} if step == "predict" else {"return_dict": True}
        self._run = functools.partial(getattr(runner, f"{step}_on_batch"), **options)

    def __call__(self, x: Any, *others: np.ndarray) -> Any:
        return self._run(x, *others)

    def each(self, batches: Iterable[Any], last: int | None = None) -> Sequence[Any]:
        return deque(itertools.starmap(self._run, batches), last)

    def finish(self) -> None:
        """Keras puts nothing off."""


def make_step(runner: Runner, step: str) -> Step:
    """`step` is "train", "test" or "predict"."""
    if not ON_TENSORFLOW or runner.run_eagerly:
        return _StockStep(runner, step)
    from pykeras3r._keras.accelerate.tracing import TracedStep

    return TracedStep(runner, step)
