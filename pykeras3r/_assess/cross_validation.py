"""Scoring every text with a model that never saw it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._assess.scores import chance_of, in_classes, score
from pykeras3r._core.checks import Data, TableColumns, Targets, invalid, whole, whole_or_none
from pykeras3r._core.console import progress
from pykeras3r._core.errors import InputError
from pykeras3r._core.seeds import next_seed
from pykeras3r._data.convert import inputs_for_pandas, label_column
from pykeras3r._data.copies import sketch
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.folds import assign_folds
from pykeras3r._data.labelled import labelled
from pykeras3r._data.labels import Labels
from pykeras3r._io.sources import read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.classes import own_classes
from pykeras3r._model.epochs import Epochs
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
def cross_validate(
    model: TextModel,
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    folds: int = 5,
    seed: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    sample_weight: Sequence[float] | None = None,
) -> dict[str, pd.DataFrame]:
    """Train a new model for each fold, with new weights and a new vocabulary, and score it on that fold.

    Word vectors that an embedding was given, and frozen weights, start every fold, with their vocabulary.
    Each fold represents the classes, and the copies of a text share a fold.

    Args:
        model: A classifier or a compiled network, trained or not. It is left as it is.
        x: A Dataset, texts or a table. In R it can be a formula, with the data frame as `data`.
        y: The labels, unless `x` has them.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, columns of numbers, logicals or categories to learn from beside the texts.
        folds: How many parts to split the texts into.
        seed: The seed for the folds and the order of training. By default it follows `set_random_seed`.
        epochs: For a network, the epochs of each fit.
        batch_size: For a network, the texts in a step.
        class_weight: A weight for each class, by name, or `"balanced"`.
        sample_weight: A weight for each text.

    Returns:
        Two data frames. `scores` has a row for each fold. `texts` has a row for each text, in order: its
        `text` or its several columns, `fold`, given `label`, `predicted` label, and the `probability` of the
        given label. Sort by that to find texts with a wrong label.
    """
    import pandas as pd

    source = read_source(x, as_model(model).wanted(text, features, to_learn=True), y, label, sample_weight)
    folds = whole("folds", folds, 2)
    rows = labelled(source.collect(), "x")
    given = own_classes(rows.labels)
    rows = replace(rows, y=given)
    seed, sketches = next_seed(seed), sketch(rows)
    fold_of = assign_folds(sketches, given, folds, seed).fold
    if fold_of.max() + 1 < folds:
        raise invalid("folds", f"at most the number of different texts, {fold_of.max() + 1}", folds)
    if not given.multi_label and any(np.ptp(given.codes[fold_of != fold]) == 0 for fold in range(folds)):
        raise InputError(
            "A fold would leave only one class to train on. Bring two different texts of each class."
        )
    recipe = as_model(model).recipe_for(Dataset.of(rows))
    sizes = whole_or_none("batch_size", batch_size), whole_or_none("epochs", epochs)
    options = FitOptions(
        source, None, seed, *sizes, class_weight=class_weight, verbose=0, share=1 - 1 / folds
    )
    codes, probability, scores = np.zeros_like(given.codes), np.zeros(len(rows)), []
    with progress("Folds", folds) as advance:
        for fold in range(folds):
            held = np.flatnonzero(fold_of == fold)
            kept = np.flatnonzero(fold_of != fold)
            training = Dataset.of(rows[kept], batch_size=source.batch_size, is_implicit=source.is_implicit)
            own = replace(options, training=training, sketches=[sketches[kept]], history=Epochs())
            trained = recipe.fit(own).model
            testing = rows[held]
            predicted, probabilities = _answers(trained, Dataset.of(testing), given)
            codes[held], probability[held] = predicted.codes, chance_of(given[held], probabilities).min(1)
            scores.append({"fold": fold + 1, **score(given[held], predicted, probabilities, testing.weights)})
            advance()
    texts = {
        "fold": fold_of + 1,
        "label": label_column(given),
        "predicted": label_column(replace(given, codes=codes)),
        "probability": probability,
    }
    return {"scores": pd.DataFrame(scores), "texts": pd.DataFrame(inputs_for_pandas(rows, texts) | texts)}


def _answers(model: Model, dataset: Dataset, given: Labels) -> tuple[Labels, np.ndarray]:
    """The answers in the given classes. A class that the model never met has the probability 0."""
    found = model.probabilities(model.predict(dataset))
    probabilities = in_classes(found, model.classes, given.names)
    if not given.multi_label:
        return replace(given, codes=probabilities.argmax(1)), probabilities
    return model.decide(found).labels.recode(given.names), probabilities
