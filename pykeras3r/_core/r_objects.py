"""R's vectors, factors and data frames, as rpy2 holds them, in Arrow's terms. rpy2 is loaded already."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.errors import InputTypeError

_TYPES = {"character": pa.large_utf8(), "integer": pa.int64(), "double": pa.float64(), "logical": pa.bool_()}


def from_r(value: Any) -> Any:
    """A vector or factor as an Arrow array, a data frame as a table, and NA as null."""
    if _is("is.data.frame", value):
        rows = _r("nrow")(value)[0]
        columns = [_column(item, rows) for item in _items(value)]
        return pa.table(columns, names=list(_r("names")(value)))
    if _is("is.list", value):
        cells = (from_r(item) for item in _items(value))
        cells = (cell.to_pylist() if isinstance(cell, pa.Array) else cell for cell in cells)
        return [None if isinstance(cell, list) and cell == [None] else cell for cell in cells]
    if _is("is.null", value):
        return None
    if _is("is.factor", value):
        value = _r("factor")(value, levels=_r("levels")(value))  # drops a level of NA
        codes = _vector(_r("as.integer")(value)).fill_null(0).to_numpy() - 1
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), _vector(_r("levels")(value)))
    if _is("is.matrix", value) and _r("ncol")(value)[0] != 1:
        return _vector(value).to_numpy(zero_copy_only=False).reshape(tuple(_r("dim")(value)), order="F")
    return _vector(value)


def _vector(value: Any) -> pa.Array:
    kind = _r("typeof")(value)[0]
    if kind not in _TYPES:
        raise InputTypeError(
            f"An R object must be a vector, a factor or a data frame. Received one of type {kind}."
        )
    missing = np.array(list(_r("is.na")(value)), bool)
    values = _r("as.vector")(_r("enc2utf8")(value) if kind == "character" else value)
    return pa.array(
        [None if absent else item for item, absent in zip(values, missing, strict=True)], _TYPES[kind]
    )


def _column(value: Any, rows: int) -> pa.Array:
    """A column that can be neither texts nor labels, such as a matrix, must not stand in the way."""
    cells = from_r(value)
    if isinstance(cells, list):
        cells = pa.array(
            [cell[0] for cell in cells] if all(cell and len(cell) == 1 for cell in cells) else cells
        )
    return cells if isinstance(cells, pa.Array) and len(cells) == rows else pa.nulls(rows)


def _items(value: Any) -> list[Any]:
    return list(_r("as.list")(value))


def _is(test: str, value: Any) -> bool:
    return bool(_r(test)(value)[0])


@functools.cache
def _r(name: str) -> Any:
    """A function of base R at rpy2's low level, where the user's conversion rules do not apply."""
    from rpy2 import rinterface

    return rinterface.baseenv[name]
