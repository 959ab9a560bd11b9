"""Training a Keras network: epochs of batches, validation and callbacks, all on the calling thread."""

from __future__ import annotations

import contextlib
import itertools
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np

from pykeras3r._core.console import is_watched, note, progress
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.keras_network import KerasNetwork, plain_logs
from pykeras3r._model.epochs import Epochs, format_logs
from pykeras3r._model.fit_options import FitOptions

DEFAULT_BATCH_SIZE = 32


class Training:
    """One call of `fit`. It adds each epoch to `history`; a checkpoint calls `save` with its path."""

    def __init__(
        self,
        network: KerasNetwork,
        options: FitOptions,
        examples: Examples,
        validation: Examples | None,
        history: Epochs,
        save: Callable[[str], None],
    ) -> None:
        self.network, self.options, self.examples, self.validation = network, options, examples, validation
        self.history = history
        self.network.build_optimizer()
        self.runner = self.network.runner(examples.multi_label)
        self.runner.save_whole = save
        self.step = self.network.step("train", examples.multi_label)
        self.batching = self.network.batching(
            examples.length, examples.store.density < self.step.sparse_below
        )
        self.size = options.batch_size or options.training.batch_size or DEFAULT_BATCH_SIZE
        self.steps_per_pass = -(-len(examples) // self.size)
        self.steps, self.epochs = options.steps_per_epoch or self.steps_per_pass, options.epochs or 1
        self.watches_steps = any(map(_watches_steps, options.callbacks))
        steps = 0 if self.watches_steps else self.steps * (self.epochs - options.initial_epoch)
        self.runs = self.network.runs(examples, self.size, steps)
        history.params = {"epochs": self.epochs, "steps": self.steps, "verbose": options.verbose}

    def run(self) -> Epochs:
        options, runner = self.options, self.runner
        runner.stop_training, runner._initial_epoch = False, None
        self._tell("set_model", runner)
        self._tell("set_params", self.history.params)
        self._tell("on_train_begin", {})
        first = runner._initial_epoch or options.initial_epoch  # where a backup says to go on
        batches = self._batches(first * self.steps)
        logs: dict[str, Any] = {}
        for epoch in range(first, self.epochs):
            self._tell("on_epoch_begin", epoch, {})
            logs = self._epoch(epoch, batches)
            if self.validation is not None and (epoch + 1) % options.validation_freq == 0:
                self._tell("on_test_begin", {})
                scores = self.network.scores(self.validation, options.validation_batch_size)
                self._tell("on_test_end", scores)
                logs |= {f"val_{name}": value for name, value in scores.items()}
            self._tell("on_epoch_end", epoch, logs)
            self.history.add(epoch, logs)
            if is_watched() if options.verbose == "auto" else options.verbose:
                note(f"Epoch {epoch + 1}/{self.epochs}: {format_logs(logs)}")
            if runner.stop_training:
                break
        if logs:
            runner.optimizer.finalize_variable_values(runner.trainable_weights)
        self._tell("on_train_end", logs)
        return self.history

    def _epoch(self, epoch: int, batches: Iterator[np.ndarray]) -> dict[str, Any]:
        self.runner.start_scores()
        batches = itertools.islice(batches, self.steps)
        runs = self.runs.group(batches) if self.runs else ([rows] for rows in batches)
        shown = self.options.verbose in ("auto", 1)
        with progress(f"Epoch {epoch + 1}/{self.epochs}", self.steps, shown) as advance:
            try:
                for index, run in enumerate(runs):
                    logs = self._watched_step(index, run) if self.watches_steps else self._take(run)
                    advance(len(run), f"loss {float(logs['loss']):.4f}")
                    if self.runner.stop_training:
                        break
            finally:
                self.step.finish()
        return plain_logs(logs)

    def _take(self, run: list[np.ndarray]) -> dict[str, Any]:
        """A step for each batch of rows."""
        if len(run) > 1:
            return self.runs(*self.examples.batch(np.concatenate(run), lambda sparse: sparse))
        with _whole_step():
            return self.step(*self.examples.batch(run[0], self.batching.array))

    def _watched_step(self, index: int, run: list[np.ndarray]) -> dict[str, Any]:
        self._tell("on_train_batch_begin", index, {})
        logs = self._take(run)
        self.step.finish()
        self._tell("on_train_batch_end", index, plain_logs(logs))
        return logs

    def _batches(self, done: int) -> Iterator[np.ndarray]:
        """The rows of each step from step `done` on, so that a resumed run goes on as it would have."""
        options, lengths = self.options, self.examples.lengths
        shuffled = options.shuffle or options.training.shuffle_seed is not None
        # Statistics of a batch of like lengths would not be those of the data.
        group = not any(isinstance(layer, keras.layers.BatchNormalization) for layer in self.network.layers)
        first, skipped = divmod(done, self.steps_per_pass)
        for number in itertools.count(first):
            rng = np.random.default_rng([options.seed, number]) if shuffled else None
            yield from self.batching.for_training(lengths, self.size, rng, group)[skipped:]
            skipped = 0

    def _tell(self, event: str, *arguments: Any) -> None:
        for callback in self.options.callbacks:
            getattr(callback, event)(*arguments)


def _watches_steps(callback: Any) -> bool:
    """Whether a callback acts between steps, where it must then find the weights up to date."""
    if type(callback) in (keras.callbacks.ModelCheckpoint, keras.callbacks.BackupAndRestore):
        return callback.save_freq != "epoch"
    hooks = ("on_batch_begin", "on_batch_end", "on_train_batch_begin", "on_train_batch_end")
    return any(
        getattr(getattr(callback, hook, None), "__func__", None)
        is not getattr(keras.callbacks.Callback, hook)
        for hook in hooks
    )


@contextlib.contextmanager
def _whole_step() -> Iterator[None]:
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
