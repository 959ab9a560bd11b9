"""`text_classifier`: a model that gets its vocabulary, its predictor and its classes from the data."""

from __future__ import annotations

import dataclasses
import math
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from pykeras3r._core import limits, registry
from pykeras3r._core.checks import invalid, is_instance, one_of, whole_or_none
from pykeras3r._data.labels import Name
from pykeras3r._model.recipe import Pretrained
from pykeras3r._model.task import Task
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Layer
from pykeras3r._pretrained.hub import as_folder


def text_classifier(
    recipe: str = "linear",
    *,
    max_features: int | None = None,
    regularization: float | None = None,
    encoder: str | os.PathLike[str] | Layer | None = None,
    fine_tune: bool | None = None,
    classes: Sequence[Name] | Mapping[Name, str] | None = None,
    verbose: bool = True,
) -> TextModel:
    """Make a classifier that is ready for `fit`: binary, multi-class or multi-label, as the labels are.

    Args:
        recipe: `"linear"` weighs word and character n-grams. It trains in seconds, makes its own choices on
            the training data, and gives calibrated probabilities. `"pretrained"` joins those with a
            pretrained encoder, and is the most accurate, above all with few labels. `"cnn"`, `"lstm"` and
            `"bag"` are Keras networks that stop training early.
        max_features: The most words and n-grams to keep. By default it follows from the recipe and the number
            of classes.
        regularization: For `"linear"`, how strongly weights are held back, such as 1. By default it is
            chosen.
        encoder: For `"pretrained"`, a name on the Hugging Face hub, a folder, or a `text_encoder`. By default
            an English or a multilingual one, as the texts are.
        fine_tune: For `"pretrained"`, whether the encoder learns from the texts too. By default it does where
            that pays and takes a few minutes at most.
        classes: For `"pretrained"`, the names of the classes, or a description for each name. With these it
            classifies before any `fit`, and they still help with few labels.
        verbose: Whether to say what `classes` alone have given.

    Returns:
        A model, which is untrained unless it has `classes`.
    """
    kind = registry.find(registry.RECIPES, recipe, "recipe")
    if regularization is not None and not (
        isinstance(regularization, numbers.Real) and 0 < float(regularization) < math.inf
    ):
        raise invalid("regularization", "a number above 0", regularization)
    options = {
        "max_features": whole_or_none("max_features", max_features, 10, limits.VOCABULARY),
        "regularization": regularization and float(regularization),
        "encoder": _encoder(encoder),
        "fine_tune": None if fine_tune is None else bool(one_of("fine_tune", fine_tune, (False, True))),
        "classes": None if classes is None else _described(classes),
    }
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - {field.name for field in dataclasses.fields(kind)}:
        raise invalid(name, f"left out for the recipe {recipe!r}", given[name])
    made = kind(**given)
    start = made.start() if isinstance(made, Pretrained) else None
    model = TextModel(start and start.model, made)
    if start:
        model._report(start, verbose)
    return model


def _encoder(given: object) -> object:
    if isinstance(given, str | os.PathLike):
        return as_folder(given) or os.fspath(given)  # of a folder, a model file keeps only the last part
    if given is not None and not isinstance(given, registry.find(registry.ENCODERS, "pretrained")):
        raise invalid("encoder", "a hub name, a folder or a text_encoder() that is not trainable", given)
    return given


def _described(classes: Any) -> list[tuple[Name, str]]:
    """A name describes itself, with spaces for its underscores."""
    if is_instance(classes, "pandas", "Series") and classes.index.dtype.kind not in "iu":
        classes = classes.to_dict()
    classes = sorted(classes, key=str) if isinstance(classes, Set) else classes
    is_list = isinstance(classes, Iterable) and not isinstance(classes, str)
    names = Task().set("class_names", list(classes)).class_names if is_list else None
    if not names or not 2 <= len(names) <= limits.CLASSES:
        raise invalid("classes", f"2 to {limits.CLASSES:,} names, each perhaps with a description", classes)
    texts = classes.values() if isinstance(classes, Mapping) else [str(n).replace("_", " ") for n in names]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise invalid("classes", "described by strings that are not empty", classes)
    return list(zip(names, texts, strict=True))
