"""What a dataset's labels ask of a model."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import InputError
from pykeras3r._data.labels import Labels
from pykeras3r._model.classes import match_classes


class Task(NamedTuple):
    labels: Labels

    @classmethod
    def of(cls, labels: Labels) -> Task:
        """One-hot columns are one label a text. A class that no text has is left out of such a task."""
        one_each = not labels.multi_label or (labels.ordered and bool((labels.codes.sum(1) == 1).all()))
        used = labels.used_names()
        if len(used) < (2 if one_each else 1):
            raise InputError(
                f"A classifier needs texts of at least two classes. Received: {listing(used) or 'no label'}."
            )
        return cls(match_classes(labels, used, False) if one_each else labels)

    @property
    def units(self) -> int:
        classes = len(self.labels.names)
        return 1 if classes == 2 and not self.labels.multi_label else classes

    @property
    def activation(self) -> str:
        return "sigmoid" if self.units == 1 or self.labels.multi_label else "softmax"

    def targets(self) -> np.ndarray:
        """Whether each output unit should fire for each text."""
        return np.ascontiguousarray(self.labels.indicators()[:, -self.units :], bool)
