"""The one door for texts: whatever holds them comes out as Arrow strings, with missing ones null."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits
from pykeras3r._core.checks import describe, is_instance, listing, row_numbers
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError, InputError, InputTypeError

Texts: TypeAlias = pa.LargeStringArray

CHUNK_BYTES = 2**20
CHUNK_ROWS = 2**14
_STEP_ROWS = 32


class TextSource:
    """Something that hands over its texts piece by piece, as a Dataset does."""

    batch_size: int | None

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


def text_chunks(
    source: Any, argument: str = "x", steps: int | None = None, batch_size: int | None = None
) -> Iterator[Texts]:
    """The texts of any source, in order, in one or more pieces that fit the processor's cache.

    With `steps`, only that many batches are read: the source's own, or else of `batch_size` texts.
    """
    size = batch_size or _STEP_ROWS
    if isinstance(source, TextSource):
        columns = _first(source.text_chunks(), steps and steps * (source.batch_size or size))
    elif is_tf_dataset(source):
        elements = (e[0] if isinstance(e, tuple) else e for e in source.as_numpy_iterator())
        columns = _streamed(elements, argument, steps, size)
    elif isinstance(source, Iterable) and not isinstance(source, Sized):
        columns = _streamed(iter(source), argument, steps, size)
    else:
        whole = _slices(source, argument) if isinstance(source, list) else [_column(source, argument)]
        columns = _first(whole, steps and steps * size)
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


def pasted(columns: Iterable[Texts]) -> Texts:
    """Each row's texts as one."""
    import pyarrow.compute as pc

    first, *others = columns
    space = pa.scalar(" ", pa.large_utf8())
    return pc.binary_join_element_wise(first, *others, space, null_handling="replace") if others else first


def is_missing(texts: Texts) -> np.ndarray:
    return texts.is_null().to_numpy(zero_copy_only=False) if texts.null_count else np.zeros(len(texts), bool)


def _first(columns: Iterable[Texts], count: int | None) -> Iterator[Texts]:
    for texts in columns:
        yield texts[:count]
        if count is not None and (count := count - len(texts)) <= 0:
            return


def _streamed(elements: Iterator[Any], argument: str, steps: int | None, size: int) -> Iterator[Texts]:
    """Texts that come one by one or in batches, with or without labels, gathered a chunk at a time."""
    first = list(itertools.islice(elements, 1))
    if first and isinstance(first[0], tuple) and len(first[0]) == 2 and _are_texts(first[0]):
        raise ArgumentError(
            argument,
            f"yields {describe(first[0])}, which may be two texts or a text and its label. "
            "Yield single texts, or lists of texts.",
        )
    parts: Iterator[Any] = map(_without_labels, itertools.chain(first, elements))
    if steps and first:
        parts = itertools.islice(parts, steps if _is_batch(_without_labels(first[0])) else steps * size)
    held: list[Any] = []
    rows = length = 0
    for part in parts:
        for text in _column(part, argument, rows + len(held)).to_pylist() if _is_batch(part) else (part,):
            held.append(text)
            length += len(text) if isinstance(text, str | bytes) else 0
        if length >= CHUNK_BYTES or len(held) >= CHUNK_ROWS:
            yield _column(held, argument, rows)
            held, rows, length = [], rows + len(held), 0
    if held or not rows:
        yield _column(held, argument, rows)


def _without_labels(element: Any) -> Any:
    has_labels = isinstance(element, tuple) and len(element) <= 3 and not _are_texts(element)
    return native(element[0] if has_labels else element)


def _are_texts(values: tuple[Any, ...]) -> bool:
    return all(isinstance(value, str | bytes | None) for value in values)


def _is_batch(part: Any) -> bool:
    return not isinstance(part, str | bytes) and isinstance(part, Sized)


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
        rest = iter(values)  # its start is checked first, since it may never end
        _column(start := list(itertools.islice(rest, _STEP_ROWS)), argument, rows_before)
        values = [*start, *rest]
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
