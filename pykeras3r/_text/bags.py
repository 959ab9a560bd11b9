"""Rows of ids counted into sparse rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pykeras3r._core.jit import kernel
from pykeras3r._core.ragged import Ragged

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def count_ids(ids: Ragged, width: int, binary: bool = False, weights: np.ndarray | None = None) -> csr_matrix:
    """How often each id below `width` occurs in each row, times its weight. Negative ids are skipped."""
    from scipy.sparse import csr_matrix

    counts, columns, rows = _count_ids(ids.values.astype(np.int32, copy=False), ids.offsets, width)
    if binary:
        counts[:] = 1
    if weights is not None:
        counts *= weights[columns]
    return csr_matrix((counts, columns, rows), shape=(len(ids), width))


@kernel
def _count_ids(ids: np.ndarray, offsets: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts = np.empty(len(ids), np.float32)
    columns = np.empty(len(ids), np.int32)
    rows = np.zeros(len(offsets), np.int64)
    after = np.zeros(width, np.int32)  # for each id, the place after its latest entry
    size = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            column = ids[at]
            if column < 0:
                continue
            if after[column] > rows[row]:
                counts[after[column] - 1] += 1
            else:
                counts[size], columns[size] = 1, column
                size += 1
                after[column] = size
        rows[row + 1] = size
    return counts[:size].copy(), columns[:size].copy(), rows
