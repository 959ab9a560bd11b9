"""The text classifier as a scikit-learn estimator."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pykeras3r._assess.scores import in_classes
from pykeras3r._core.checks import Data, TableColumns, invalid, row_numbers, whole_or_none
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.texts import as_texts, is_frame
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.frames import Frame
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labelled import check_present, class_labels
from pykeras3r._data.labels import Labels, Name, class_key
from pykeras3r._data.memory import frame_rows
from pykeras3r._data.rows import Rows, as_weights, is_sparse, own_name
from pykeras3r._io.sources import is_table, not_a_table
from pykeras3r._pipe import Layer
from pykeras3r._recipes.classifier import text_classifier
from pykeras3r._verbs.training import fit

__all__ = ["TextClassifier"]


class TextClassifier(ClassifierMixin, BaseEstimator):
    """`text_classifier` for `Pipeline`, `cross_val_score` and `GridSearchCV`. It takes raw texts.

    Of a data frame it learns from every column, unless `text` or `features` name some.

    Args:
        recipe: `"linear"`, `"pretrained"`, `"cnn"`, `"lstm"` or `"bag"`.
        text: For a data frame, the column of texts, or several.
        features: For a data frame, columns of numbers, logicals or categories beside the texts.
        max_features: The most words and n-grams to keep.
        regularization: For `"linear"`, how strongly weights are held back. By default it is chosen.
        encoder: For `"pretrained"`, a hub name, a folder or a `text_encoder`.
        fine_tune: For `"pretrained"`, whether the encoder learns too. By default, where that pays.
        classes: For `"pretrained"`, a description for each value of `y`.
        class_weight: A weight for each class, or `"balanced"`.
        epochs: For a network, the most epochs.
        random_state: A whole number or a `RandomState`, which makes `fit` repeatable.

    Attributes:
        classes_: The values of `y`, in the order of `predict_proba`'s columns.
        model_: The trained model, for `save_model`, `explain_text` and the other verbs.
    """

    _names: list[Name] | None = None  # what `model_` calls the classes
    encoder: str | os.PathLike[str] | Layer | None = None  # an older pickle lacks these, and `_names`
    fine_tune: bool | None = None
    classes: Mapping[Any, str] | None = None
    text: TableColumns = None
    features: TableColumns = None

    def __init__(
        self,
        recipe: str = "linear",
        *,
        text: TableColumns = None,
        features: TableColumns = None,
        max_features: int | None = None,
        regularization: float | None = None,
        encoder: str | os.PathLike[str] | Layer | None = None,
        fine_tune: bool | None = None,
        classes: Mapping[Any, str] | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        epochs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.recipe = recipe
        self.text = text
        self.features = features
        self.max_features = max_features
        self.regularization = regularization
        self.encoder = encoder
        self.fine_tune = fine_tune
        self.classes = classes
        self.class_weight = class_weight
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> TextClassifier:
        """Train on texts, with a label for each or, for several labels a text, a matrix of 0s and 1s."""
        classes, labels = _encoded(y)
        values, described = labels.names if labels.multi_label else classes.tolist(), None
        if self.classes is not None:
            if not isinstance(self.classes, Mapping) or self.classes.keys() - set(values):
                raise invalid("classes", "a description for each of some values of `y`", self.classes)
            pairs = zip(values, labels.names, strict=True)
            described = {name: self.classes.get(value, str(name)) for value, name in pairs}
        model = text_classifier(
            self.recipe,
            encoder=self.encoder,
            fine_tune=self.fine_tune,
            classes=described,
            verbose=False,
            max_features=self.max_features,
            regularization=self.regularization,
        )
        weights = self.class_weight
        if isinstance(weights, Mapping) and not labels.multi_label:
            name_of = dict(zip(classes, labels.names, strict=True))
            weights = {name_of.get(value, value): weight for value, weight in weights.items()}
        wanted = Wanted(self.text, self.features)
        if is_frame(X) and len(X.columns) > 1 and not wanted.names_columns:
            wanted = Wanted(*Frame(X).sorted_out(range(len(X.columns))))
        rows = Rows(
            _rows(X, wanted).inputs, labels, None if sample_weight is None else as_weights(sample_weight)
        )
        data = Dataset.of(rows, shuffle_seed=self._seed())
        self.model_ = fit.run(model, data, epochs=self.epochs, class_weight=weights, verbose=0).model
        self.classes_, self._names, self._takes_matrix = classes, list(labels.names), labels.multi_label
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row for each text and a column for each of `classes_`."""
        chances = self._in_order(self._probabilities(X)).astype(float)
        # The model's rows sum to 1 in single precision, and `log_loss` checks them in double.
        return chances if self._takes_matrix else chances / chances.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Each text's class, or its row of 0s and 1s."""
        probabilities = self._probabilities(X)
        given = self.model_.core.decide(probabilities).labels.indicators()
        indicators = self._in_order(given)
        return indicators.astype(int) if self._takes_matrix else self.classes_[indicators.argmax(1)]

    def _seed(self) -> int | None:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        return whole_or_none("random_state", self.random_state, 0)

    def _probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = _rows(X, self.model_.wanted())
        if len(rows):
            check_present(rows.missing, "X")
        return self.model_.core.probabilities(self.model_.core.predict(Dataset.of(rows)))

    def _in_order(self, by_class: np.ndarray) -> np.ndarray:
        return in_classes(by_class, self.model_.classes, self._names or self.classes_.tolist())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags


def _rows(X: Data, wanted: Wanted) -> Rows:
    if is_frame(X) and is_table(X, wanted, wanted.names_columns):
        return frame_rows(X, wanted, False, None)
    if wanted.names_columns:
        raise not_a_table("features" if wanted.text is None else "text", X)
    return Rows({own_name(X): as_texts(X, "X")})


def _encoded(y: Any) -> tuple[np.ndarray, Labels]:
    """`classes_`, and the labels to train on."""
    cells = y.toarray() if is_sparse(y) else np.asarray(y, object)
    if cells.ndim == 2 and cells.shape[1] > 1 and not pd.isna(cells).any() and np.isin(cells, (0, 1)).all():
        labels = class_labels(as_labels(y), "y")
        # Scorers take two classes for a binary task. A pair of values for each label tells them otherwise.
        return np.array([(0, 1)] * 2 if len(labels.names) == 2 else labels.names), labels
    if not cells.ndim or cells.size != len(cells) or any(map(pd.api.types.is_list_like, cells.flat)):
        fix = "For lists of labels use MultiLabelBinarizer, and for several outputs a classifier each."
        raise invalid("y", "one class for each text, or a matrix of 0s and 1s", y, fix)
    if (missing := pd.isna(cells)).any():
        raise ArgumentError(
            "y", f"has no label in {row_numbers(np.flatnonzero(missing))}. Label or drop such rows."
        )
    if len({isinstance(cell, str) for cell in cells.flat}) > 1:
        raise invalid("y", "all strings or all numbers", y)
    codes, classes = pd.factorize(column_or_1d(np.asarray(y), warn=True), sort=True)
    return classes, Labels(codes.astype(np.int32), _distinct_names(classes), ordered=True)


def _distinct_names(classes: np.ndarray) -> tuple[Name, ...]:
    """A model would take "Spam" and "spam" for one class, and "" for none. Then the names are numbered."""
    names = [_name(value) for value in classes]
    if len(set(map(class_key, names)) - {""}) == len(names):
        return tuple(names)
    return tuple(f"{name} ({at})".strip() for at, name in enumerate(names, 1))


def _name(value: Any) -> Name:
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if isinstance(value, float) and not value.is_integer():
        raise invalid("y", "whole numbers or names: scores are not classes", value)
    if isinstance(value, int | float):
        return value if isinstance(value, bool) else int(value)
    return (value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)).strip()
