"""Vectors, factors, matrices and data frames, from the descriptions that R/to-python.R writes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.checks import row_numbers
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.r_objects import list_column, with_attributes

Described: TypeAlias = dict[str, Any]

VECTORS = ("strings", "numbers", "factor")  # A factor is any vector that its attributes give a meaning.


def strings(value: Described, argument: str = "names") -> pa.Array:
    sizes = value["sizes"]
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes + 1, out=offsets[1:])
    present = np.ones(len(sizes), bool)
    present[value["missing"] - 1] = False
    buffers = np.packbits(present, bitorder="little"), offsets, value["bytes"].view(np.uint8)
    array = pa.Array.from_buffers(pa.large_binary(), len(sizes), list(map(pa.py_buffer, buffers)))
    try:
        return pc.binary_slice(array, 0, -1).cast(pa.large_utf8())
    except pa.ArrowInvalid:
        rows = [row for row, text in enumerate(array.to_pylist()) if text and not _is_utf8(text)]
        raise ArgumentError(
            argument,
            f"is not valid UTF-8 in {row_numbers(rows)}. Read the file with its own encoding, "
            'or convert the texts, as in `iconv(texts, "latin1", "UTF-8")`.',
        ) from None


def names(value: Described | None) -> list[Any] | None:
    return strings(value).to_pylist() if value else None


def numbers(value: Described) -> list[Any]:
    """Whole doubles come out as integers, and NA as None."""
    values = value["values"].ravel("F")
    if values.dtype.kind != "f":
        return values.tolist()
    missing = np.isnan(values)
    filled = np.where(missing, 0, values)
    if ((np.abs(filled) < 2**53) & (filled == np.floor(filled))).all():
        filled = filled.astype(bool if value["type"] == "logical" else np.int64)
    return np.ma.array(filled, mask=missing).tolist() if missing.any() else filled.tolist()


def vector(value: Described, argument: str) -> list[Any]:
    return numbers(value) if value["kind"] == "numbers" else column(value, argument).to_pylist()


def column(value: Described, argument: str) -> pa.Array:
    if value["kind"] == "strings":
        return strings(value, argument)
    if value["kind"] == "numbers":
        return pa.array(numbers(value))
    attributes = {name: column(item, argument) for name, item in value["attributes"].items()}
    return with_attributes(column(value["bare"], argument), attributes)


def matrix(value: Described, argument: str) -> Any:
    if value["kind"] == "sparse":
        from scipy.sparse import csc_matrix

        return csc_matrix(tuple(value["parts"]), tuple(value["dim"])).tocsr()
    values = value["values"] if value["kind"] == "numbers" else np.array(vector(value, argument), object)
    return values.reshape(value["dim"], order="F")


def frame(value: Described, argument: str) -> pa.Table:
    labels = [str(name) for name in names(value["names"]) or ()]
    columns = [
        _frame_column(item, f"{argument}${name}", value["rows"])
        for name, item in zip(labels, value["items"], strict=True)
    ]
    return pa.table(columns, names=labels)


def _frame_column(value: Described, argument: str, rows: int) -> pa.Array:
    """A column that can be neither texts nor labels, such as a matrix, must not stand in the way."""
    array = column(value, argument) if value["kind"] in VECTORS else None
    if value["kind"] == "list":
        array = list_column(
            [vector(item, argument) if item["kind"] in VECTORS else [] for item in value["items"]]
        )
    return array if array is not None and len(array) == rows else pa.nulls(rows)


def _is_utf8(text: bytes) -> bool:
    return text.decode(errors="ignore").encode() == text
