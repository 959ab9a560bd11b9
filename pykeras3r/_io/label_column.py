"""A file's labels, where numbers and lists are spelled as text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits
from pykeras3r._core.errors import ArgumentError
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labels import Labels, merge_names
from pykeras3r._io.table import Table

WHOLE_NUMBER = re.compile(r"\s*(0|-?[1-9][0-9]{0,17})(?:\.0+)?\s*")
LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""")


def read_labels(table: Table, columns: Sequence[int], separator: str | None) -> Labels | np.ndarray:
    """Read the labels of one column, or of several columns of 0 and 1. Each distinct value is parsed once."""
    values, codes = _distinct_values(table, columns)
    if len(columns) > 1:
        cells = [[_indicator(value[place]) for value in values] for place in range(len(columns))]
        return as_labels(pa.table(cells, [table.schema.names[at] for at in columns]), "label")[codes]
    labels = [value[0] for value in values]
    typed = [label.strip() for label in labels if isinstance(label, str) and label.strip()]
    if typed and all(
        label.startswith("[") and label.endswith("]") for label in typed
    ):  # as pandas saves lists
        labels = [
            label and ["".join(item) for item in LIST_ITEM.findall(label.strip()[1:-1])] for label in labels
        ]
    elif separator is None and (separator := _plain_separator(typed)):
        table.notes.append(f'took {separator!r} to separate several labels; `label_sep=""` keeps them whole')
    if separator:
        labels = [
            [part.strip() for part in label.split(separator)]
            if isinstance(label, str) and label.strip()
            else label
            for label in labels
        ]
    return as_labels(_with_whole_numbers(labels), "label", separator)[codes]


def _distinct_values(table: Table, columns: Sequence[int]) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """Return the distinct values, commonest first, and each row's position among them."""
    seen: dict[tuple[Any, ...], int] = {}
    parts = [np.zeros(0, np.int32)]
    for batch in table.batches(columns):
        rows = zip(*map(_hashable_cells, batch.columns), strict=True)
        parts.append(np.fromiter((seen.setdefault(row, len(seen)) for row in rows), np.int32, len(batch)))
        if len(seen) > 50 * limits.CLASSES and isinstance(next(iter(seen))[0], str):
            merge_names(str(value) for value in seen)  # Refuses, before a column of texts fills the memory.
    codes = np.concatenate(parts)
    order = np.argsort(-np.bincount(codes), kind="stable")
    values = list(seen)
    return [values[position] for position in order], np.argsort(order).astype(np.int32)[codes]


def _hashable_cells(column: pa.Array) -> list[Any]:
    if not pa.types.is_nested(column.type):
        return column.to_pylist()
    if "list" not in str(column.type).partition("<")[0] or pa.types.is_nested(column.type.value_type):
        raise ArgumentError(
            "label", f"must be a column of labels or of lists of labels. Received: {column.type}."
        )
    return [cell if cell is None else tuple(cell) for cell in column.to_pylist()]


def _plain_separator(labels: list[str]) -> str | None:
    """Find a mark that joins labels which also stand alone, as in "joy", "fear" and "joy,fear"."""
    for mark in ",;|":
        alone = {label for label in labels if mark not in label}
        joined = [
            label for label in labels if mark in label and not re.fullmatch(r"\d,5", label)
        ]  # not a rating
        parts = [part.strip() for label in joined for part in label.split(mark)]
        if parts and sum(part in alone for part in parts) > 0.7 * len(parts):
            return mark
    return None


def _with_whole_numbers(labels: list[Any]) -> list[Any]:
    """Turn the labels into integers if every one is plainly spelled so: "007" is a name."""
    groups = [label if isinstance(label, list | tuple) else [label] for label in labels]
    typed = {item for group in groups for item in group if isinstance(item, str) and item.strip()}
    numbers = {item: int(match[1]) for item in typed if (match := WHOLE_NUMBER.fullmatch(item))}
    if len(numbers) < len(typed):
        return labels
    return [
        [numbers.get(item, item) for item in label]
        if isinstance(label, list | tuple)
        else numbers.get(label, label)
        for label in labels
    ]


def _indicator(cell: Any) -> str:
    spelled = str(cell).strip().lower()
    return {"true": "1", "false": "0"}.get(spelled, spelled)
