"""From a model and a dataset to the examples that its network trains on."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pykeras3r._archive.saving import write_model
from pykeras3r._core.checks import row_numbers
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.memory import release_unused
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import check_present
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._keras.training.examples import Examples
from pykeras3r._keras.training.loop import DEFAULT_BATCH_SIZE, Training
from pykeras3r._keras.training.row_store import RowStore
from pykeras3r._model.classes import match_classes, targets
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.history import History

if TYPE_CHECKING:
    from pykeras3r._model.text_model import TextModel

_PIECE_BYTES = 2**22  # smaller than for predicting, since rows are sorted into batches later


def train(model: TextModel, options: FitOptions) -> History:
    examples = with_targets(read_examples(model, options.training, "x"), model)
    examples = replace(examples, weights=options.row_weights(examples.labels, examples.weights))
    model.network.batching(examples.length)  # its refusal comes before the model is changed
    with model.settling(examples.labels, examples.length, options.training):
        validation = _validation_examples(model, options)
    history, save = History(model), functools.partial(write_model, model)
    Training(model.network, options, examples, validation, history, save).run()
    return history


def _validation_examples(model: TextModel, options: FitOptions) -> Examples | None:
    if options.validation is None:
        return None
    examples = with_targets(read_examples(model, options.validation, "validation_data"), model)
    size = (
        options.validation_batch_size
        or options.validation.batch_size
        or options.batch_size
        or DEFAULT_BATCH_SIZE
    )
    return examples.sample(options.validation_steps and options.validation_steps * size)


def read_examples(model: TextModel, dataset: Dataset, argument: str) -> Examples:
    store, labels, weights, lengths, missing = RowStore(), [], [], set(), []
    for rows, batch in model.encoded(dataset, "Reading", _PIECE_BYTES):
        if rows.y is None and len(rows):
            raise ArgumentError(argument, "has no labels. Pass `y`, or a dataset of texts and labels.")
        if len(rows):
            store.append(batch.features)
            labels.append(rows.y)
            weights.append(rows.weights)
            lengths.add(batch.length)
        missing.append(rows.missing)
        release_unused()
    check_present(np.concatenate(missing), argument)
    y = concatenate_columns(labels)
    if isinstance(y, Labels):
        y.check_complete(argument)
    elif len(absent := np.flatnonzero(~np.isfinite(y.reshape(len(y), -1)).all(1))):
        raise ArgumentError(argument, f"has no label in {row_numbers(absent)}. Label or drop such rows.")
    all_weights = None if weights[0] is None else concatenate_columns(weights)
    return Examples(store, np.arange(len(y)), y, all_weights, lengths.pop() if len(lengths) == 1 else None)


def with_targets(examples: Examples, model: TextModel) -> Examples:
    """With labels matched to the model's classes, and targets for its loss."""
    head, labels = model.network.head, examples.labels
    if isinstance(labels, Labels) and not head.is_regression:
        names, multi_label = model.classes_for(labels)
        matched = match_classes(labels, names, multi_label)
        one_hot = head.units > 1 and not multi_label and "sparse" not in (head.loss or "sparse")
        return replace(examples, labels=matched, targets=targets(matched, head), one_hot=one_hot * head.units)
    values = (labels.numbers() if isinstance(labels, Labels) else labels).reshape(len(examples), -1)
    is_share = values.min() >= 0 and values.max() <= 1 and "sparse" not in (head.loss or "")
    if values.shape[1] != head.units or not (head.is_regression or is_share):
        raise InputError(
            f"The labels are numbers from {values.min():g} to {values.max():g} in {values.shape[1]} "
            "columns, "
            f"which an output of {head.units} units with the loss {head.loss} cannot learn. "
            "Use class labels."
        )
    return replace(examples, labels=values, targets=values.astype(np.float32))
