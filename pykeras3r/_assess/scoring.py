"""The scores that a model's answers earn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pykeras3r._data.labels import Labels, Name, class_key

_TINY = 1e-7  # as in Keras's losses


def in_classes(by_class: np.ndarray, names: Sequence[Name], wanted: Sequence[Name]) -> np.ndarray:
    """The columns for the `wanted` classes, with zeros for one that is not among `names`."""
    column = {class_key(name): index for index, name in enumerate(names)}
    return np.pad(by_class, ((0, 0), (0, 1)))[:, [column.get(class_key(name), -1) for name in wanted]]


def chance_of(given: Labels, probabilities: np.ndarray) -> np.ndarray:
    """The probability of each given label: one column, or for multi-label data one for each class."""
    if given.multi_label:
        return np.where(given.codes, probabilities, 1 - probabilities)
    return np.take_along_axis(probabilities, given.codes[:, None], 1)


def score(
    given: Labels, predicted: Labels, probabilities: np.ndarray, weights: np.ndarray | None
) -> dict[str, float]:
    """As in Keras, weights count for the loss alone, and multi-label accuracy is that of single decisions."""
    losses = -np.log(np.maximum(chance_of(given, probabilities), _TINY)).mean(1, dtype=float)
    scores = {"accuracy": np.mean(given.codes == predicted.codes)}
    if given.multi_label:
        hits, sizes = (given.codes & predicted.codes).sum(0), given.counts() + predicted.counts()
        scores["f1_macro"] = np.sum(2 * hits / np.maximum(sizes, 1)) / max(np.count_nonzero(sizes), 1)
        scores["f1_micro"] = 2 * hits.sum() / max(sizes.sum(), 1)
    scores["loss"] = np.mean(losses if weights is None else losses * weights)
    return {name: float(value) for name, value in scores.items()}
