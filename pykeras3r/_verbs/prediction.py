"""`predict` and `classify`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import Position, describe, is_instance, whole_or_none
from pykeras3r._core.console import silenced
from pykeras3r._core.errors import ArgumentTypeError, InputError
from pykeras3r._core.texts import is_frame, native
from pykeras3r._data.convert import label_column
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.frames import frame_column, kept_columns
from pykeras3r._data.labels import MISSING, Labels
from pykeras3r._data.memory import as_dataset
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._io.datasets import read_for_classifying
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

if TYPE_CHECKING:
    import pandas as pd

RESULT_COLUMNS = ("label", "probability", "review")


class Decisions(NamedTuple):
    labels: Labels
    probability: np.ndarray
    review: np.ndarray

    def columns(self) -> dict[str, Any]:
        return dict(
            zip(RESULT_COLUMNS, (label_column(self.labels), self.probability, self.review), strict=True)
        )


@verb(MODEL)
def predict(
    object: TextModel, x: Any, *, batch_size: int | None = None, verbose: str | int = "auto"
) -> np.ndarray:
    """Compute the network's outputs.

    Args:
        object: A model.
        x: Texts or a Dataset, or for a model without a vectorizer rows of numbers.
        batch_size: The most texts in a step. It does not change the result.
        verbose: 0 hides the progress that a terminal shows.

    Returns:
        A matrix with a row for each text, in order, and a column for each output unit. A missing text gives
        a missing row.
    """
    with silenced(not verbose):
        return as_model(object).predict(as_dataset(x), whole_or_none("batch_size", batch_size))


@verb(MODEL)
def classify(
    object: TextModel,
    x: Any,
    *,
    text: str | Position | None = None,
    keep: str | Position | Sequence[str | Position] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Give each text its class name.

    Args:
        object: A model.
        x: Texts, a Dataset, a data frame, a Spark frame or a table file. A string is a text, unless `text` or
            `keep` is given: then it is the path of a file.
        text: The name or position of the column of texts. By default it is inferred.
        keep: Columns to carry along, such as an id.
        encoding: A file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A data frame with a row for each text: its `label` (a list of them for a multi-label model), that
        answer's `probability`, and `review`, which is true if the text is missing, has no known token, or
        falls below the model's threshold.
    """
    import pandas as pd

    model, x = as_model(object), native(x)
    names_columns = text is not None or keep is not None
    if is_instance(x, "pyspark.sql", "DataFrame"):
        from pykeras3r._spark.classifying import classify_on_spark

        return classify_on_spark(model, x, text, keep)
    kept: dict[str, Any] = {}
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else None
    if isinstance(x, os.PathLike) or (isinstance(x, str) and names_columns):
        x, kept = read_for_classifying(x, text, keep, encoding)
    elif is_frame(x) and model.vectorizer:
        x, kept = frame_column(x, text), kept_columns(x, keep)
    elif names_columns:
        raise ArgumentTypeError(
            "text", f"and `keep` name columns, so `x` must be a table. Received: {describe(x)}."
        )
    parts = list(decisions(model, as_dataset(x)))
    result = Decisions(*map(concatenate_columns, zip(*parts, strict=True))).columns()
    return pd.DataFrame(
        {kept_name(name): column for name, column in kept.items()} | result, index, copy=False
    )


def kept_name(name: str) -> str:
    """A column that is carried along must not lose out to a result of the same name."""
    return f"{name}_given" if name in RESULT_COLUMNS else name


def decisions(model: TextModel, dataset: Dataset) -> Iterator[Decisions]:
    """The model's answers, a piece of the dataset at a time."""
    for rows, batch in model.encoded(dataset, "Classifying"):
        yield decide(model, model.probabilities(model.outputs(rows, batch)), batch.known)


def decide(model: TextModel, probabilities: np.ndarray, known: np.ndarray) -> Decisions:
    if model.network.head.is_regression:
        raise InputError("This model predicts numbers, not classes. Use predict().")
    if model.multi_label:
        cuts = 0.5 if model.label_thresholds is None else model.label_thresholds
        codes = (probabilities >= cuts).astype(np.int8)
        # A set of labels is as sure as its least sure decision.
        probability = np.where(codes, probabilities, 1 - probabilities).min(1)
    else:
        codes, probability = probabilities.argmax(1), probabilities.max(1)
    codes[np.isnan(probability)] = MISSING
    probability = probability.astype(float)
    return Decisions(
        Labels(codes, tuple(model.classes)), probability, ~(known & (probability >= model.threshold))
    )
