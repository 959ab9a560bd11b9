"""Precision, recall and F1, from counts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._data.labels import Labels


class Counts(NamedTuple):
    """For each class, or each threshold: the texts that were rightly given it, given it, and that have it."""

    right: np.ndarray
    predicted: np.ndarray
    support: np.ndarray

    @classmethod
    def of(cls, given: Labels, predicted: Labels) -> Counts:
        if given.multi_label:
            right = (given.codes & predicted.codes).sum(0)
        else:
            right = given[given.codes == predicted.codes].counts()
        return cls(right, predicted.counts(), given.counts())

    def total(self) -> Counts:
        """Its scores are the micro averages."""
        return Counts(*map(np.sum, self))

    def scores(self) -> dict[str, np.ndarray]:
        """Missing for a class that was neither predicted nor present."""
        wholes = {
            "precision": self.predicted,
            "recall": self.support,
            "f1": (self.predicted + self.support) / 2,
        }
        occurs = self.predicted + self.support > 0
        return {
            name: np.where(occurs, self.right / np.maximum(n, 1e-9), np.nan) for name, n in wholes.items()
        }
