"""Rows of ids, of sparse or of dense features, to be read back in any order. Past 64 MB they go to disk."""

from __future__ import annotations

import tempfile
import weakref
from typing import Any

import numpy as np

from pykeras3r._core.ragged import Ragged
from pykeras3r._data.rows import is_sparse

_BYTES_IN_MEMORY = 2**26


class RowStore:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY, buffering=1024)  # noqa: SIM115
        self._offsets = [np.zeros(1, np.int64)]
        self._like: Any = None
        weakref.finalize(self, self._file.close)

    def append(self, features: Any) -> None:
        self._like = features[np.zeros(0, int)]
        if is_sparse(features):
            pairs = np.column_stack([features.indices.astype(np.int32), _bits(features.data)])
            features = Ragged(pairs, 2 * features.indptr.astype(np.int64))
        elif isinstance(features, np.ndarray):
            features = Ragged(_bits(features), np.arange(len(features) + 1) * np.prod(features.shape[1:]))
        self._file.write(np.ascontiguousarray(features.values, np.int32).reshape(-1).data)
        self._offsets.append(self._offsets[-1][-1] + features.offsets)

    @property
    def is_sparse(self) -> bool:
        return is_sparse(self._like)

    @property
    def density(self) -> float:
        """The share of sparse rows' entries that are stored. For any other rows it is 1."""
        return float(np.diff(self.offsets).mean()) / 2 / self._like.shape[1] if self.is_sparse else 1

    @property
    def offsets(self) -> np.ndarray:
        if len(self._offsets) > 1:
            self._offsets = [np.concatenate([self._offsets[0], *(part[1:] for part in self._offsets[1:])])]
        return self._offsets[0]

    def __getitem__(self, rows: np.ndarray) -> Any:
        found = self._numbers(rows)
        if self.is_sparse:
            columns, values = found.values[0::2].copy(), found.values[1::2].view(np.float32).copy()
            return type(self._like)((values, columns, found.offsets // 2), (len(rows), self._like.shape[1]))
        if isinstance(self._like, np.ndarray):
            return found.values.view(np.float32).reshape(len(rows), *self._like.shape[1:])
        return found

    def _numbers(self, rows: np.ndarray) -> Ragged:
        starts, stops = self.offsets[rows], self.offsets[rows + 1]
        parts = map(self._read, (4 * starts).tolist(), (4 * stops).tolist())
        return Ragged.from_lengths(np.frombuffer(b"".join(parts), np.int32), stops - starts)

    def _read(self, start: int, stop: int) -> bytes:
        self._file.seek(start)
        return self._file.read(stop - start)


def _bits(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32).view(np.int32)
