"""What a call of `fit` asks for, and the parts of it that every kind of model shares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.console import warn
from pykeras3r._core.errors import ArgumentError
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import labelled_texts
from pykeras3r._data.labels import Labels, class_key
from pykeras3r._data.rows import Rows, as_weights
from pykeras3r._model.classes import own_classes, say_positions
from pykeras3r._model.column_checks import warn_of_columns
from pykeras3r._model.epochs import Epochs
from pykeras3r._model.label_checks import warn_if_distinct
from pykeras3r._model.model import Model


@dataclass(frozen=True)
class FitOptions:
    """`fit`'s arguments, checked. None means that the user left the choice to the model."""

    training: Dataset
    validation: Dataset | None = None
    seed: int = 0
    batch_size: int | None = None
    epochs: int | None = None
    callbacks: list[Any] = field(default_factory=list)
    shuffle: bool = True
    class_weight: Any = None
    initial_epoch: int = 0
    steps_per_epoch: int | None = None
    validation_steps: int | None = None
    validation_batch_size: int | None = None
    validation_freq: int = 1
    verbose: str | int = "auto"
    share: float = 1  # of the user's data that `training` is, which for a fold is less
    sketches: list[np.ndarray] = field(default_factory=list)  # of the training rows that have been read
    history: Epochs = field(default_factory=Epochs)
    on_start: Callable[[Model], None] = lambda model: None  # so that an interrupted network keeps its epochs
    save: Callable[[str], None] = lambda path: None  # for checkpoints

    def training_rows(self) -> tuple[Rows, np.ndarray]:
        """For a recipe that holds its texts: all that count, with their classes and weights, and sketches."""
        rows = labelled_texts(self.training.collect(), "x")
        labels = own_classes(rows.labels) if rows.labels.multi_label else rows.labels
        rows = Rows(rows.inputs, labels, self.row_weights(labels, rows.weights))
        kept = slice(None) if rows.weights is None else np.flatnonzero(rows.weights)
        rows = rows[kept]
        warn_if_distinct(rows.labels)
        rows = replace(rows, y=own_classes(rows.labels))
        warn_of_columns(rows)
        return rows, np.concatenate(self.sketches)[kept]

    def row_weights(self, labels: Any, sample_weights: np.ndarray | None) -> np.ndarray | None:
        """Each row's own weight times that of its class."""
        if self.class_weight is None:
            return sample_weights
        if not isinstance(labels, Labels) or labels.multi_label:
            raise ArgumentError("class_weight", "needs one class for each text. Use `sample_weight` instead.")
        weights = _class_weights(self.class_weight, labels, self.training.is_implicit)[labels.codes]
        return weights if sample_weights is None else weights * sample_weights


def _class_weights(given: Any, labels: Labels, says_positions: bool) -> np.ndarray:
    if isinstance(given, str) and given == "balanced":
        counts = labels.counts()
        return (len(labels) / np.count_nonzero(counts) / np.maximum(counts, 1)).astype(np.float32)
    position = {class_key(name): index for index, name in enumerate(labels.names)}
    if not any(key.isdigit() for key in position):
        numbers = [
            n for n in range(len(position)) if isinstance(given, Mapping) and str(n) in map(class_key, given)
        ]
        if numbers and says_positions:
            say_positions(numbers, labels.names, warn)
        position |= {str(index): index for index in range(len(labels.names))}
    if not isinstance(given, Mapping) or not all(class_key(name) in position for name in given):
        raise invalid("class_weight", f'"balanced", or weights named after {listing(labels.names)}', given)
    weights = np.ones(len(labels.names), np.float32)
    weights[[position[class_key(name)] for name in given]] = as_weights(list(given.values()), "class_weight")
    return weights
