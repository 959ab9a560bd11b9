"""A model's layers, as `get_layer` and `freeze_weights` name and count them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from pykeras3r._core.checks import Position, counted, invalid, is_instance, listing
from pykeras3r._core.errors import InputError
from pykeras3r._keras.backend import load_keras
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.protocols import HasNetwork, HasVocabulary
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Layer, Subject
from pykeras3r._text.vectorizer import Vectorizer

if TYPE_CHECKING:
    import keras

Part: TypeAlias = Layer | TextModel  # or a stock Keras layer or model
Choice: TypeAlias = Position | str | Part
Choices: TypeAlias = Choice | Sequence[Choice] | Sequence[bool] | Callable[..., bool]

PART: Subject[Part] = Subject(
    "a layer or a model",
    lambda value: isinstance(value, Layer) or MODEL.accepts(value) or is_instance(value, "keras", "Layer"),
)


@runtime_checkable
class HasKerasLayer(Protocol):
    """A layer of ours whose weights are those of a stock layer, or of a stock model."""

    @property
    def keras_layer(self) -> keras.Layer: ...


def stock_part(part: Part) -> keras.Layer | None:
    """The Keras layer or model that holds the weights. None for a layer that has none, as a vectorizer."""
    if is_instance(part, "keras", "Layer"):
        return part
    if isinstance(part, Layer):
        return part.keras_layer if isinstance(part, HasKerasLayer) else None
    predictor = as_model(part).core.predictor
    if not isinstance(predictor, HasNetwork):
        raise InputError(
            "This classifier is solved in one piece, and has no network layers. See its weights with "
            "`top_features(model)`, or get a copy that is a network with `as_keras_model(model)`."
        )
    return predictor.keras_model


def set_throughout(layer: keras.Layer, trainable: bool) -> None:
    """On TensorFlow, Keras hands the setting on to a model's layers only if it is new to the model."""
    layer.trainable = trainable
    for inner in getattr(layer, "layers", ()):
        set_throughout(inner, trainable)


class LayerList:
    """A stock model's `layers`. Ours start with the vectorizer and omit the input, as a stack in keras3."""

    def __init__(self, part: Part) -> None:
        stock = stock_part(part)
        self.layers: list[keras.Layer] = list(getattr(stock, "layers", [stock or part]))
        if stock is not part and MODEL.accepts(part):
            encoders = as_model(part).core.inputs.values()
            vectorizers = [encoder.vectorizer for encoder in encoders if isinstance(encoder, HasVocabulary)]
            inputs = load_keras().layers.InputLayer
            self.layers = [*vectorizers, *(layer for layer in self.layers if not isinstance(layer, inputs))]
        self.names = list(map(_name, self.layers))

    def places(self, argument: str, choice: Choice) -> list[int]:
        """Where a layer is. A nested model that masking has opened up is in several places."""
        count = len(self.layers)
        if isinstance(choice, Integral):
            found = [int(choice) % count] if -count <= int(choice) < count else []
        elif not isinstance(choice, int | str) and PART.accepts(choice):
            stock = stock_part(choice) or choice
            names = [_name(stock)] if _name(stock) in self.names else LayerList(choice).names
            found = [place for place, name in enumerate(self.names) if name in names]
        else:
            found = [place for place, name in enumerate(self.names) if name == choice]
        if not found:
            rule = f"one of the {counted(count, 'layer')} {listing(self.names, 20)}, or its position"
            raise invalid(argument, rule, choice)
        return found

    def between(self, first: Choice | None, last: Choice | None) -> range:
        start = 0 if first is None else self.places("from_", first)[0]
        stop = len(self.layers) if last is None else self.places("to", last)[-1] + 1
        if stop <= start:
            raise invalid("to", "a layer that does not come before `from_`", last)
        return range(start, stop)

    def among(self, which: Choices) -> list[int]:
        if callable(which) and not PART.accepts(which):
            which = [not isinstance(layer, Layer) and bool(which(layer)) for layer in self.layers]
        choices: list[Any] = (
            list(which) if isinstance(which, Iterable) and not isinstance(which, str) else [which]
        )
        if not choices or not all(isinstance(choice, bool | np.bool_) for choice in choices):
            return [place for choice in choices for place in self.places("which", choice)]
        if len(choices) != len(self.layers):
            raise invalid("which", f"true or false for each of {listing(self.names, 20)}", which)
        return np.flatnonzero(choices).tolist()


def _name(layer: Part | keras.Layer) -> str | None:
    if isinstance(layer, Vectorizer):
        return layer.options.name or "text_vectorization"
    return getattr(layer, "name", None)
