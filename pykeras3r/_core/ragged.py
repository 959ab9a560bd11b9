"""Rows of numbers of unequal length, held in two flat arrays."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`; `offsets` starts at 0."""

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: Any) -> Ragged:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(values, offsets)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        values = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
        return cls.from_lengths(values, np.fromiter(map(len, rows), np.int64))

    @classmethod
    def from_padded(cls, matrix: np.ndarray) -> Ragged:
        """The rows of a matrix, without their trailing zeros."""
        width = matrix.shape[1]
        used = matrix != 0
        lengths = np.where(used.any(1), width - used[:, ::-1].argmax(1), 0) if width else used.sum(1)
        return cls.from_lengths(matrix[np.arange(width) < lengths[:, None]], lengths)

    @classmethod
    def concatenate(cls, parts: Sequence[Ragged]) -> Ragged:
        if len(parts) == 1:
            return parts[0]
        values = np.concatenate([part.values for part in parts])
        return cls.from_lengths(values, np.concatenate([part.lengths for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: slice | np.ndarray) -> Ragged:
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            offsets = self.offsets[start : stop + 1]
            return Ragged(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])
        starts = self.offsets[rows]
        return self._gather(starts, self.offsets[rows + 1] - starts)

    @property
    def lengths(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def with_values(self, values: np.ndarray) -> Ragged:
        return Ragged(values, self.offsets)

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """How many values of each row are `chosen`."""
        before = np.flatnonzero(chosen).searchsorted(self.offsets)
        return before[1:] - before[:-1]

    def any(self, chosen: np.ndarray) -> np.ndarray:
        """Whether each row has a `chosen` value."""
        return np.logical_or.reduceat(np.append(chosen, False), self.offsets[:-1]) & (self.lengths > 0)

    def keep(self, chosen: np.ndarray) -> Ragged:
        return Ragged.from_lengths(self.values[chosen], self.count(chosen))

    def head(self, length: int | None) -> Ragged:
        """At most the first `length` values of each row."""
        if length is None or self.lengths.max(initial=0) <= length:
            return self
        return self._gather(self.offsets[:-1], np.minimum(self.lengths, length))

    def tail(self, length: int) -> Ragged:
        lengths = np.minimum(self.lengths, length)
        return self._gather(self.offsets[1:] - lengths, lengths)

    def without_padding(self) -> Ragged:
        """The rows without their trailing zeros."""
        if self.values[self.offsets[1:][self.lengths > 0] - 1].all():
            return self
        used = np.concatenate([[-1], np.flatnonzero(self.values)])
        last = used[used.searchsorted(self.offsets[1:]) - 1]
        return self._gather(self.offsets[:-1], np.maximum(last + 1 - self.offsets[:-1], 0))

    def padded(self, width: int | None = None, dtype: Any = None) -> np.ndarray:
        """A matrix of the rows, cut to `width` or followed by zeros."""
        width = int(self.lengths.max(initial=0)) if width is None else width
        matrix = np.zeros((len(self), width), dtype or self.values.dtype)
        self.head(width).fill(matrix)
        return matrix

    def fill(self, matrix: np.ndarray, skip: Any = None) -> None:
        """Write each row into that row of `matrix`, after `skip` columns."""
        columns = np.arange(matrix.shape[1], dtype=np.int32)
        if skip is not None:
            columns = (columns - np.reshape(skip, (-1, 1))) % max(matrix.shape[1], 1)
        matrix[columns < self.lengths.astype(np.int32)[:, None]] = self.values

    def rows(self) -> list[np.ndarray]:
        return [self.values[start:stop] for start, stop in itertools.pairwise(self.offsets.tolist())]

    def _gather(self, starts: np.ndarray, lengths: np.ndarray) -> Ragged:
        offsets = Ragged.from_lengths(self.values, lengths).offsets
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Ragged(self.values[positions], offsets)
