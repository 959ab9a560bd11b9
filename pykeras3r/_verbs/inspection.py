"""Looking at a model."""

from __future__ import annotations

from typing import Any

from pykeras3r._core.checks import listing
from pykeras3r._core.console import printable, show
from pykeras3r._keras.predictor import keras_model_of
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.encoders import TokenEncoder
from pykeras3r._model.protocols import HasVocabulary, bag_of
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb


@verb(MODEL)
def count_params(object: TextModel) -> int:
    """Count a model's weights.

    Args:
        object: A model.

    Returns:
        The number of weights, trainable or not.
    """
    return sum(layer.weights for layer in as_model(object).core.predictor.layers())


@verb(MODEL)
def summary(object: TextModel) -> None:
    """Print a model's layers, with their output shapes and weights, and its classes.

    Args:
        object: A model.
    """
    show(summary_text(as_model(object)))


@verb(MODEL)
def as_keras_model(object: TextModel) -> Any:
    """Get the stock Keras network inside a model. It takes ids or bags, and shares the model's weights.

    Args:
        object: A model.

    Returns:
        A `keras.Model`.
    """
    return keras_model_of(as_model(object).core.predictor)


def summary_text(model: TextModel) -> str:
    rows = model.core.predictor.layers()
    table = [("Layer", "Type", "Output shape", "Parameters")]
    for encoder in model.core.inputs.values():
        if isinstance(encoder, HasVocabulary):
            name, space = encoder.vectorizer.options.name, TokenEncoder(encoder.vectorizer).space
            table.append(
                (printable(name or "text_vectorization"), "Vectorizer", str((None, *space.shape)), "0")
            )
        if bag_of(encoder):
            table.append(("bag_of_words", "BagOfWords", str((None, *encoder.space.shape)), "0"))
    table += [(printable(name), kind, str(shape), f"{weights:,}") for name, kind, shape, weights in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join([*map(str.ljust, row[:3], widths), row[3].rjust(widths[3])]) for row in table]
    rule = "-" * len(lines[0])
    facts = [f"Total parameters: {sum(row[3] for row in rows):,}"]
    facts += [f"Columns: {listing(model.columns, 20)}"] if len(model.columns) > 1 else []
    facts += [f"Classes: {listing(model.class_names, 20)}"] if model.class_names else []
    return "\n".join([lines[0], rule, *lines[1:], rule, *facts])
