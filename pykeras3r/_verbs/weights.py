"""Reaching a model's layers and weights: reading, setting and freezing them, or starting anew."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pykeras3r._core.checks import Position, counted, describe, invalid, one_of
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._keras.layer_list import PART, Choice, Choices, LayerList, Part, set_throughout, stock_part
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.model import Model
from pykeras3r._model.recipe import Trainable
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb


@verb(PART)
def get_layer(object: Part, name: str | None = None, index: Position | None = None) -> Any:
    """Find one of a model's layers, by its name or by its position.

    Args:
        object: A model.
        name: The layer's name, as in `summary`.
        index: Its position; -1 is the last. A vectorizer counts, and the input does not.

    Returns:
        The vectorizer, or a stock Keras layer that shares the model's weights.
    """
    layers = LayerList(object)
    if name is not None and index is None:
        return layers.layers[layers.places("name", name)[0]]
    if name is None and index is not None:
        return layers.layers[layers.places("index", index)[0]]
    raise ArgumentError(
        "name", f"or `index` must be given, but not both. Received: {describe([name, index])}."
    )


@verb(PART)
def get_weights(object: Part, trainable: bool | None = None) -> list[np.ndarray]:
    """Copy the weights of a layer or a model.

    Args:
        object: A layer or a model.
        trainable: True for only those that training changes, false for only the others.

    Returns:
        A list of arrays, in the order of the layers.
    """
    one_of("trainable", trainable, (None, True, False))
    return [np.array(one.numpy()) for one in _variables(object) if trainable in (None, one.trainable)]


@verb(PART)
def set_weights(object: Part, weights: Sequence[np.ndarray]) -> Part:
    """Give a layer or a model other weights.

    Args:
        object: A layer or a model, which is changed. A layer has its weights once it is in a model.
        weights: A list of arrays with the shapes that `get_weights` gives.

    Returns:
        `object`.
    """
    variables = _variables(object)
    given = weights if isinstance(weights, list | tuple) else [weights]
    arrays = [np.asarray(array) for array in given]
    # R has no vector of length 1 that is not a scalar.
    shapes, wanted = [a.shape or (1,) for a in arrays], [tuple(v.shape) or (1,) for v in variables]
    if shapes != wanted or any(array.dtype.kind not in "biuf" for array in arrays):
        raise ArgumentError(
            "weights",
            f"must be {counted(len(wanted), 'array')} of numbers with the shapes {describe(wanted)}, as "
            f"get_weights() gives them. Received the shapes {describe(shapes)}.",
        )
    for variable, array in zip(variables, arrays, strict=True):
        variable.assign(array.reshape(variable.shape))
    return object


@verb(PART)
def freeze_weights(
    object: Part, from_: Choice | None = None, to: Choice | None = None, which: Choices | None = None
) -> Part:
    """Keep training from changing some layers, and let it change all the others.

    Args:
        object: A layer or a model, which is changed. By default all of it is frozen.
        from_: The first layer to freeze: itself, its name, or its position as in `get_layer`.
        to: The last layer to freeze.
        which: In place of a range: layers, names or positions, true or false for each layer, or a function
            that answers for a Keras layer.

    Returns:
        `object`. If it has been trained, its optimizer starts anew at the next `fit`.
    """
    return _set_trainable(object, from_, to, which, False)


@verb(PART)
def unfreeze_weights(
    object: Part, from_: Choice | None = None, to: Choice | None = None, which: Choices | None = None
) -> Part:
    """Let training change some layers, and freeze all the others.

    Args:
        object: A layer or a model, which is changed. By default all of it is unfrozen.
        from_: The first layer to unfreeze: itself, its name, or its position as in `get_layer`.
        to: The last layer to unfreeze.
        which: In place of a range: layers, names or positions, true or false for each layer, or a function
            that answers for a Keras layer.

    Returns:
        `object`. If it has been trained, its optimizer starts anew at the next `fit`.
    """
    return _set_trainable(object, from_, to, which, True)


@verb(MODEL)
@with_spare("input_tensors", "clone_function", "call_function", "recursive")
def clone_model(model: TextModel) -> TextModel:
    """Make an untrained network of the same design, with the same vectorizer and compiled alike.

    Args:
        model: A network.

    Returns:
        A model with new weights, but for those that are frozen and word vectors that were given.
    """
    core = as_model(model).core
    if not isinstance(core.predictor, Trainable):
        raise invalid("model", "a network", model, "Make another classifier with text_classifier().")
    return TextModel(Model(core.inputs, core.predictor.clone()[0]))


def _set_trainable(
    part: Part, first: Choice | None, last: Choice | None, which: Choices | None, trainable: bool
) -> Part:
    layers, stock = LayerList(part), stock_part(part)
    has_range = first is not None or last is not None
    if has_range and which is not None:
        raise invalid("which", "left out when `from_` or `to` is given", which)
    chosen = layers.between(first, last) if which is None else layers.among(which)
    if stock is not None:
        # Our networks themselves stay trainable, so that any one of their layers can be unfrozen later.
        stock.trainable = trainable or has_range or which is not None or stock is not part
    for place, layer in enumerate(map(stock_part, layers.layers)):
        if layer is not None:
            set_throughout(layer, trainable == (place in chosen))
    return part


def _variables(part: Part) -> list[Any]:
    stock = stock_part(part)
    return [] if stock is None else stock.weights
