"""The encoders of the columns beside the texts: numbers, which logicals are too, and categories."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from pykeras3r._core.checks import describe
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._data.features import (
    Cells,
    is_categorical,
    is_number_key,
    is_numeric,
    key_of,
    keys_of,
    numbers_of,
    spellings,
)

_MOST_KNOTS, _FEW_VALUES = 16, 32  # each of few values gets a knot, as they may be codes
_MOST_LEVELS = 20_000
_LARGEST = 1e300  # so that the gap between two knots is finite


def learn_side(name: str, cells: Cells) -> NumberEncoder | CategoryEncoder:
    """Strings that all spell numbers are numbers. Only a categorical type makes categories of them."""
    numbers, others = numbers_of(cells)
    if others or is_categorical(cells) or not np.isfinite(numbers).any():
        return CategoryEncoder.learn(name, cells)
    return NumberEncoder.learn(name, numbers)


@dataclass(frozen=True, eq=False)
class NumberEncoder(Pickled):
    """A number is shared between the two `knots` that it lies between, so its effect can be any broken line.

    Its rank is shared in the same way between a low and a high column, which learn a trend from few rows.
    The last column is for a missing number.
    """

    name: str
    knots: np.ndarray
    takes_texts, kind = False, "number"

    def __post_init__(self) -> None:
        knots = self.knots
        if knots.ndim != 1 or not (
            len(knots) and np.isfinite(knots).all() and (knots[1:] > knots[:-1]).all()
        ):
            raise InputError(f"The knots of the column {describe(self.name)} do not rise.")

    @classmethod
    def learn(cls, name: str, numbers: np.ndarray) -> NumberEncoder:
        """A knot that only one row has is rounded: it may be a person's salary or phone number."""
        finite = numbers[np.isfinite(numbers)].clip(-_LARGEST, _LARGEST)
        values, counts = np.unique(finite, return_counts=True)
        knots = values
        if len(values) > _FEW_VALUES:
            shares = np.linspace(0, 1, min(round(len(finite) ** (1 / 3)) + 1, _MOST_KNOTS))
            knots = np.unique(np.quantile(finite, shares, method="nearest"))
        gaps = np.diff(knots) if len(knots) > 1 else np.abs(knots) + 1
        room = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])[: len(knots)]
        digits = -np.floor(np.log10(room) - np.log10(2)).astype(int)  # it moves by a quarter of that at most
        rounded = list(map(round, knots.tolist(), digits.tolist()))
        return cls(name, np.unique(np.where(counts[values.searchsorted(knots)] > 1, knots, rounded)))

    @property
    def space(self) -> Space:
        return Space((len(self.knots) + 3,))

    def encode(self, column: Cells) -> Encoded:
        numbers, others = numbers_of(column)
        if others:
            raise InputTypeError(
                f"The column {describe(self.name)} held numbers or logicals when the model learned from it. "
                f"Received: {describe(others[0])}. Give a number or a missing value."
            )
        count, is_missing = len(self.knots), np.isnan(numbers)
        place = np.interp(np.where(is_missing, -np.inf, numbers), self.knots, np.arange(count))
        lower, rank = place.astype(np.int32), place / max(count - 1, 1)
        columns = np.column_stack(
            np.broadcast_arrays(lower, np.minimum(lower + 1, count - 1), count, count + 1)
        )
        values = np.column_stack([1 - (place - lower), place - lower, 1 - rank, rank])
        columns[is_missing, 0], values[is_missing, 2] = count + 2, 0
        return _encoded(columns, values, count + 3)

    def examples(self) -> Cells:
        return pa.array([*self.knots, None], pa.float64())


class CategoryEncoder(Pickled):
    """A column for each of `levels`, one for a missing value, and one that the rare and the unseen share."""

    takes_texts, kind = False, "category"

    def __init__(self, name: str, levels: Texts) -> None:
        self.name, self.levels = name, levels
        self._columns = {key: at for at, key in enumerate([*map(key_of, levels.to_pylist()), None])}
        self._has_only_names = len(levels) > 0 and not any(map(is_number_key, self._columns))

    @classmethod
    def learn(cls, name: str, cells: Cells) -> CategoryEncoder:
        """A value that occurs once is not kept: it would teach little, and may be a person's name."""
        (keys, places), (spelled, rows) = keys_of(cells), spellings(cells)
        _, first, counts = np.unique(places, return_index=True, return_counts=True)
        kept = [at for at in np.argsort(-counts, kind="stable") if counts[at] > 1 and keys[at] is not None]
        return cls(name, as_texts([spelled[rows[first[at]]].strip() for at in kept[:_MOST_LEVELS]]))

    @property
    def space(self) -> Space:
        return Space((len(self.levels) + 2,))

    def encode(self, column: Cells) -> Encoded:
        keys, places = keys_of(column)
        if self._has_only_names and is_numeric(column) and any(keys):
            raise InputTypeError(
                f"The column {describe(self.name)} held categories when the model learned from it, such as "
                f"{describe(self.levels[0].as_py())}. Received a column of {column.type}. Give their names."
            )
        other = len(self.levels) + 1
        columns = np.array([self._columns.get(key, other) for key in keys], np.int32)[places, None]
        return _encoded(columns, np.ones(columns.shape), other + 1)

    def examples(self) -> Cells:
        return pa.array([*self.levels.to_pylist(), None], pa.utf8())

    def state(self) -> State:
        return {"name": self.name, "levels": self.levels}


def _encoded(columns: np.ndarray, values: np.ndarray, size: int) -> Encoded:
    """Each row has equally many entries. None is `known`, so a row without a known word goes to review."""
    offsets = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
    entries = values.astype(np.float32).ravel(), columns.astype(np.int32).ravel(), offsets
    return Encoded(csr_matrix(entries, (len(columns), size)), np.zeros(len(columns), bool))
