"""The default recipe: a calibrated linear model on word and character n-grams."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.console import warn
from pykeras3r._data.rows import Rows
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.head import activate
from pykeras3r._model.label_checks import warn_if_never_predicted
from pykeras3r._model.model import Model
from pykeras3r._model.recipe import Fitted, describe_task
from pykeras3r._model.task import Task

ENOUGH_TO_CALIBRATE = 50
_FEW_TEXTS_A_CLASS = 200
_FOR_NETWORKS = ("epochs", "batch_size", "callbacks", "initial_epoch", "steps_per_epoch")


@dataclass(frozen=True)
class LinearRecipe:
    max_features: int | None = None
    regularization: float | None = None

    def fit(self, options: FitOptions) -> Fitted:
        from pykeras3r._linear.search import train_linear

        rows, sketches = options.training_rows()
        warn_of_network_options(options, "linear")
        found = train_linear(rows, sketches, options.seed, self.max_features, self.regularization)
        model = Model(found.inputs, found.predictor, trained=True)
        model = with_task(model, rows, found.held, activate(found.logits, found.predictor.head.activation))
        chosen, held = found.chosen, len(found.held)
        basis = f"Chosen and calibrated on {held:,} held-out texts" if held else "Too few texts to calibrate"
        summary = (
            f"Linear classifier for {describe_task(model)}: {chosen['features']}, weighted by "
            f"{chosen['weighting']}, regularization {chosen['regularization']:g}. {basis}."
        )
        if len(rows) < _FEW_TEXTS_A_CLASS * len(model.classes) and len(rows.inputs) == 1:
            summary += ' With so few texts a class, `text_classifier("pretrained")` is usually more accurate.'
        return Fitted(model, chosen, summary)


def with_task(model: Model, rows: Rows, held: np.ndarray, outputs: np.ndarray) -> Model:
    """Give it its classes, and from its `outputs` for the `held` rows each label's threshold."""
    from pykeras3r._linear.calibration import label_thresholds

    labels, has_enough = rows.labels, len(held) >= ENOUGH_TO_CALIBRATE
    cuts = label_thresholds(outputs, labels.codes[held] > 0) if labels.multi_label and has_enough else None
    model = replace(model, task=Task.of(labels, cuts))
    answers = model.decide(model.probabilities(outputs)).labels
    warn_if_never_predicted(labels, lambda some: answers[some], rows.weights is not None, held)
    return model


def warn_of_network_options(options: FitOptions, recipe: str) -> None:
    if unused := [name for name in _FOR_NETWORKS if getattr(options, name)]:
        warn(f'The {recipe} recipe has no use for {listing(unused)}. Networks do: text_classifier("cnn").')
