"""Datasets from values in memory, and the one function that turns any input into a Dataset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pykeras3r._core.checks import Data, TableColumns, Targets, describe, whole_or_none
from pykeras3r._core.console import note
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError, InputError
from pykeras3r._core.texts import as_texts, is_frame, is_tf_dataset, native
from pykeras3r._data.columns import Chosen
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.file_names import warn_if_file_name
from pykeras3r._data.frames import Frame
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.label_columns import labelled_columns
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows, as_weights, own_name
from pykeras3r._pipe import Subject

DATASET: Subject[Dataset] = Subject(
    "a Dataset", lambda value: isinstance(value, Dataset) or is_tf_dataset(value)
)


def as_dataset(x: Any, y: Any = None, weights: Any = None) -> Dataset:
    """A Dataset from a Dataset, a `tf.data.Dataset`, or inputs with their labels."""
    if not DATASET.accepts(x):
        warn_if_file_name(x)
        return Dataset.of(Rows.of(x, y, weights), is_implicit=True)
    dataset = x if isinstance(x, Dataset) else _from_tf(x)
    if y is None and weights is None:
        return dataset
    rows = dataset.collect()
    if y is not None and rows.y is not None:
        raise ArgumentError("y", f"must be left out, since the dataset has labels. Received: {describe(y)}.")
    labels = rows.y if y is None else as_labels(y)
    whole = Dataset.of(Rows(rows.inputs, labels, rows.weights if weights is None else as_weights(weights)))
    return dataset.reading(whole.read, whole.known)


def text_dataset(
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    label_sep: str | None = None,
    batch_size: int | None = 32,
) -> Dataset:
    """Make a dataset from texts and labels, or from a data frame.

    Args:
        x: Texts, or a data frame.
        y: A label for each text: strings, categories, booleans or whole numbers. Lists of them, or a matrix
            of 0s and 1s, make the task multi-label.
        text: For a data frame, the name or position of the column of texts, or of several. By default one
            is inferred.
        label: For a data frame, the column of labels, or several columns of labels or of 0s and 1s. By
            default it is inferred.
        features: For a data frame, columns of numbers, logicals or categories to learn from beside the texts.
        label_sep: What separates several labels in one string, such as `","`. For a data frame it is
            inferred, as for a file.
        batch_size: The texts in a batch, or `None` for no batches.

    Returns:
        A Dataset.
    """
    x, wanted = native(x), Wanted(text, features)
    warn_if_file_name(x)
    if is_frame(x):
        rows = frame_rows(x, wanted, label if y is None else False, label_sep)
    elif wanted.names_columns or label is not None:
        raise ArgumentTypeError(
            "label" if label is not None else "features" if text is None else "text",
            f"names columns, so `x` must be a data frame. Received: {describe(x)}.",
        )
    else:
        rows = Rows({own_name(x): as_texts(x)})
    rows = rows if y is None else replace(rows, y=as_labels(y, separator=label_sep))
    return Dataset.of(rows, batch_size=whole_or_none("batch_size", batch_size))


def frame_rows(x: Data, wanted: Wanted, label: Chosen, separator: str | None) -> Rows:
    inputs, _, labels = labelled_columns(frame := Frame(x), wanted, label, separator, note)
    return Rows(frame.inputs(inputs), labels)


def tensor_slices_dataset(tensors: Data) -> Dataset:
    """Make a dataset, without batches, from the rows of columns.

    Args:
        tensors: Texts or rows of numbers, alone or as `(x, y)` or `(x, y, weights)`.

    Returns:
        A Dataset.
    """
    columns = tuple(tensors.values()) if isinstance(tensors, Mapping) else tensors
    return Dataset.of(Rows.of(*columns) if is_columns(columns) else Rows.of(columns))


def is_columns(value: Any) -> bool:
    """Whether `value` is `(x, y)` or `(x, y, weights)`, rather than a short list of texts or of id rows."""
    if not isinstance(value, tuple | list) or len(value) not in (2, 3) or not hasattr(value[0], "__len__"):
        return isinstance(value, tuple | list) and len(value) in (2, 3) and hasattr(value[0], "tocsr")
    if isinstance(value[0], str | bytes):
        return False
    first = next(iter(value[0]), None)
    return isinstance(value, tuple) or not isinstance(first, int | float | np.number)


def partial_rows(columns: tuple[Any, ...]) -> Rows:
    """Some of a dataset's rows, from the columns of an element."""
    if len(columns) > 3:
        raise InputError(f"An element must be `x`, `(x, y)` or `(x, y, weights)`, not {len(columns)} parts.")
    return Rows.of(*columns).as_part()


def _from_tf(source: Any) -> Dataset:
    """Read once: a `tf.data.Dataset` may come in another order each time."""
    import tensorflow as tf

    if source.cardinality() == tf.data.INFINITE_CARDINALITY:
        raise InputError(
            "The tf.data dataset is endless, and all its rows are needed here. "
            "Leave out its repeat(), or end it with take()."
        )
    inputs = source.element_spec[0] if isinstance(source.element_spec, tuple) else None
    if len(tf.nest.flatten(inputs)) > 1:  # the second would pass for the labels
        raise InputError("The tf.data dataset has several inputs. Give them as the columns of a data frame.")
    specs = tf.nest.flatten(source.element_spec)
    batched = specs[0].shape.rank > (specs[0].dtype != tf.string) and all(spec.shape.rank for spec in specs)

    def read() -> Iterator[Rows]:
        for element in source if batched else source.ragged_batch(1024):
            yield partial_rows(tuple(map(native, tf.nest.flatten(element))))

    parts = list(read()) or [Rows.of([])]
    rows = Rows.concatenate(parts)
    if isinstance(rows.y, Labels):
        names = getattr(source, "class_names", None)
        if names and rows.y.are_numbers:
            rows = replace(
                rows, y=replace(rows.y.recode(range(len(names))), names=tuple(names), ordered=True)
            )
    return Dataset.of(rows, batch_size=len(parts[0]) or None if batched else None)
