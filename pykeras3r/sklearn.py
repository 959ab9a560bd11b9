"""The text classifier as a scikit-learn estimator."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pykeras3r._assess.scores import in_classes
from pykeras3r._core.checks import row_numbers, whole
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.texts import as_texts, is_missing
from pykeras3r._data.memory import as_dataset
from pykeras3r._keras.backend import set_random_seed
from pykeras3r._recipes.classifier import text_classifier
from pykeras3r._verbs.training import fit

__all__ = ["TextClassifier"]


class TextClassifier(ClassifierMixin, BaseEstimator):
    """`text_classifier` for `Pipeline`, `cross_val_score` and `GridSearchCV`. It takes raw texts.

    Args:
        recipe: `"linear"`, `"cnn"`, `"lstm"` or `"bag"`.
        max_features: The most words and n-grams to keep.
        regularization: For `"linear"`, how strongly weights are held back. By default it is chosen.
        class_weight: A weight for each class, or `"balanced"`.
        epochs: For a network, the most epochs.
        random_state: A whole number that makes `fit` repeatable. A network passes it to `set_random_seed`.

    Attributes:
        classes_: The classes, in the order of `predict_proba`'s columns.
        model_: The trained model, for `save_model`, `explain_text` and the other verbs.
    """

    def __init__(
        self,
        recipe: str = "linear",
        *,
        max_features: int | None = None,
        regularization: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        epochs: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.max_features = max_features
        self.regularization = regularization
        self.class_weight = class_weight
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> TextClassifier:
        """Train on texts, with a label for each or, for several labels a text, a matrix of 0s and 1s."""
        model = text_classifier(
            self.recipe, max_features=self.max_features, regularization=self.regularization
        )
        data = as_dataset(as_texts(X, "X"), y, sample_weight)
        labels: Any = data.labels()
        if self.random_state is not None:
            data = replace(data, shuffle_seed=whole("random_state", self.random_state, 0))
            if self.recipe != "linear":
                set_random_seed(self.random_state)
        self.model_ = fit.run(
            model, data, epochs=self.epochs, class_weight=self.class_weight, verbose=0
        ).model
        self._takes_matrix = labels.multi_label
        self.classes_ = np.array(labels.names) if labels.multi_label else np.unique(labels.used_names())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row for each text and a column for each of `classes_`."""
        return self._in_order(self._probabilities(X)).astype(float)

    def predict(self, X: Any) -> np.ndarray:
        """Each text's class, or its row of 0s and 1s."""
        probabilities = self._probabilities(X)
        given = self.model_.core.decide(probabilities).labels.indicators()
        indicators = self._in_order(given)
        return indicators.astype(int) if self._takes_matrix else self.classes_[indicators.argmax(1)]

    def _probabilities(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        texts = as_texts(X, "X")
        if texts.null_count:
            rows = row_numbers(np.flatnonzero(is_missing(texts)))
            raise ArgumentError("X", f"has no text in {rows}. Fill or drop such rows.")
        return self.model_.core.probabilities(self.model_.core.predict(as_dataset(texts)))

    def _in_order(self, by_class: np.ndarray) -> np.ndarray:
        return in_classes(by_class, self.model_.classes, self.classes_.tolist())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags
