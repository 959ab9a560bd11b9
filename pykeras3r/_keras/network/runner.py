"""Running batches through a network by Keras's public methods, on any backend."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Generator, Iterable, Iterator
from typing import Any, Literal

import keras
import numpy as np

from pykeras3r._keras.network.batches import Batching
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.graph import parts
from pykeras3r._keras.network.locks import locked
from pykeras3r._keras.network.trainer import Trainer

Mode = Literal["train", "test", "predict"]
Batch = tuple[Any, ...]  # the inputs, and then any targets and weights
Logs = dict[str, Any]


class Runner:
    def __init__(self, network: keras.Model, compilation: dict[str, Any] | None) -> None:
        self.network, self.layers, self.trainer = network, parts(network), Trainer(network)
        if compilation:
            self.trainer.compile(**compilation)

    def takes_sparse(self, mode: Mode, density: float) -> bool:
        """Whether it would rather have sparse rows of this density as they are."""
        return False

    def plan_training(self, examples: Examples, size: int, steps: int) -> None:
        """Hear that `steps` batches of `size` are coming, with no callback between them."""

    def run(self, mode: Mode, batch: Batch) -> Any:
        """The batch's outputs, or the scores of all batches since `trainer.start_scores`."""
        options = {} if mode == "predict" else {"return_dict": True}
        with locked(self.layers), _uninterrupted():
            return getattr(self.trainer, f"{mode}_on_batch")(*batch, **options)

    def run_each(self, mode: Mode, batches: Iterable[Batch]) -> Iterator[Any]:
        """Outside training."""
        return (self.run(mode, batch) for batch in batches)

    def train(
        self, examples: Examples, batching: Batching, batches: Iterable[np.ndarray]
    ) -> Generator[tuple[int, Logs]]:
        """Yield each number of steps taken, with the scores. Weights may lag until the generator ends."""
        for rows in batches:
            yield 1, self.run("train", examples.batch(rows, batching.array))


def plain_logs(logs: Logs) -> Logs:
    return {name: np.asarray(value).tolist() for name, value in sorted(logs.items())}


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the step is over: during one, JAX has given the weights away."""
    handler = signal.getsignal(signal.SIGINT)
    on_main_thread = threading.current_thread() is threading.main_thread()
    if keras.backend.backend() == "tensorflow" or not on_main_thread or not callable(handler):
        yield
        return
    held: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: held.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        handler(*held[0])
