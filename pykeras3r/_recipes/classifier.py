"""`text_classifier`: a model that gets its vocabulary, its predictor and its classes from the data."""

from __future__ import annotations

import dataclasses
import math
import numbers

from pykeras3r._core import limits, registry
from pykeras3r._core.checks import invalid, whole_or_none
from pykeras3r._model.text_model import TextModel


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
    kind = registry.find(registry.RECIPES, recipe, "recipe")
    if regularization is not None and not (
        isinstance(regularization, numbers.Real) and 0 < float(regularization) < math.inf
    ):
        raise invalid("regularization", "a number above 0", regularization)
    options = {
        "max_features": whole_or_none("max_features", max_features, 10, limits.VOCABULARY),
        "regularization": regularization and float(regularization),
    }
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - {field.name for field in dataclasses.fields(kind)}:
        raise invalid(name, f"left out for the recipe {recipe!r}", given[name])
    return TextModel(None, kind(**given))
