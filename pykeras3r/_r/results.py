"""Python's results, described for R/from-python.R."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pykeras3r._core.checks import is_instance
from pykeras3r._data.rows import is_sparse
from pykeras3r._model.history import History
from pykeras3r._model.text_model import TextModel
from pykeras3r._r.arrays import LARGEST_INTEGER, numbers_for_r
from pykeras3r._r.values import Described


def for_r(value: Any, given: Sequence[Any] = ()) -> Described:
    """`given` holds the objects that R passed, so that it gets back the handles that it has."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        return _strings([value])
    if value is None or isinstance(value, int | float):
        return plain(float(value) if type(value) is int and abs(value) > LARGEST_INTEGER else value)
    for position, argument in enumerate(given, 1):
        if value is argument:
            return {"kind": "argument", "position": position}
    if isinstance(value, History):
        return _history(value, given)
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        items = value if isinstance(value, Mapping) else value._asdict()
        return named({str(name): for_r(item, given) for name, item in items.items()})
    if isinstance(value, list | tuple):
        return _sequence(value, given)
    if isinstance(value, np.ndarray):
        return _array(value)
    if is_sparse(value):
        return _sparse(value)
    if is_instance(value, "pandas", "DataFrame"):
        return _frame(value)
    if is_instance(value, "pandas", "Series"):
        return _column(value)
    return handle(value) if type(value).__module__.startswith("pykeras3r.") else plain(value)


def plain(value: Any) -> Described:
    return {"kind": "plain", "value": value}


def named(items: Mapping[str, Described], *classes: str) -> Described:
    return {
        "kind": "list",
        "items": tuple(items.values()),
        "names": list(items),
        "class": list(classes) or None,
    }


def handle(value: Any) -> Described:
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", type(value).__name__).lower()
    kind = "model" if isinstance(value, TextModel) else name
    return {"kind": "object", "value": value, "class": f"pykeras3r_{kind}", "callable": callable(value)}


def label_text(name: Any) -> str:
    return str(name).upper() if isinstance(name, bool | np.bool_) else str(name)


def _strings(values: Iterable[Any], dim: Sequence[int] | None = None) -> Described:
    values = list(values)
    missing = np.flatnonzero([not isinstance(value, str) for value in values]) + 1
    # An R string cannot hold a NUL.
    texts = [value.replace("\0", "\ufffd") if isinstance(value, str) else "" for value in values]
    return {"kind": "strings", "values": texts, "missing": missing, "dim": dim}


def _sequence(items: Sequence[Any], given: Sequence[Any] = ()) -> Described:
    kinds = {type(item) for item in items}
    if kinds <= {str, type(None)}:
        return _strings(items)
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
        return _array(np.array(items))
    return {"kind": "list", "items": tuple(for_r(item, given) for item in items)}


def _array(values: np.ndarray) -> Described:
    if values.dtype.kind in "biuf":
        return numbers_for_r(values)
    described = _sequence(values.ravel("F").tolist())
    return described | {"dim": list(values.shape)} if values.ndim > 1 else described


def _sparse(matrix: Any) -> Described:
    columns = matrix.tocsc()
    columns.sort_indices()
    slots = {
        "x": numbers_for_r(columns.data, "double"),
        "i": numbers_for_r(columns.indices),
        "p": numbers_for_r(columns.indptr),
        "Dim": for_r(matrix.shape),
    }
    return named(slots) | {"kind": "sparse"}


def _column(series: Any) -> Described:
    if series.dtype == "category":
        codes = series.cat.codes.to_numpy().astype(np.int32) + 1
        codes[codes == 0] = -LARGEST_INTEGER - 1  # R's integer NA
        return {"kind": "factor", "codes": codes, "levels": _strings(map(label_text, series.cat.categories))}
    if series.dtype.kind in "iu" and (series.astype(float).abs() >= 2**53).any():
        return _strings(series.astype("string"))  # R's doubles would lose digits.
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return _array(series.to_numpy())
    if series.dtype.kind in "iuf":
        return _array(series.to_numpy(float, na_value=np.nan))
    cells = [None if missing else cell for cell, missing in zip(series.tolist(), series.isna(), strict=True)]
    if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        return {"kind": "list", "items": tuple(for_r([None] if cell is None else cell) for cell in cells)}
    if all(isinstance(cell, int | float) for cell in cells) and cells:
        return _array(np.array(cells))
    return _strings(None if cell is None else label_text(cell) for cell in cells)


def _frame(frame: Any) -> Described:
    columns = tuple(_column(frame.iloc[:, position]) for position in range(frame.shape[1]))
    has_row_names = frame.index.is_unique and (
        frame.index.name or not is_instance(frame.index, "pandas", "RangeIndex")
    )
    attributes = dict(frame.attrs)
    classes = [f"pykeras3r_{attributes['kind']}", "pykeras3r_report"] if "kind" in attributes else []
    if hasattr(type(frame), "highlighted") and frame._is_short():
        classes = ["pykeras3r_explanation"]
        forms = {"terminal": frame.highlighted(), "html": frame.highlighted_html()}
        attributes["highlighted"] = {"rows": len(frame), **forms}
    return {
        "kind": "frame",
        "columns": {"kind": "list", "items": columns, "names": list(map(label_text, frame.columns))},
        "rows": len(frame),
        "index": _strings(map(label_text, frame.index)) if has_row_names else None,
        "class": [*classes, "data.frame"],
        "attributes": for_r(attributes),
    }


def _history(history: History, given: Sequence[Any]) -> Described:
    """A score that an epoch lacks is NA, so that all of them line up with `epoch`."""
    metrics = {name: for_r([logs.get(name, np.nan) for logs in history.logs]) for name in history.history}
    parts = {
        "params": for_r(history.params),
        "metrics": named(metrics),
        "epoch": _array(np.array(history.epoch, int) + 1),
        "model": for_r(history.model, given),
    }
    return named(parts, "pykeras3r_history", "pykeras3r_model")
