"""The one door for labels: strings, categoricals, booleans, integers, or lists of them."""

from __future__ import annotations

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits
from pykeras3r._core.checks import describe, is_instance, row_numbers
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._core.texts import is_frame, native
from pykeras3r._data.cells import python_values
from pykeras3r._data.labels import MISSING, Labels, Name, class_key, in_order, merge_names

GROUPS = (list, tuple, set, frozenset, np.ndarray)


class _Fraction(Exception):
    """A label is a number that is not whole, so the labels are no classes."""


def as_labels(
    values: Any, argument: str = "y", separator: str | None = None, levels: list[Any] | None = None
) -> Labels | np.ndarray:
    """Labels, or an array of floats if the values are no classes but scores or shares."""
    values = native(values)
    if isinstance(values, Labels):
        return values
    if is_instance(values, "scipy.sparse", "spmatrix") or is_instance(values, "scipy.sparse", "sparray"):
        values = values.toarray()
    if is_frame(values) and len(values.columns) > 1:
        names = getattr(values, "column_names", values.columns)
        return _from_matrix(np.asarray(values), list(map(str, names)), argument)
    values, own_levels = values_and_levels(values, argument)
    if separator:
        values = [value.split(separator) if isinstance(value, str) else value for value in values]
    elif _is_matrix(values):
        return _from_matrix(np.asarray(values), None, argument)
    try:
        if any(issubclass(kind, GROUPS) for kind in set(map(type, values))):
            return _from_groups(values, argument, always=bool(separator))
        return _from_values(values, levels or own_levels, argument)
    except _Fraction:
        return _scores(values, argument)


def values_and_levels(values: Any, argument: str) -> tuple[Any, list[Any] | None]:
    """A list or a matrix, and the levels of a categorical."""
    if is_frame(values):
        values = values.iloc[:, 0] if hasattr(values, "iloc") else pa.table(values).column(0)
    if isinstance(values, str | bytes | numbers.Number | np.generic):
        return [values], None
    if isinstance(values, Mapping | set) or not isinstance(values, Iterable):
        raise ArgumentTypeError(
            argument, f"must be a list or column of labels. Received: {describe(values)}."
        )
    levels = getattr(getattr(values, "dtype", None), "categories", None)
    if hasattr(values, "to_arrow"):
        levels, values = levels if hasattr(levels, "to_list") else None, values.to_arrow()
    elif isinstance(values, pa.Array | pa.ChunkedArray) and pa.types.is_dictionary(values.type):
        levels = pa.chunked_array(values).combine_chunks().dictionary.to_numpy(zero_copy_only=False)
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.shape[1] > 1:
        return values, None
    if isinstance(values, np.ndarray):  # `tolist` would turn some dates into numbers.
        values = values.reshape(-1) if values.dtype.kind in "mM" else values.reshape(-1).tolist()
    try:
        values = python_values(values) if hasattr(values, "to_pylist") else list(values)
    except OverflowError:  # from a date that Python cannot hold
        raise ArgumentTypeError(argument, f"must be labels. Received a column of {values.type}.") from None
    return values, None if levels is None else list(levels)


def _is_matrix(values: Any) -> bool:
    """Whether the rows are indicators or shares, rather than lists of class numbers."""
    if not len(values) or not isinstance(values[0], list | tuple | np.ndarray) or len(values[0]) < 2:
        return False
    try:
        matrix = np.asarray(values)
    except ValueError:
        return False
    return matrix.dtype.kind in "biuf" and not ((matrix > 1).any() and (matrix % 1 == 0).all())


def _scores(values: Any, argument: str) -> np.ndarray:
    try:
        return np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise ArgumentError(
            argument, "must be one column of labels, or a column of 0 and 1 a class."
        ) from None


def _from_matrix(matrix: np.ndarray, names: Sequence[Name] | None, argument: str) -> Labels | np.ndarray:
    matrix = _scores(matrix, argument)
    if not np.isin(matrix, (0, 1)).all():
        return matrix
    return Labels(matrix.astype(np.int8), tuple(names or range(matrix.shape[1])), ordered=True)


def _from_values(values: list[Any], levels: list[Any] | None, argument: str) -> Labels:
    for kind in set(map(type, values)):  # Counting would fail on what is not hashable.
        _name(next(value for value in values if type(value) is kind), values, argument)
    counts = Counter(values)
    name_of = {value: _name(value, values, argument) for value in (*(levels or ()), *counts)}
    # The commonest spelling names its class.
    found = levels if levels is not None else [value for value, _ in counts.most_common()]
    names = merge_names(name for value in found if (name := name_of[value]) is not None)
    names = names if levels is not None else in_order(names)
    position = {class_key(name): index for index, name in enumerate(names)}
    code_of = {
        value: MISSING if name is None else position[class_key(name)] for value, name in name_of.items()
    }
    codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    return Labels(codes, tuple(names), ordered=levels is not None)


def _from_groups(values: Any, argument: str, always: bool) -> Labels:
    groups = [list(value) if isinstance(value, GROUPS) else [value] for value in values]
    flat = _from_values([label for group in groups for label in group], None, argument)
    if not always and all(len(group) == 1 for group in groups):
        return flat
    limits.check_dense(len(groups), len(flat.names), 1, "Use fewer classes or rows.")
    rows = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    codes = np.zeros((len(groups), len(flat.names)), np.int8)
    codes[rows[~flat.missing], flat.codes[~flat.missing]] = 1
    # An empty list means "none of the classes"; a missing value means "not labelled".
    lone = np.array([not isinstance(value, GROUPS) for value in values], bool)
    codes[lone & ~codes.any(1)] = MISSING
    return Labels(codes, flat.names)


def is_absent(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or (value != value) is True


def _name(value: Any, values: list[Any], argument: str) -> Name | None:
    name = value.item() if isinstance(value, np.generic) and value.dtype.kind not in "mM" else value
    with suppress(UnicodeError):
        name = name.decode() if isinstance(name, bytes) else name
    if isinstance(name, str):
        return name if name.strip() else None
    if is_absent(name):
        return None
    if isinstance(name, float) and not name.is_integer():
        raise _Fraction
    if isinstance(name, int | float) and -(2**63) <= name < 2**63:
        return name if isinstance(name, bool) else int(name)
    rows = [row for row, item in enumerate(values) if item is value][:1]
    found = f"holds {describe(value)} in {row_numbers(rows) if rows else 'its categories'}"
    if isinstance(name, int | float):
        raise ArgumentError(
            argument, f"{found}, which is too large for 64 bits. Give such labels as strings."
        )
    if isinstance(name, bytes):
        raise ArgumentError(argument, f"{found}, which is not UTF-8. Decode it with its own encoding.")
    raise ArgumentTypeError(
        argument, f"{found}, which is not a label. Use strings, booleans or whole numbers."
    )
