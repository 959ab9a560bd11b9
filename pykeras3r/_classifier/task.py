"""Labelled rows, checked, and what their labels ask of a model."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import listing, row_numbers
from pykeras3r._core.texts import is_missing
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows
from pykeras3r._model.classes import match_classes


class Task(NamedTuple):
    labels: Labels

    @classmethod
    def of(cls, labels: Labels) -> Task:
        """One-hot columns are one label a text. A class that no text has is left out of such a task."""
        one_each = not labels.multi_label or (labels.ordered and bool((labels.codes.sum(1) == 1).all()))
        used = labels.used_names()
        if len(used) < (2 if one_each else 1):
            raise ValueError(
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


def class_labels(values: Any, argument: str) -> Labels:
    """`values`, if they are a class, or a set of classes, for every row."""
    if values is None:
        raise ValueError(f"`{argument}` has no labels. Pass `y`, or a dataset of texts and labels.")
    if not isinstance(values, Labels):
        raise ValueError(
            f"The labels of `{argument}` are scores such as {values.max():g}, not classes. "
            "Use strings, booleans or whole numbers."
        )
    values.check_complete(argument)
    return values


def check_present(missing: np.ndarray, argument: str) -> None:
    if not len(missing):
        raise ValueError(f"`{argument}` has no rows. Pass at least one text.")
    if missing.any():
        rows = row_numbers(np.flatnonzero(missing))
        raise ValueError(f"`{argument}` has no text in {rows}. Fill or drop such rows.")


def labelled(rows: Rows, argument: str) -> Rows:
    """`rows`, if each has an input and a label."""
    check_present(is_missing(rows.x) if rows.has_texts else np.zeros(len(rows), bool), argument)
    return replace(rows, y=class_labels(rows.y, argument))
