"""A model's answers to labelled texts, beside the labels that they were given."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import check_present, class_labels
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._model.classes import match_classes
from pykeras3r._model.text_model import TextModel
from pykeras3r._verbs.prediction import Decisions, decide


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
            if len(rows)
        ]
        if not pieces:
            check_present(np.zeros(0, bool), argument)
        probabilities, known, labels, weights = (
            None if column[0] is None else concatenate_columns(column) for column in zip(*pieces, strict=True)
        )
        assert probabilities is not None and known is not None
        check_present(np.isnan(probabilities[:, 0]), argument)
        given = class_labels(labels, argument)
        given = match_classes(given, model.classes_for(given)[0], model.multi_label)
        return cls(given, decide(model, probabilities, known), probabilities, known, weights)

    @property
    def right(self) -> np.ndarray:
        """Whether each text got its label, or exactly its set of labels."""
        return (self.given.codes == self.decisions.labels.codes).reshape(len(self.given), -1).all(1)
