"""R's vectors, factors and data frames in Arrow's terms: what their attributes mean, and rpy2's objects."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.errors import InputTypeError

_TYPES = {"character": pa.large_utf8(), "integer": pa.int64(), "double": pa.float64(), "logical": pa.bool_()}
ATTRIBUTES = ("class", "levels", "labels", "na_values", "na_range", "tzone")


def with_attributes(values: pa.Array, attributes: Mapping[str, pa.Array]) -> pa.Array:
    """What a bare vector means, given its attributes. "labels.names" holds the names of "labels"."""
    given = defaultdict(list, {name: item.to_pylist() for name, item in attributes.items()})
    classes = given["class"]
    if "factor" in classes:  # addNA() makes a level of NA. It is no class.
        levels = attributes["levels"]
        return _categorical(levels.take(pc.subtract(values.cast(pa.int64()), 1)), levels.drop_null().unique())
    if "haven_labelled" in classes or "labelled" in classes:
        missing = [*((code, code) for code in given["na_values"]), *filter(None, [given["na_range"]])]
        labels = dict(zip(given["labels"], given["labels.names"], strict=False))
        return with_value_labels(values, labels, missing)
    if "integer64" in classes and pa.types.is_floating(values.type):  # The bits of a double hold it.
        numbers = np.frombuffer(values.buffers()[1], np.int64, len(values))
        return pa.array(numbers, mask=numbers == -(2**63))
    if "Date" in classes or "POSIXct" in classes:
        numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
        absent, numbers = ~np.isfinite(numbers), np.nan_to_num(numbers, posinf=0, neginf=0)
        if "Date" in classes:
            return pa.array(np.floor(numbers).astype(np.int32), pa.date32(), absent)
        zone = [*filter(None, given["tzone"]), "UTC"][0]
        return pa.array(np.round(numbers * 1e6).astype(np.int64), pa.timestamp("us", zone), absent)
    return values


def with_value_labels(
    values: pa.Array, labels: Mapping[Any, str], missing: Sequence[Sequence[Any]]
) -> pa.Array:
    """Names in place of codes, in the codes' order, as SPSS and Stata show them. `missing` has ranges."""
    if not (labels or missing):
        return values
    cells, is_text = values.to_pylist(), "string" in str(values.type)
    codes = [code for code in {*cells, *labels} if code is not None and isinstance(code, str) == is_text]
    codes = sorted(code for code in codes if not any(low <= code <= high for low, high in missing))
    if not any(code in labels for code in codes):
        return pc.if_else(pc.is_in(values, pa.array(codes, values.type)), values, None)
    names = {code: labels.get(code, code if is_text else str(code).removesuffix(".0")) for code in codes}
    return _categorical(pa.array(map(names.get, cells), pa.utf8()), pc.unique([*names.values()]))


def list_column(cells: list[list[Any]]) -> pa.Array | None:
    """A list of vectors, each of one value or not. None if they have no type in common."""
    try:
        if all(len(cell) == 1 for cell in cells):
            return pa.array([cell[0] for cell in cells])
        return pa.array([None if cell == [None] else cell for cell in cells])
    except pa.ArrowException:
        return None


def from_r(value: Any) -> Any:
    """An rpy2 vector or factor as an Arrow array, a data frame as a table, and NA as null."""
    if _is("is.data.frame", value):
        rows = _r("nrow")(value)[0]
        columns = [_column(item, rows) for item in _r("as.list")(value)]
        return pa.table(columns, names=list(_r("names")(value)))
    if _is("is.list", value):
        cells = (from_r(item) for item in _r("as.list")(value))
        cells = (cell.to_pylist() if isinstance(cell, pa.Array) else cell for cell in cells)
        return [None if isinstance(cell, list) and cell == [None] else cell for cell in cells]
    if _is("is.null", value):
        return None
    if _is("is.matrix", value) and _r("ncol")(value)[0] != 1:
        return _vector(value).to_numpy(zero_copy_only=False).reshape(tuple(_r("dim")(value)), order="F")
    found = {name: _r("attr")(value, name, True) for name in ATTRIBUTES}
    found["labels.names"] = _r("names")(found["labels"])
    attributes = {name: _vector(item) for name, item in found.items() if not _is("is.null", item)}
    return with_attributes(_vector(_r("unclass")(value)), attributes)


def _categorical(values: pa.Array, levels: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pc.index_in(values, levels), levels)


def _vector(value: Any) -> pa.Array:
    kind = _r("typeof")(value)[0]
    if kind not in _TYPES:
        raise InputTypeError(
            f"An R object must be a vector, a factor or a data frame. Received one of type {kind}."
        )
    missing = np.array(list(_r("is.na")(value)), bool)
    values = _r("as.vector")(_r("enc2utf8")(value) if kind == "character" else value)
    if kind == "double":  # Under its mask, each keeps its bits.
        return pa.array(np.array(values, float), mask=missing)
    cells = [None if absent else item for item, absent in zip(values, missing, strict=True)]
    return pa.array(cells, _TYPES[kind])


def _column(value: Any, rows: int) -> pa.Array:
    """A column that can be neither texts nor labels, such as a matrix, must not stand in the way."""
    cells = from_r(value)
    if isinstance(cells, list):
        cells = list_column([cell if isinstance(cell, list) else [None] for cell in cells])
    return cells if isinstance(cells, pa.Array) and len(cells) == rows else pa.nulls(rows)


def _is(test: str, value: Any) -> bool:
    return bool(_r(test)(value)[0])


@functools.cache
def _r(name: str) -> Any:
    """A function of base R at rpy2's low level, where the user's conversion rules do not apply."""
    from rpy2 import rinterface

    return rinterface.baseenv[name]
