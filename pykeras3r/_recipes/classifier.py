"""`text_classifier`: a model that gets its vocabulary, its network and its classes from the training data."""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np

from pykeras3r._assess.scoring import score
from pykeras3r._core import limits
from pykeras3r._core.checks import describe, invalid, listing, one_of, whole_or_none
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import labelled
from pykeras3r._data.rows import Rows
from pykeras3r._data.splits import hold_out, strata_of
from pykeras3r._model.answers import Answers
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.history import History
from pykeras3r._model.task import Task
from pykeras3r._model.text_model import Batch, TextModel

RECIPES = ("linear", "cnn", "lstm", "bag")
_FOR_NETWORKS = ("epochs", "batch_size", "callbacks", "initial_epoch", "steps_per_epoch")


def text_classifier(
    recipe: str = "linear", *, max_features: int | None = None, regularization: float | None = None
) -> TextModel:
    """Make a classifier that is ready for `fit`: binary, multi-class or multi-label, as the labels are.

    Args:
        recipe: `"linear"` weighs word and character n-grams. It trains in seconds, makes its own choices on
            the training data, and gives calibrated probabilities. `"cnn"`, `"lstm"` and `"bag"` are Keras
            networks that stop training early.
        max_features: The most words and n-grams to keep. By default it follows from the recipe and the number
            of classes.
        regularization: For `"linear"`, how strongly weights are held back, such as 1. By default it is
            chosen.

    Returns:
        An untrained model.
    """
    one_of("recipe", recipe, RECIPES)
    if regularization is not None:
        if recipe != "linear":
            raise invalid("regularization", f"left out for the recipe {recipe!r}", regularization)
        if not isinstance(regularization, numbers.Real) or not 0 < float(regularization) < math.inf:
            raise invalid("regularization", "a number above 0", regularization)
    options = {
        "max_features": whole_or_none("max_features", max_features, 10, limits.VOCABULARY),
        "regularization": regularization and float(regularization),
    }
    return _untrained(recipe, options)


def _untrained(recipe: str, options: dict[str, Any]) -> Classifier:
    model = Classifier(None)
    model.details = {"recipe": recipe, "options": options}
    return model


class Classifier(TextModel):
    """Its `details` hold the recipe, the user's options, and what training chose."""

    kind = "classifier"

    @property
    def network(self) -> Any:
        if self._network is None:
            raise InputError("The classifier is not trained yet. Call `fit(model, texts, labels)` first.")
        return self._network

    @property
    def is_linear(self) -> bool:
        return self.details["recipe"] == "linear"

    def encode(self, rows: Rows) -> Batch:
        return self.network and super().encode(rows)

    def compile(self, **arguments: Any) -> None:
        if self.is_linear or not self.fitted:
            raise InputError(
                "A text_classifier() chooses its own loss and solver. Call fit() without compile()."
            )
        super().compile(**arguments)

    def learn(self, options: FitOptions) -> History:
        """The linear recipe starts anew each time. A network goes on, as any other does."""
        rows = labelled(options.training.collect(), "x")
        if not rows.has_texts:
            raise InputTypeError(f"A text_classifier() takes raw texts. Received: {describe(rows.x)}.")
        before = dict(self.__dict__)
        try:
            history = (
                self._learn_linear(rows, options) if self.is_linear else self._learn_network(rows, options)
            )
        except BaseException:
            # An interrupted network keeps the epochs that it has done.
            if self.is_linear or not self.fitted:
                self.__dict__.update(before)
            raise
        if options.verbose:
            note(self.choices())
        return history

    def _learn_linear(self, rows: Rows, options: FitOptions) -> History:
        from pykeras3r._linear.search import train_linear

        if unused := [name for name in _FOR_NETWORKS if getattr(options, name)]:
            warn(f'The linear recipe has no use for {listing(unused)}. Networks do: text_classifier("cnn").')
        labels: Any = rows.y
        if labels.multi_label:
            labels = Task.of(labels).labels
        rows = Rows(rows.inputs, labels, options.row_weights(labels, rows.weights))
        if rows.weights is not None:
            rows = rows[np.flatnonzero(rows.weights)]
        task = Task.of(rows.y)  # type: ignore[arg-type]
        self.vectorizer, self._network, self.label_thresholds, chosen = train_linear(
            rows, task, options.seed, **self.details["options"]
        )
        self.class_names, self.multi_label = list(task.labels.names), task.labels.multi_label
        self.fitted, self.threshold, self.details = True, 0.0, self.details | {"chosen": chosen}
        history = History(self)
        if options.validation is not None:
            scores = self._scores(options.validation, "validation_data")
            history.add(0, {f"val_{name}": value for name, value in scores.items()})
        return history

    def _learn_network(self, rows: Rows, options: FitOptions) -> History:
        from pykeras3r._linear.calibration import label_thresholds
        from pykeras3r._recipes import networks

        options = networks.with_early_stopping(options)
        if not self.fitted:
            task, texts = Task.of(rows.y), options.training.collect().x  # type: ignore[arg-type]
            built = networks.build(
                self.details["recipe"], texts, task, self.details["options"]["max_features"]
            )
            self._network, self.vectorizer = built.network, built.vectorizer
            self.class_names, self.multi_label = list(task.labels.names), task.labels.multi_label
        history = super().learn(options)
        if self.multi_label and options.validation is not None:
            answers = Answers.of(self, options.validation, "validation_data")
            self.label_thresholds = label_thresholds(answers.probabilities, answers.given.codes > 0)
        self.details = self.details | {"chosen": {"epochs": len(history.epoch)}}
        return history

    def choices(self) -> str:
        """What training chose, in a line."""
        chosen, classes = self.details["chosen"], len(self.classes)
        task = f"{classes:,} classes{', several a text' * self.multi_label}"
        if not self.is_linear:
            size, epochs = self.vectorizer.size, chosen["epochs"]
            return f"Network {self.details['recipe']!r} for {task}: {size:,} tokens, epochs run: {epochs}."
        held = chosen["held_out_texts"]
        basis = f"Chosen and calibrated on {held:,} held-out texts" if held else "Too few texts to calibrate"
        return (
            f"Linear classifier for {task}: {chosen['features']}, weighted by {chosen['weighting']}, "
            f"regularization {chosen['regularization']:g}. {basis}."
        )

    def scores(
        self, dataset: Dataset, batch_size: int | None = None, count: int | None = None
    ) -> dict[str, Any]:
        if not self.is_linear:
            return super().scores(dataset, batch_size, count)
        if count and count < (total := dataset.facts.rows):
            chosen = hold_out(count, strata_of(dataset.labels(), total), None, 0)
            dataset = dataset.select(chosen) if chosen.any() else dataset
        return self._scores(dataset, "x")

    def _scores(self, dataset: Dataset, argument: str) -> dict[str, Any]:
        answers = Answers.of(self, dataset, argument)
        return score(answers.given, answers.decisions.labels, answers.probabilities, answers.weights)

    def clone(self, training: Dataset) -> TextModel:
        return _untrained(self.details["recipe"], self.details["options"])

    def __reduce__(self) -> tuple[Any, ...]:
        if self.fitted:
            return super().__reduce__()
        return _untrained, (self.details["recipe"], self.details["options"])

    def __repr__(self) -> str:
        classes = f"classes {listing(self.classes)}" if self.fitted else "not trained yet"
        return f"<text_classifier({self.details['recipe']!r}): {classes}>"
