"""Fine-tuning: each text's vector is drawn towards a fixed direction for its class."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import keras
import numpy as np

from pykeras3r._core.console import progress
from pykeras3r._core.ragged import Ragged
from pykeras3r._keras.keras_network import KerasNetwork
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.examples import Examples
from pykeras3r._pretrained.runtime import Runtime
from pykeras3r._pretrained.tuning import plan
from pykeras3r._pretrained.tuning.backups import Backups
from pykeras3r._pretrained.tuning.layers import build_transformer, read_weights

Values: TypeAlias = list[np.ndarray]  # of the weights that learn, and of the optimizer
_STEPS_A_BACKUP = 200


@contextlib.contextmanager
def tuned(
    encoder: TextEncoder, examples: Examples, parts: Sequence[np.ndarray], seed: int, folder: Path | None
) -> Iterator[list[TextEncoder]]:
    """A new encoder for each part of the examples, which has seen no other. Backups go after the block."""
    tuner, encoders = _Tuner(encoder, examples, seed), []
    backups = Backups(folder, [*tuner.decisive, *(rows.tobytes() for rows in parts)])
    steps = sum(plan.steps(len(rows)) for rows in parts)
    with progress("Fine-tuning", steps) as advance:
        for run, rows in enumerate(parts):
            tuner.run(rows, backups.read(run), partial(backups.write, run), advance)
            encoders.append(tuner.encoder())
    yield encoders
    backups.remove()


class _Tuner:
    def __init__(self, encoder: TextEncoder, examples: Examples, seed: int) -> None:
        self._start, self._seed, self._costs = encoder, seed, examples.costs.astype(np.float32)
        self._vectors = encoder.compute(examples.texts)[:, -encoder.transformer.width :]
        classes = np.column_stack([examples.classes, ~examples.classes.any(1)])  # no label is a class too
        self._classes = classes[:, classes.any(0)]
        self._first = plan.first_tuned(encoder.transformer, self._classes.shape[1])
        self._ids = encoder.ids.rows(examples.texts)[0]
        arrays = self._ids.values, self._vectors[:1].round(2), self._classes, self._costs, np.array(seed)
        self.decisive = [repr(encoder.settings).encode(), *(array.tobytes() for array in arrays)]

        states = self._lower_states() if self._first else None
        self._upper = build_transformer(
            encoder.transformer, encoder.settings, encoder.weights, self._first, states
        )
        model = keras.Model(ids := keras.Input((None,), dtype="int32"), self._upper(ids))
        model.compile(keras.optimizers.Adam(), keras.losses.CosineSimilarity())
        model.optimizer.build(model.trainable_variables)
        self._network, self._optimizer = KerasNetwork(model), model.optimizer
        self._batching = self._network.batching(None)
        self._variables = [*model.trainable_variables, *model.optimizer.variables]
        self._untuned = self._values()

    def run(
        self,
        rows: np.ndarray,
        state: Values | None,
        back_up: Callable[[Values], None],
        advance: Callable[[int], None],
    ) -> None:
        for variable, value in zip(self._variables, state or self._untuned, strict=True):
            variable.assign(value)
        directions = _directions(self._vectors[rows], self._classes[rows])
        runner = self._network.runners.for_scores("train", self._network.head, False)
        rates = plan.learning_rates(self._start.transformer, len(rows), len(directions))
        steps = enumerate(zip(rates, self._batches(rows), strict=False), 1)
        advance(done := int(keras.ops.convert_to_numpy(self._optimizer.iterations)))
        try:
            for step, (rate, chosen) in itertools.islice(steps, done, None):
                self._optimizer.learning_rate = float(rate)
                ids, targets = self._batching.array(self._ids[chosen]), self._classes[chosen] @ directions
                runner.run("train", (ids, targets, self._costs[chosen]))
                if step % _STEPS_A_BACKUP == 0:
                    back_up(self._values())
                advance(1)
        finally:  # on Ctrl-C too, which waits for the end of a step
            back_up(self._values())

    def encoder(self) -> TextEncoder:
        learning = [layer for layer in self._upper.layers if layer.trainable]
        weights = dict(read_weights(self._start.transformer, learning))
        return self._start.replace(self._start.weights.updated(weights), is_tuned=True)

    def _lower_states(self) -> np.ndarray:
        """What the frozen blocks make of each token. Its id becomes its row here."""
        ids, transformer = self._ids, self._start.transformer
        runtime = Runtime(replace(transformer, depth=self._first), self._start.weights, [-1])
        self._ids = Ragged(np.arange(1, len(ids.values) + 1, dtype=np.int32), ids.offsets)
        states = np.zeros((len(ids.values) + 1, transformer.width), np.float16)
        with progress("Encoding", len(ids)) as advance:
            for rows, found in runtime.map(np.asarray, ids.with_values(ids.values - 1).rows()):
                states[self._ids[np.array(rows)].values] = found.reshape(-1, transformer.width)
                advance(len(rows))
        return states

    def _batches(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Of like lengths, and all of one size, since JAX compiles anew for each."""
        rng = np.random.default_rng(self._seed)
        size, lengths = -(-len(rows) // -(-len(rows) // plan.BATCH_SIZE)), self._ids.lengths[rows]
        while True:
            for places in self._batching.for_training(lengths, size, rng, group=True):
                yield rows[np.append(places, rng.integers(len(rows), size=size - len(places)))]

    def _values(self) -> Values:
        return [np.array(keras.ops.convert_to_numpy(variable)) for variable in self._variables]


def _directions(vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """At right angles, as far as there is room, and as near as can be to where the classes already are."""
    means = classes.T.astype(np.float32) @ vectors / classes.sum(0).clip(1)[:, None]
    left, _, right = np.linalg.svd(means, full_matrices=False)
    return (found := left @ right) / np.linalg.norm(found, axis=1, keepdims=True).clip(1e-6)
