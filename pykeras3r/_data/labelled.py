"""The checks that rows can be learned from or scored: each has an input and a class."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pykeras3r._core.checks import describe, row_numbers
from pykeras3r._core.errors import ArgumentError, InputError, InputTypeError
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows


def class_labels(values: Any, argument: str) -> Labels:
    """`values`, if they are a class, or a set of classes, for every row."""
    if values is None:
        raise ArgumentError(argument, "has no labels. Pass `y`, or a dataset of texts and labels.")
    if not isinstance(values, Labels):
        raise InputError(
            f"The labels of `{argument}` are scores such as {values.max():g}, not classes. "
            "Use strings, booleans or whole numbers."
        )
    values.check_complete(argument)
    return values


def check_present(missing: np.ndarray, argument: str) -> None:
    if not len(missing):
        raise ArgumentError(argument, "has no rows. Pass at least one text.")
    if missing.any():
        rows = row_numbers(np.flatnonzero(missing))
        raise ArgumentError(argument, f"has no text in {rows}. Fill or drop such rows.")


def labelled(rows: Rows, argument: str) -> Rows:
    """`rows`, if each has an input and a label."""
    check_present(rows.missing, argument)
    return replace(rows, y=class_labels(rows.y, argument))


def labelled_texts(rows: Rows, argument: str) -> Rows:
    if not labelled(rows, argument).has_texts:
        raise InputTypeError(f"A text_classifier() takes raw texts. Received: {describe(rows.x)}.")
    return rows
