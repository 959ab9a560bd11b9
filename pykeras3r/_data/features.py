"""The columns beside the texts. A value means the same whatever type its table gave it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._data.label_input import is_absent

# Numbers, logicals, strings or categories. Never large strings, by which a column of texts is known.
Cells: TypeAlias = pa.Array

_CATEGORIES = pa.dictionary(pa.int32(), pa.utf8())
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.ASCII)
_PLAIN = r"^-?\d{1,40}(\.\d+)?([eE][-+]?\d\d?)?$"  # the numbers that Arrow reads at once
_WHOLE = re.compile(r"[-+]?\d{1,40}", re.ASCII)
# The ways of writing "missing" are those that the readers of pandas and R take for it.
_MEANINGS = dict.fromkeys(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")) | {
    "true": "1",
    "false": "0",
}


def as_cells(values: object, name: str) -> Cells:
    """A column of a pandas, polars or Arrow table."""
    try:
        cells = _in_arrow(values)
    except UnicodeError as error:
        raise InputError(f"The column {describe(name)} is not valid Unicode: {error}. Mend it.") from None
    is_categorical = pa.types.is_dictionary(cells.type)
    cells = cells.cast(cells.type.value_type) if is_categorical else cells
    if not (is_numeric(cells) or pa.types.is_null(cells.type) or _is_string(cells.type)):
        raise InputTypeError(
            f"The column {describe(name)} holds {cells.type}, but a feature is a number, a logical or a "
            "category. Derive one from it, such as a date's weekday, or leave it out."
        )
    if is_categorical:
        return cells.cast(pa.utf8()).dictionary_encode()
    return cells if is_numeric(cells) else cells.cast(pa.utf8())


def is_numeric(cells: Cells) -> bool:
    """Whether the table itself says that these are numbers or logicals."""
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean
    return any(test(cells.type) for test in tests)


def is_categorical(cells: Cells) -> bool:
    return bool(cells.type == _CATEGORIES)


def spellings(cells: Cells) -> tuple[list[str], np.ndarray]:
    """The different values as strings, and each row's position among them."""
    encoded = cells.cast(pa.utf8()).fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def key_of(spelling: str) -> str | None:
    """What is common to "Gold " and "gold", or to "1", "1.0" and "TRUE". None for a missing value."""
    key = unicodedata.normalize("NFC", spelling.strip().casefold())
    if not _NUMBER.fullmatch(key):
        return _MEANINGS.get(key, key)
    if _WHOLE.fullmatch(key):
        return str(int(key))  # a float would lose the digits of a long code
    return str(int(float(key))) if float(key).is_integer() else repr(float(key))


def keys_of(cells: Cells) -> tuple[list[str | None], np.ndarray]:
    """The different keys, and each row's position among them."""
    spelled, rows = spellings(cells)
    places: dict[str | None, int] = {}
    moved = np.array([places.setdefault(key_of(each), len(places)) for each in spelled], np.int32)
    return list(places), moved[rows]


def is_number_key(key: str | None) -> bool:
    return bool(key and _NUMBER.fullmatch(key))


def numbers_of(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Each row's number or NaN, and the values that are neither numbers nor missing."""
    if pa.types.is_float64(cells.type) or pa.types.is_integer(cells.type):
        return cells.to_numpy(zero_copy_only=False).astype(float), []
    encoded = cells.cast(pa.utf8()).fill_null("").dictionary_encode()
    is_plain = pc.match_substring_regex(encoded.dictionary, _PLAIN).to_numpy(zero_copy_only=False)
    spelled = encoded.dictionary.filter(~is_plain).to_pylist()
    keys, numbers = list(map(key_of, spelled)), np.empty(len(is_plain))
    numbers[is_plain] = encoded.dictionary.filter(is_plain).cast(pa.float64())
    numbers[~is_plain] = [float(key) if key and is_number_key(key) else np.nan for key in keys]
    others = [each for each, key in zip(spelled, keys, strict=True) if key and not is_number_key(key)]
    return numbers[encoded.indices.to_numpy()], others


def hashes_of(cells: Cells) -> np.ndarray:
    """A number for each row, the same for equal values within one process. It is 0 for a missing value."""
    numbers, others = numbers_of(cells)
    hashes = np.where(np.isnan(numbers), 0, ~(numbers + 0.0).view(np.int64))
    if others:
        keys, places = keys_of(cells)
        hashes |= np.array([hash(key) if key and not is_number_key(key) else 0 for key in keys])[places]
    return hashes


def concatenate_cells(parts: Sequence[Cells]) -> Cells:
    """Tables may have given one column different types."""
    are_alike = len({part.type for part in parts}) == 1
    return pa.concat_arrays(parts if are_alike else [part.cast(pa.utf8()) for part in parts])


def _in_arrow(values: object) -> pa.Array:
    cells = values.to_arrow() if hasattr(values, "to_arrow") else values
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        try:
            cells = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # pandas lets a column mix types
            cells = pa.array([None if is_absent(cell) else str(cell) for cell in np.asarray(values, object)])
    if pa.types.is_dictionary(cells.type) and "view" in str(cells.type):  # which Arrow cannot take from
        cells = cells.cast(_CATEGORIES)
    elif pa.types.is_dictionary(cells.type) and "pandas." in str(cells.type) and hasattr(values, "cat"):
        cells = pa.array(values.cat.rename_categories(str))  # such as the intervals of pandas.cut
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _is_string(kind: pa.DataType) -> bool:
    return kind in (pa.utf8(), pa.large_utf8(), pa.string_view())
