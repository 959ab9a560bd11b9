"""`compile` and `fit`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pykeras3r._archive.saving import write_model
from pykeras3r._assess.scores import score_model
from pykeras3r._core.checks import (
    Data,
    Position,
    TableColumns,
    Targets,
    describe,
    invalid,
    share,
    whole,
    whole_or_none,
)
from pykeras3r._core.console import silenced
from pykeras3r._core.errors import ArgumentTypeError
from pykeras3r._core.seeds import next_seed, steady_seed
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.memory import DATASET, as_dataset, is_columns
from pykeras3r._data.splits import split_dataset
from pykeras3r._io.sources import as_frame, is_table, read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.history import History
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb


@verb(MODEL)
@with_spare("loss_weights", "steps_per_execution", "auto_scale_loss")
def compile(
    object: TextModel,
    optimizer: Any = "rmsprop",
    loss: Any = None,
    metrics: Any = None,
    *,
    weighted_metrics: Any = None,
    run_eagerly: bool = False,
    jit_compile: bool | str = "auto",
) -> TextModel:
    """Choose how a network learns.

    Args:
        object: A model, which is changed.
        optimizer: A name such as `"adam"`, or the result of an `optimizer_*` function.
        loss: A name such as `"binary_crossentropy"`, or the result of a `loss_*` function. By default, the
            cross-entropy that fits the output layer.
        metrics: One or more names such as `"accuracy"`, or results of `metric_*` functions.
        weighted_metrics: Metrics that take sample and class weights into account.
        run_eagerly: Whether to run each step uncompiled, for debugging.
        jit_compile: Whether the backend compiles the steps to machine code, or `"auto"`.

    Returns:
        The model.
    """
    model = as_model(object)
    arguments = {"optimizer": optimizer, "loss": loss, "run_eagerly": run_eagerly, "jit_compile": jit_compile}
    lists = {"metrics": _as_list(metrics) or None, "weighted_metrics": _as_list(weighted_metrics) or None}
    model._compile(arguments | lists)
    return model


@verb(MODEL)
@with_spare("view_metrics")
def fit(
    object: TextModel,
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    callbacks: Any = None,
    validation_split: float = 0,
    validation_data: Data | tuple[Data, ...] | None = None,
    shuffle: bool = True,
    class_weight: Mapping[Any, float] | str | None = None,
    sample_weight: Sequence[float] | None = None,
    initial_epoch: Position = 0,
    steps_per_epoch: int | None = None,
    validation_steps: int | None = None,
    validation_batch_size: int | None = None,
    validation_freq: int = 1,
    verbose: str | int = "auto",
) -> History:
    """Train a model. It keeps the names of the classes.

    Args:
        object: A model, which is changed.
        x: A Dataset, texts, a table (a data frame, a Spark frame or a file), or for a model without a
            vectorizer rows of numbers. In R it can be a formula, with the data frame as `data`.
        y: The labels, unless `x` has them.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, columns of numbers, logicals or categories to learn from beside the texts.
        batch_size: The texts in a step. By default the dataset's batch size, or else 32.
        epochs: The number of the last epoch. By default a network trains for one.
        callbacks: One or more results of `callback_*` functions.
        validation_split: The share of each class to hold out and score after each epoch: a random choice, but
            the same at every call.
        validation_data: A Dataset, a table, or `(x, y)`, to score after each epoch instead.
        shuffle: Whether to mix the rows anew each epoch.
        class_weight: A weight for each class, by name, or `"balanced"` to make up for their sizes.
        sample_weight: A weight for each text.
        initial_epoch: The epoch to start from, when going on with earlier training.
        steps_per_epoch: The batches in an epoch. By default, one pass over the data.
        validation_steps: How many batches' worth of validation rows to score: a fixed, representative sample.
        validation_batch_size: The most texts in a validation step.
        validation_freq: After how many epochs to validate each time.
        verbose: `"auto"` for progress on a terminal only, 0 for none, 1 or 2 for a line an epoch anywhere.

    Returns:
        A History, which stands in for the model further down a pipe.
    """
    if verbose not in ("auto", 0, 1, 2):
        raise invalid("verbose", '"auto", 0, 1 or 2', verbose)
    model = as_model(object)
    wanted = model.wanted(text, features, to_learn=True)
    training, validation = read_source(x, wanted, y, label, sample_weight), None
    seed = next_seed(training.shuffle_seed)
    if validation_data is not None:
        validation = _validation(validation_data, wanted, label, training)
    elif validation_split:
        held = share("validation_split", validation_split)
        # The same rows at every call, or going on with a model would validate on what it has learned.
        training, validation = split_dataset.run(training, right_size=held, shuffle=True, seed=steady_seed())
        if not validation.facts.rows:
            raise invalid("validation_split", "left out where each class has one text", validation_split)
    if strays := [callback for callback in _as_list(callbacks) if not hasattr(callback, "on_epoch_end")]:
        raise ArgumentTypeError(
            "callbacks", f"must come from callback_*() functions. Received: {describe(strays[0])}."
        )
    history = History(model=model)
    options = FitOptions(
        training,
        validation,
        seed,
        whole_or_none("batch_size", batch_size),
        whole_or_none("epochs", epochs),
        _as_list(callbacks),
        bool(shuffle),
        class_weight,
        whole("initial_epoch", initial_epoch, 0),
        whole_or_none("steps_per_epoch", steps_per_epoch),
        whole_or_none("validation_steps", validation_steps),
        whole_or_none("validation_batch_size", validation_batch_size),
        whole("validation_freq", validation_freq),
        verbose,
        history=history,
        save=lambda path: write_model(history.model, path),
    )
    with silenced(not verbose):
        history.model._fit(options)
        if validation is not None and not history.params:  # a recipe without epochs
            scores = score_model(history.model.core, validation, "validation_data")
            history.add(0, {f"val_{name}": value for name, value in scores.items()})
    return history


def _validation(data: Data, wanted: Wanted, label: TableColumns, training: Dataset) -> Dataset:
    x, y, weights = (*data, None)[:3] if is_columns(data) else (data, None, None)
    if is_table(x := as_frame(x, wanted), wanted, y is None and (wanted.names_columns or label is not None)):
        rows = next(training.chunks())  # a column that was inferred there is not inferred anew
        wanted = wanted._replace(learned={name: name in rows.texts for name in rows.inputs})
        return read_source(x, wanted, y, label if y is None else None, weights)
    if y is None and not DATASET.accepts(x):
        raise invalid("validation_data", "a Dataset, a table, or texts and labels as `(x, y)`", data)
    return as_dataset(x, y, weights)


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
