"""Training a Keras network: epochs of batches, validation and callbacks, all on the calling thread."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator

import keras
import numpy as np

from pykeras3r._core.console import is_watched, note, progress
from pykeras3r._keras.keras_network import KerasNetwork
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.runner import Logs, plain_logs
from pykeras3r._keras.training.callbacks import CallbackModel, Callbacks
from pykeras3r._model.epochs import Epochs, format_logs
from pykeras3r._model.fit_options import FitOptions

DEFAULT_BATCH_SIZE = 32
_DEAR_IDS = 4096  # in a batch, for which a transformer's gradients take some gigabytes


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
        network.follow_freezing()
        self.runner = network.runners.for_scores("train", network.head, examples.multi_label)
        if not (optimizer := network.keras_model.optimizer).built:  # a backup holds its state
            optimizer.build(network.keras_model.trainable_variables)
        self.model, self.callbacks = CallbackModel(self.runner, save), Callbacks(options.callbacks)
        self.batching = network.batching_of(examples, self.runner, "train")
        self.size = options.batch_size or self._affordable(options.training.batch_size or DEFAULT_BATCH_SIZE)
        self.steps_per_pass = -(-len(examples) // self.size)
        self.steps, self.epochs = options.steps_per_epoch or self.steps_per_pass, options.epochs or 1
        history.params = {"epochs": self.epochs, "steps": self.steps, "verbose": options.verbose}

    def run(self) -> Epochs:
        options, tell = self.options, self.callbacks.tell
        first = self.callbacks.backed_up_epochs or options.initial_epoch
        is_watched_by_step = self.callbacks.watch_batches("on", "on_train")
        train = self._step_by_step if is_watched_by_step else self._train
        at_once = self.network.may_jit_compile and not is_watched_by_step
        self.runner.plan_training(self.examples, self.size, self.steps * (self.epochs - first) * at_once)
        tell("set_model", self.model)
        tell("set_params", self.history.params)
        tell("on_train_begin", {})
        batches = self._batches(first * self.steps)
        logs: Logs = {}
        for epoch in range(first, self.epochs):
            tell("on_epoch_begin", epoch, {})
            logs = self._epoch(epoch, train(itertools.islice(batches, self.steps)))
            if self.validation is not None and (epoch + 1) % options.validation_freq == 0:
                logs |= {f"val_{name}": value for name, value in self._validate(self.validation).items()}
            tell("on_epoch_end", epoch, logs)
            self.history.add(epoch, logs)
            if is_watched() if options.verbose == "auto" else options.verbose:
                note(f"Epoch {epoch + 1}/{self.epochs}: {format_logs(logs)}")
            if self.model.stop_training:
                break
        if logs:
            self.model.optimizer.finalize_variable_values(self.model.trainable_weights)
        tell("on_train_end", logs)
        return self.history

    def _affordable(self, size: int) -> int:
        is_dear = self.network.padding and self.network.padding.is_dear
        return min(size, max(_DEAR_IDS // int(self.examples.lengths.max()), 1)) if is_dear else size

    def _epoch(self, epoch: int, steps: Generator[tuple[int, Logs]]) -> Logs:
        self.runner.trainer.start_scores()
        title, shown = f"Epoch {epoch + 1}/{self.epochs}", self.options.verbose in ("auto", 1)
        with progress(title, self.steps, shown) as advance, contextlib.closing(steps):
            for count, logs in steps:
                advance(count, f"loss {float(logs['loss']):.4f}")
                if self.model.stop_training:
                    break
        return plain_logs(logs)

    def _train(self, batches: Iterable[np.ndarray]) -> Generator[tuple[int, Logs]]:
        return self.runner.train(self.examples, self.batching, batches)

    def _step_by_step(self, batches: Iterable[np.ndarray]) -> Generator[tuple[int, Logs]]:
        """For callbacks that act between steps, and must find the weights up to date."""
        for index, rows in enumerate(batches):
            self.callbacks.tell("on_train_batch_begin", index, {})
            ((count, logs),) = self._train([rows])
            self.callbacks.tell("on_train_batch_end", index, plain_logs(logs))
            yield count, logs

    def _validate(self, examples: Examples) -> Logs:
        tell, is_watched_by_step = self.callbacks.tell, self.callbacks.watch_batches("on_test")
        size = self.options.validation_batch_size or (self.size if is_watched_by_step else None)
        batching = self.network.batching_of(examples, self.runner, "test")
        groups = list(batching.for_inference(examples.lengths, size))
        tell("on_test_begin", {})
        self.runner.trainer.start_scores()
        results = self.runner.run_each("test", (examples.batch(rows, batching.array) for rows in groups))
        for index in range(len(groups)):
            tell("on_test_batch_begin", index, {})
            logs = plain_logs(next(results))
            tell("on_test_batch_end", index, logs)
        tell("on_test_end", logs)
        return logs

    def _batches(self, done: int) -> Iterator[np.ndarray]:
        """The rows of each step from step `done` on, so that a resumed run goes on as it would have."""
        options, lengths = self.options, self.examples.lengths
        shuffled = options.shuffle or options.training.shuffle_seed is not None
        # Statistics of a batch of like lengths would not be those of the data.
        group = not any(isinstance(layer, keras.layers.BatchNormalization) for layer in self.runner.layers)
        first, skipped = divmod(done, self.steps_per_pass)
        for number in itertools.count(first):
            rng = np.random.default_rng([options.seed, number]) if shuffled else None
            yield from self.batching.for_training(lengths, self.size, rng, group)[skipped:]
            skipped = 0
