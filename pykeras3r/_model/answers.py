"""A model's answers to labelled texts, beside the labels that they were given."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import check_present, class_labels
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._model.classes import match_classes
from pykeras3r._model.decisions import Decisions
from pykeras3r._model.model import Model


class Answers(NamedTuple):
    given: Labels  # in the model's classes, as the decisions are
    decisions: Decisions
    probabilities: np.ndarray
    known: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, model: Model, dataset: Dataset, argument: str) -> Answers:
        pieces = [
            (model.probabilities(outputs), known, rows.y, rows.weights)
            for rows, outputs, known in model.outputs(dataset, "Scoring")
            if len(rows)
        ]
        if not pieces:
            check_present(np.zeros(0, bool), argument)
        probabilities, known, labels, weights = (
            None if column[0] is None else concatenate_columns(column) for column in zip(*pieces, strict=True)
        )
        assert probabilities is not None and known is not None
        check_present(np.isnan(probabilities[:, 0]), argument)
        given = match_classes(class_labels(labels, argument), model.task, model.predictor.head, dataset)
        return cls(given, model.decide(probabilities, known), probabilities, known, weights)

    @property
    def right(self) -> np.ndarray:
        """Whether each text got its label, or exactly its set of labels."""
        return (self.given.codes == self.decisions.labels.codes).reshape(len(self.given), -1).all(1)
