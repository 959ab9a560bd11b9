"""The scores that a model's answers earn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pykeras3r._core.checks import Data, TableColumns, Targets, whole, whole_or_none
from pykeras3r._core.console import silenced
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels, Name, class_key
from pykeras3r._data.splits import hold_out, strata_of
from pykeras3r._io.sources import read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.answers import Answers
from pykeras3r._model.f1 import Counts
from pykeras3r._model.model import Model
from pykeras3r._model.recipe import Trainable
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

_TINY = 1e-7  # as in Keras's losses


@verb(MODEL)
@with_spare("callbacks")
def evaluate(
    object: TextModel,
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    batch_size: int | None = None,
    verbose: str | int = "auto",
    sample_weight: Sequence[float] | None = None,
    steps: int | None = None,
) -> dict[str, Any]:
    """Score a model on labelled texts, matching their classes to the model's by name.

    Args:
        object: A model.
        x: A Dataset, texts, a table, or for a model without a vectorizer rows of numbers.
        y: The labels, unless `x` has them.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, the columns that stand for the model's features, if they have other names.
        batch_size: The most texts in a step. It does not change the result.
        verbose: 0 hides the progress that a terminal shows.
        sample_weight: A weight for each text.
        steps: How many batches' worth of rows to score: a fixed, representative sample.

    Returns:
        The loss and each metric, by name.
    """
    dataset = read_source(x, as_model(object).wanted(text, features), y, label, sample_weight)
    batch_size = whole_or_none("batch_size", batch_size)
    count = steps and whole("steps", steps) * (batch_size or dataset.batch_size or 32)
    with silenced(not verbose):
        return score_model(as_model(object).core_for(dataset), dataset, "x", batch_size, count)


def score_model(
    model: Model, dataset: Dataset, argument: str, batch_size: int | None = None, count: int | None = None
) -> dict[str, Any]:
    if isinstance(model.predictor, Trainable):  # it was compiled with a loss and metrics of its own
        return model.predictor.scores(model, dataset, batch_size, count)
    if count and count < (total := dataset.facts.rows):
        chosen = hold_out(count, strata_of(dataset.labels(), total), None, 0)
        dataset = dataset.select(chosen) if chosen.any() else dataset
    answers = Answers.of(model, dataset, argument)
    return score(answers.given, answers.decisions.labels, answers.probabilities, answers.weights)


def in_classes(by_class: np.ndarray, names: Sequence[Name], wanted: Sequence[Name]) -> np.ndarray:
    """The columns for the `wanted` classes, with zeros for one that is not among `names`."""
    column = {class_key(name): index for index, name in enumerate(names)}
    return np.pad(by_class, ((0, 0), (0, 1)))[:, [column.get(class_key(name), -1) for name in wanted]]


def chance_of(given: Labels, probabilities: np.ndarray) -> np.ndarray:
    """The probability of each given label: one column, or for multi-label data one for each class."""
    if given.multi_label:
        return np.where(given.codes, probabilities, 1 - probabilities)
    return np.take_along_axis(probabilities, given.codes[:, None], 1)


def score(
    given: Labels, predicted: Labels, probabilities: np.ndarray, weights: np.ndarray | None
) -> dict[str, float]:
    """As in Keras, weights count for the loss alone, and multi-label accuracy is that of single decisions."""
    losses = -np.log(np.maximum(chance_of(given, probabilities), _TINY)).mean(1, dtype=float)
    scores = {"accuracy": np.mean(given.codes == predicted.codes)}
    if given.multi_label:
        counts = Counts.of(given, predicted)
        f1 = counts.scores()["f1"]
        scores["f1_macro"] = np.nansum(f1) / max(np.isfinite(f1).sum(), 1)
        scores["f1_micro"] = np.nan_to_num(counts.total().scores()["f1"])
    scores["loss"] = np.mean(losses if weights is None else losses * weights)
    return {name: float(value) for name, value in scores.items()}
