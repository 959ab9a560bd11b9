"""The one door for texts: whatever holds them comes out as Arrow strings, with missing ones null."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits
from pykeras3r._core.checks import describe, is_instance, listing, row_numbers
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError, InputError, InputTypeError

Texts: TypeAlias = pa.LargeStringArray

CHUNK_BYTES = 2**20
CHUNK_ROWS = 2**14


class TextSource:
    """Something that hands over its texts piece by piece, as a Dataset does."""

    def text_chunks(self) -> Iterator[Texts]:
        raise NotImplementedError

    def count_ahead(self) -> int | None:
        raise NotImplementedError


def count_ahead(source: Any) -> int | None:
    """How many texts a source has, if that is known without reading them."""
    if isinstance(source, TextSource):
        return source.count_ahead()
    is_column = (
        isinstance(source, list | tuple | pa.Array | pa.ChunkedArray) or getattr(source, "ndim", 0) == 1
    )
    return len(source) if is_column else None


def text_chunks(source: Any, argument: str = "x") -> Iterator[Texts]:
    """The texts of any source, in order, in one or more pieces that fit the processor's cache."""
    if is_tf_dataset(source):
        elements = source.as_numpy_iterator()
        parts = (np.ravel(np.asarray(e[0] if isinstance(e, tuple) else e, object)) for e in elements)
        source = list(itertools.chain.from_iterable(parts))
    if isinstance(source, TextSource):
        columns = source.text_chunks()
    else:
        columns = _slices(source, argument) if isinstance(source, list) else iter([_column(source, argument)])
    rows_before = 0
    for texts in columns:
        yield from _pieces(texts, rows_before)
        rows_before += len(texts)


def as_texts(source: Any, argument: str = "x") -> Texts:
    """The texts of any source, as one array."""
    if isinstance(source, TextSource) or is_tf_dataset(source):
        return pa.concat_arrays(list(text_chunks(source, argument)))
    return _column(source, argument)


def is_tf_dataset(value: Any) -> bool:
    return is_instance(value, "tensorflow", "data.Dataset")


def is_frame(value: Any) -> bool:
    """Whether `value` is a table: pandas, polars or Arrow."""
    return hasattr(value, "columns") and hasattr(value, "__arrow_c_stream__")


def native(value: Any) -> Any:
    """A backend's tensor as a NumPy array, and an rpy2 object as its Python counterpart."""
    library = type(value).__module__.partition(".")[0]
    if library in ("builtins", "numpy"):
        return value
    if library == "rpy2":
        from pykeras3r._core.r_objects import from_r

        return from_r(value)
    if is_instance(value, "tensorflow", "RaggedTensor"):
        return value.to_list()
    if is_instance(value, "tensorflow", "Tensor"):
        return value.numpy()
    if is_instance(value, "torch", "Tensor"):
        return value.detach().cpu().numpy()
    return np.asarray(value) if library in ("jax", "jaxlib") else value


def utf8(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """The bytes behind the texts and where each starts, without a copy. A null reads as empty."""
    if texts.null_count:
        texts = texts.fill_null("")
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    data = np.frombuffer(data or b"", np.uint8)
    # One array type, so that each kernel is compiled once.
    starts.flags.writeable = data.flags.writeable = False
    return data, starts


def from_utf8(data: np.ndarray, offsets: np.ndarray) -> Texts:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def is_missing(texts: Texts) -> np.ndarray:
    return texts.is_null().to_numpy(zero_copy_only=False) if texts.null_count else np.zeros(len(texts), bool)


def _slices(values: list[Any], argument: str) -> Iterator[Texts]:
    """A list, converted a chunk at a time, so that there is never a copy of the whole."""
    start, step = 0, 512
    while start == 0 or start < len(values):
        texts = _column(values[start : start + step], argument, start)
        yield texts
        start += step
        step = min(step * CHUNK_BYTES * 7 // 8 // (texts.nbytes + 1) + 1, CHUNK_ROWS)


def _pieces(texts: Texts, rows_before: int) -> Iterator[Texts]:
    offsets = utf8(texts)[1]
    start = 0
    while True:
        stop = int(offsets.searchsorted(offsets[start] + CHUNK_BYTES))
        stop = min(stop, start + CHUNK_ROWS, len(texts))
        if stop and (size := offsets[stop] - offsets[stop - 1]) > limits.TEXT_BYTES:
            raise InputError(
                f"The text in {row_numbers([rows_before + stop - 1])} has {size:,} bytes, "
                f"past the limit of {limits.TEXT_BYTES:,}. Split it into several texts."
            )
        yield texts[start:stop]
        start = stop
        if start == len(texts):
            return


def _column(values: Any, argument: str, rows_before: int = 0) -> Texts:
    values = native(values)
    if values is None or isinstance(values, str | bytes):
        values = [values]
    elif is_frame(values):
        table = pa.table(values.reset_index(drop=True) if hasattr(values, "reset_index") else values)
        if table.num_columns != 1:
            raise ArgumentError(
                argument,
                f"must be one column of texts. Received a table with the columns "
                f"{listing(table.column_names)}. Pass the column of texts, or text_dataset() of it.",
            )
        values = table.column(0)
    elif isinstance(values, np.ndarray) and values.ndim != 1 and values.size in (1, *values.shape[:1]):
        values = values.reshape(-1)
    if isinstance(values, Mapping | Set) or not isinstance(values, Iterable):
        raise ArgumentTypeError(
            argument,
            f"must be texts: a string, a list or column of strings, or a Dataset. "
            f"Received: {describe(values)}.",
        )
    if hasattr(values, "to_arrow"):
        values = values.to_arrow()
    elif isinstance(values, np.ndarray) and values.dtype != object:
        values = values.tolist()
    elif not hasattr(values, "__len__"):
        values = list(values)
    try:
        return _as_strings(values)
    except (pa.ArrowException, UnicodeError, TypeError):
        return pa.array(
            [_one_text(value, row, argument) for row, value in enumerate(values, rows_before)],
            pa.large_utf8(),
        )


def _as_strings(values: Any) -> Texts:
    if isinstance(values, list | tuple | np.ndarray):
        return pa.array(values, pa.large_utf8(), from_pandas=True)
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    if not any(word in str(kind) for word in ("string", "binary")) or pa.types.is_nested(kind):
        raise TypeError
    array = array if array.type == pa.large_utf8() else array.cast(kind).cast(pa.large_utf8())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _one_text(value: Any, row: int, argument: str) -> str | None:
    """The slow way through a column, which can name the row at fault."""
    import pandas as pd

    value = value.as_py() if isinstance(value, pa.Scalar) else value
    if isinstance(value, list | tuple | np.ndarray) and len(value) == 1:
        value = value[0]
    where = f"`{argument}` holds {describe(value)} in {row_numbers([row])}"
    if isinstance(value, str | bytes):
        try:
            return (value.encode() if isinstance(value, str) else value).decode()
        except UnicodeError:
            raise InputError(f"{where}, which is not valid Unicode. Read it with its own encoding.") from None
    if pd.isna(value) is True:
        return None
    raise InputTypeError(f"{where}, which is not a text. Convert the column to strings.")
