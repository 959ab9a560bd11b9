"""The door for token ids: a matrix, or rows of unequal length."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykeras3r._core.checks import describe, row_numbers
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import native


def as_rows(values: Any, argument: str) -> Ragged:
    """Rows of numbers, exactly as given."""
    values = native(values)
    if isinstance(values, Ragged):
        return values
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "biuf":
        return Ragged.from_lengths(values.ravel(), np.full(len(values), values.shape[1]))
    try:
        rows = [np.atleast_1d(native(row)) for row in values]
        flat = np.concatenate([row for row in rows if len(row)] or [np.zeros(0, int)])
    except (TypeError, ValueError):
        flat = None
    if flat is None or flat.ndim != 1 or flat.dtype.kind not in "biuf":
        raise ArgumentTypeError(
            argument, f"must be a matrix or a list of rows of numbers. Received: {describe(values)}."
        )
    return Ragged.from_lengths(flat, [len(row) for row in rows])


def as_ids(values: Any, argument: str, below: int, fix: str = "") -> Ragged:
    """Rows of whole numbers from 0 to `below` - 1, without the trailing zeros that pad them."""
    values = native(values)
    is_matrix = isinstance(values, np.ndarray) and values.ndim == 2 and values.dtype.kind in "biuf"
    rows = Ragged.from_padded(values) if is_matrix else as_rows(values, argument).without_padding()
    with np.errstate(invalid="ignore"):
        ids = rows.values.astype(np.int32)
    wrong = (ids != rows.values) | (ids < 0) | (ids >= below)
    if wrong.any():
        first = int(wrong.argmax())
        raise ArgumentError(
            argument,
            f"must hold whole token ids from 0 to {below - 1}. Received: {rows.values[first]} "
            f"in {row_numbers([rows.offsets.searchsorted(first, 'right') - 1])}. {fix}".rstrip(),
        )
    return rows.with_values(ids)
