"""A run of a dataset's rows, held as columns: named inputs, then labels, then weights."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import describe, invalid, listing
from pykeras3r._core.errors import ArgumentTypeError, InputError
from pykeras3r._core.ids import as_rows
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, as_texts, is_frame, is_missing, native
from pykeras3r._data.features import Cells, concatenate_cells
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labels import Labels, concatenate_labels

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Column: TypeAlias = "Texts | Cells | Ragged | np.ndarray | csr_matrix"
UNNAMED = ""  # a column that came without a name. In a table it answers to `text`


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Mapping[str, Column]
    y: Labels | np.ndarray | None = None
    weights: np.ndarray | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release pickled a lone column as `x`.
        vars(self).update({"inputs": {UNNAMED: state.pop("x")}} if "x" in state else {}, **state)

    def __post_init__(self) -> None:
        if self.y is None and self.weights is not None:
            raise InputError("There are weights but no labels. Give the labels too.")
        for name, column in (("labels", self.y), ("weights", self.weights)):
            if column is not None and len(column) != len(self):
                raise InputError(
                    f"There are {len(self):,} texts but {len(column):,} {name}. Give one for each text."
                )

    @classmethod
    def of(cls, x: Any, y: Any = None, weights: Any = None) -> Rows:
        """Rows from columns in any of the forms that users have."""
        return cls(
            {own_name(x): as_inputs(x)},
            None if y is None else as_labels(y),
            None if weights is None else as_weights(weights),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Rows]) -> Rows:
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        if any(len(part.inputs) > 1 for part in parts):
            parts = [part._in_order_of(parts[0]) for part in parts]
        if len({len(part.columns) for part in parts}) > 1:
            raise InputError("Some rows have labels or weights and others have none. Give them to all.")
        named = next((part for part in parts if UNNAMED not in part.inputs), parts[0])
        return named._of(*map(concatenate_columns, zip(*(part.columns for part in parts), strict=True)))

    @property
    def x(self) -> Any:
        """The only input column."""
        if len(self.inputs) > 1:
            raise InputError(
                f"One column is needed here, but the data has {listing(self.inputs, 30)}. "
                "Give one as `text`. The default `text_classifier()` learns from several."
            )
        (column,) = self.inputs.values()
        return column

    @property
    def texts(self) -> dict[str, Texts]:
        return {name: x for name, x in self.inputs.items() if isinstance(x, pa.LargeStringArray)}

    @property
    def features(self) -> dict[str, Cells]:
        """The columns beside the texts."""
        texts = self.texts
        return {name: column for name, column in self.inputs.items() if texts and name not in texts}

    @property
    def _first(self) -> Any:
        return next(iter(self.inputs.values()))

    @property
    def labels(self) -> Labels:
        """`y`, once it is known to be classes."""
        assert isinstance(self.y, Labels)
        return self.y

    def with_x(self, column: Column) -> Rows:
        return replace(self, inputs=dict.fromkeys(self.inputs, column))

    @property
    def columns(self) -> tuple[Any, ...]:
        return tuple(column for column in (*self.inputs.values(), self.y, self.weights) if column is not None)

    @property
    def has_texts(self) -> bool:
        return isinstance(self._first, pa.Array)

    @property
    def missing(self) -> np.ndarray:
        """Whether each row lacks its text, and all else."""
        if not self.has_texts:
            return np.zeros(len(self), bool)
        return functools.reduce(np.logical_and, map(is_missing, self.inputs.values()))

    @property
    def size(self) -> int:
        """About how many bytes the inputs take."""
        arrays = (
            x.values if isinstance(x, Ragged) else x.data if is_sparse(x) else x for x in self.inputs.values()
        )
        return sum(int(array.nbytes) for array in arrays)

    def __len__(self) -> int:
        return first.shape[0] if is_sparse(first := self._first) else len(first)

    def __getitem__(self, rows: slice | np.ndarray) -> Rows:
        """A slice, or the rows at the given positions."""
        takes = not isinstance(rows, slice)
        return self._of(
            *(c.take(rows) if takes and isinstance(c, pa.Array) else c[rows] for c in self.columns)
        )

    def _of(self, *columns: Any) -> Rows:
        """Rows of other columns under the same names."""
        return Rows(dict(zip(self.inputs, columns, strict=False)), *columns[len(self.inputs) :])

    def _in_order_of(self, other: Rows) -> Rows:
        if self.inputs.keys() != other.inputs.keys() or self.texts.keys() != other.texts.keys():
            raise InputError(
                f"Some rows have the columns {listing(other.inputs, 30)}, and others "
                f"{listing(self.inputs, 30)}. Give all the same `text` and `features`."
            )
        return replace(self, inputs={name: self.inputs[name] for name in other.inputs})

    def as_part(self) -> Rows:
        """As some of a dataset's rows, whose labels may lack classes that other rows have."""
        return replace(self, y=replace(self.y, whole=False)) if isinstance(self.y, Labels) else self

    def arrays(self, padded: bool = False) -> tuple[Any, ...]:
        """The columns as users see them."""
        x = self.x
        if self.has_texts:
            x = x.to_numpy(zero_copy_only=False)
        elif isinstance(x, Ragged):
            x = x.padded() if padded or len(set(x.lengths)) == 1 else np.fromiter(x.rows(), object, len(x))
        return (
            x,
            *(column.numbers() if isinstance(column, Labels) else column for column in self.columns[1:]),
        )


def own_name(column: Any) -> str:
    """That of a series, or of a table's only column."""
    name = getattr(column, "name", None)
    if is_frame(column):
        name = next(iter(getattr(column, "column_names", column.columns)), None)
    return name if isinstance(name, str) else UNNAMED


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


def density(rows: Any) -> float:
    """The share of a sparse matrix's entries that are stored. For any other rows it is 1."""
    return rows.nnz / max(rows.shape[0] * rows.shape[1], 1) if is_sparse(rows) else 1


def as_inputs(values: Any, argument: str = "x") -> Any:
    """Texts, or else numbers: a matrix, sparse rows, or rows of unequal length."""
    values = native(values)
    if isinstance(values, Ragged):
        return values
    if is_sparse(values):
        return values.tocsr()
    if is_frame(values) and len(values.columns) > 1 and np.asarray(values[:1]).dtype.kind in "biuf":
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf" and values.ndim > 1:
        return values
    values = values.to_arrow() if hasattr(values, "to_arrow") and not is_frame(values) else values
    if isinstance(values, pa.Array | pa.ChunkedArray) and pa.types.is_nested(values.type):
        values = values.to_pylist()
    first = native(next(iter(values), None)) if hasattr(values, "__len__") and not is_frame(values) else None
    if isinstance(first, list | tuple | range | np.ndarray) and np.asarray(first).dtype.kind in "biuf":
        rows = as_rows(values, argument)
        return rows.padded() if len(set(rows.lengths)) == 1 else rows
    return as_texts(values, argument)


def as_weights(values: Any, argument: str = "sample_weight") -> np.ndarray:
    try:
        weights = np.asarray(native(values), np.float32).reshape(-1)
    except (TypeError, ValueError):
        raise ArgumentTypeError(argument, f"must be numbers. Received: {describe(values)}.") from None
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        raise invalid(argument, "finite and not negative", float(weights[~valid][0]))
    return weights


def concatenate_columns(parts: Sequence[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, pa.Array) for part in parts):
        return concatenate_cells(parts)
    if all(isinstance(part, Labels) for part in parts) and len({part.whole for part in parts}) == 1:
        return concatenate_labels(parts)
    if any(isinstance(part, pa.Array) for part in parts):
        raise InputError("Some rows hold texts and others numbers. Vectorize all of them or none.")
    if is_sparse(parts[0]):
        from scipy.sparse import vstack

        return vstack(parts, "csr")
    if any(isinstance(part, Labels) for part in parts):
        # A function changed the labels of some batches, so all of them are the numbers that it gave.
        return as_labels(np.concatenate([p.numbers() if isinstance(p, Labels) else p for p in parts]))
    if any(isinstance(part, Ragged) or part.shape[1:] != parts[0].shape[1:] for part in parts):
        return Ragged.concatenate([as_rows(part, "x") for part in parts])
    return np.concatenate(parts)
