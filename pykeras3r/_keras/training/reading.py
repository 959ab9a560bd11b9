"""From a model and a dataset to the examples that its network learns from, or is scored on."""

from __future__ import annotations

import numpy as np

from pykeras3r._core.checks import row_numbers
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import check_present
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.row_store import RowStore
from pykeras3r._keras.packing import packed
from pykeras3r._model.classes import match_classes
from pykeras3r._model.head import Head
from pykeras3r._model.model import Model

_PIECE_BYTES = 2**22  # smaller than for predicting, since rows are sorted into batches later


def read_examples(model: Model, dataset: Dataset, argument: str) -> Examples:
    """With labels matched to the model's classes, and targets for its loss."""
    store, labels, weights, lengths, missing = RowStore(), [], [], set(), []
    for rows, inputs in model.encoded(dataset, "Reading", _PIECE_BYTES):
        if rows.y is None and len(rows):
            raise ArgumentError(argument, "has no labels. Pass `y`, or a dataset of texts and labels.")
        if len(rows):
            encoded = packed(inputs, model.predictor.spaces)
            store.append(encoded.features)
            labels.append(rows.y)
            weights.append(rows.weights)
            lengths.add(encoded.length)
        missing.append(rows.missing)
    check_present(np.concatenate(missing), argument)
    y, head, one_hot = concatenate_columns(labels), model.predictor.head, 0
    if isinstance(y, Labels):
        y.check_complete(argument)
    if isinstance(y, Labels) and not head.is_regression:
        y = match_classes(y, model.task, head, dataset)
        targets = y.codes
        if not y.multi_label:  # one-hot rows are made batch by batch
            targets = y.codes.astype(np.float32)[:, None] if head.units == 1 else y.codes.astype(np.int32)
            one_hot = head.units * (head.units > 1 and "sparse" not in (head.loss or "sparse"))
    else:
        y = targets = _numbers(y.numbers() if isinstance(y, Labels) else y, head, argument)
    all_weights = None if weights[0] is None else concatenate_columns(weights)
    length = lengths.pop() if len(lengths) == 1 else None
    return Examples(store, np.arange(len(y)), y, all_weights, length, targets, one_hot)


def _numbers(labels: np.ndarray, head: Head, argument: str) -> np.ndarray:
    values = labels.reshape(len(labels), -1).astype(np.float32)
    if len(absent := np.flatnonzero(~np.isfinite(values).all(1))):
        raise ArgumentError(argument, f"has no label in {row_numbers(absent)}. Label or drop such rows.")
    is_share = values.min() >= 0 and values.max() <= 1 and "sparse" not in (head.loss or "")
    if values.shape[1] != head.units or not (head.is_regression or is_share):
        raise InputError(
            f"The labels are numbers from {values.min():g} to {values.max():g} in {values.shape[1]} columns, "
            f"which an output of {head.units} units with the loss {head.loss} cannot learn. Use class labels."
        )
    return values
