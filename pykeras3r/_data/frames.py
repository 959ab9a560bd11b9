"""Columns of a pandas, polars or Arrow table, chosen as those of a file are."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from pykeras3r._data.columns import as_columns, choose_text, find_column, infer_label, infer_text
from pykeras3r._data.pandas_columns import pandas_array

_SOURCE = "the data frame"


def column_names(frame: Any) -> list[str]:
    return [str(name) for name in getattr(frame, "column_names", frame.columns)]


def column_at(frame: Any, position: int) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, position]
    return frame.column(position) if hasattr(frame, "column") else frame.to_series(position)


def text_position(frame: Any, text: Any, learned: str | None = None) -> int:
    return choose_text(column_names(frame), lambda: _sample(frame), _SOURCE, text, learned)


def kept_columns(frame: Any, keep: Any) -> dict[str, Any]:
    """The columns to carry along, by name, as pandas holds them."""
    names = column_names(frame)
    positions = [find_column(names, column, "keep", _SOURCE) for column in as_columns(keep)]
    columns = {names[position]: column_at(frame, position) for position in positions}
    return {name: pandas_array(column) for name, column in columns.items()}


def labelled_columns(frame: Any, text: Any, label: Any) -> tuple[int, Any]:
    """The position of the texts, and the labels: a column, a frame of several, or None."""
    names = column_names(frame)
    labels = [find_column(names, column, "label", _SOURCE) for column in as_columns(label)]
    if text is None:
        position = infer_text(_sample(frame), _SOURCE, labels[0] if labels else None)
    else:
        position = find_column(names, text, "text", _SOURCE)
    if label is None:
        inferred = infer_label(_sample(frame), _SOURCE, position)
        labels = [] if inferred is None else [inferred]
    if len(labels) > 1:
        return position, pa.table({names[at]: column_at(frame, at) for at in labels})
    return position, column_at(frame, labels[0]) if labels else None


def _sample(frame: Any) -> pa.RecordBatch:
    """Rows from all over the frame, as strings."""
    step = len(frame) // 1000 + 1
    columns = (column_at(frame, position)[::step] for position in range(len(frame.columns)))
    cells = (column.to_pylist() if hasattr(column, "to_pylist") else list(column) for column in columns)
    strings = [
        pa.array([None if cell is None else str(cell) for cell in column], pa.utf8()) for column in cells
    ]
    return pa.record_batch(strings, column_names(frame))
