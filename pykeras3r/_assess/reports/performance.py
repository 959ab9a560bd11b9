"""Where a model is right and wrong, class by class."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import Data, TableColumns, Targets, one_of
from pykeras3r._core.errors import InputError
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels
from pykeras3r._io.sources import read_source
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.answers import Answers
from pykeras3r._model.f1 import Counts
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
def confusion_matrix(
    object: TextModel,
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
    normalize: bool = False,
) -> pd.DataFrame:
    """Count how often each class is taken for each other.

    Args:
        object: A model that picks one class for a text.
        x: A Dataset, texts, a table, or for a model without a vectorizer rows of numbers.
        y: The labels, unless `x` has them. They are matched to the model's classes by name.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, the columns that stand for the model's features, if they have other names.
        normalize: Whether to give shares of each row instead of counts.

    Returns:
        A data frame with a row for each true class and a column for each predicted class. `plot` draws it.
    """
    import pandas as pd

    from pykeras3r._assess.reports.report import as_report

    model = as_model(object)
    one_of("normalize", normalize, (False, True))
    if model.multi_label:
        raise InputError(
            "A confusion matrix needs one label a text, but this model gives several. "
            "Use classification_report()."
        )
    size = len(model.classes)
    limits.check_dense(size, size, 8, "Use classification_report().")
    truth, predicted = _truth_and_answers(model, read_source(x, model.wanted(text, features), y, label))
    counts = np.bincount(truth.codes.astype(np.int64) * size + predicted.codes, minlength=size * size)
    cells: np.ndarray = counts.reshape(size, size)
    if normalize:
        cells = cells / np.where(cells.any(1), cells.sum(1), np.nan)[:, None]
    axes = pd.Index(truth.names, name="label"), pd.Index(truth.names, name="predicted")
    return as_report(pd.DataFrame(cells, *axes, copy=False), "confusion_matrix", normalize=normalize)


@verb(MODEL)
def classification_report(
    object: TextModel,
    x: Data,
    y: Targets = None,
    *,
    text: TableColumns = None,
    label: TableColumns = None,
    features: TableColumns = None,
) -> pd.DataFrame:
    """Score each class: how many of its answers were right, and how many of its texts were found.

    Args:
        object: A model, which may be multi-label.
        x: A Dataset, texts, a table, or for a model without a vectorizer rows of numbers.
        y: The labels, unless `x` has them. They are matched to the model's classes by name.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        label: For a table, the column of labels, or several. By default it is inferred.
        features: For a table, the columns that stand for the model's features, if they have other names.

    Returns:
        A data frame with a row for each class: `label`, `precision`, `recall`, `f1`, `support` (the texts
        that have the label) and `predicted` (those that were given it). The scores of a class that has
        neither are missing. With all its rows it prints with its averages. `plot` draws it.
    """
    import pandas as pd

    from pykeras3r._assess.reports.report import as_report

    model = as_model(object)
    truth, answers = _truth_and_answers(model, read_source(x, model.wanted(text, features), y, label))
    counts = Counts.of(truth, answers)
    columns = {"label": list(truth.names), **counts.scores()}
    frame = pd.DataFrame(columns | {"support": counts.support, "predicted": counts.predicted})
    return as_report(frame, "classification_report", class_count=len(truth.names))


def _truth_and_answers(model: TextModel, dataset: Dataset) -> tuple[Labels, Labels]:
    answers = Answers.of(model.core_for(dataset), dataset, "x")
    return answers.given, answers.decisions.labels
