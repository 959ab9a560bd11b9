"""Finding the rows that are copies of each other."""

from __future__ import annotations

import numpy as np

from pykeras3r._core.ids import as_rows
from pykeras3r._data.rows import Rows, is_sparse


def sketch(rows: Rows) -> np.ndarray:
    """A row of numbers for each row, the same for copies."""
    x = rows.x
    if rows.has_texts:
        keys = [text and text.strip() for text in x.to_pylist()]
    elif is_sparse(x):
        spans = map(slice, x.indptr[:-1], x.indptr[1:])
        keys = [(x.indices[span].tobytes(), x.data[span].tobytes()) for span in spans]
    else:
        flat = x.reshape(len(x), -1) if isinstance(x, np.ndarray) else x
        keys = [row.tobytes() for row in as_rows(flat, "x").without_padding().rows()]
    return np.fromiter(map(hash, keys), np.int64, len(keys))[:, None]
