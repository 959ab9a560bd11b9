"""Any model's answers to labelled texts, and the scores that they earn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pykeras3r._classifier.task import check_present, class_labels
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels, Name, class_key
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._model.classes import match_classes
from pykeras3r._model.prediction import Decisions, decide
from pykeras3r._model.text_model import TextModel

_TINY = 1e-7  # as in Keras's losses


class Answers(NamedTuple):
    given: Labels  # in the model's classes, as the decisions are
    decisions: Decisions
    probabilities: np.ndarray
    known: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, model: TextModel, dataset: Dataset, argument: str) -> Answers:
        pieces = [
            (model.probabilities(model.outputs(rows, batch)), batch.known, rows.y, rows.weights)
            for rows, batch in model.encoded(dataset, "Scoring")
        ]
        probabilities, known, labels, weights = (
            None if column[0] is None else concatenate_columns(column) for column in zip(*pieces, strict=True)
        )
        assert probabilities is not None and known is not None
        check_present(np.isnan(probabilities[:, 0]), argument)
        given = match_classes(class_labels(labels, argument), model.classes, model.multi_label)
        return cls(given, decide(model, probabilities, known), probabilities, known, weights)

    @property
    def right(self) -> np.ndarray:
        """Whether each text got its label, or exactly its set of labels."""
        return (self.given.codes == self.decisions.labels.codes).reshape(len(self.given), -1).all(1)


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
