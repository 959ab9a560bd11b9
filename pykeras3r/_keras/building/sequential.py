"""Models that are a stack of layers."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

from pykeras3r._core.errors import InputError
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._data.dataset import Dataset
from pykeras3r._keras.building.functional import build_model, keras_input
from pykeras3r._keras.building.symbols import KerasLayer, Symbol, as_layer
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import Encoder, bag_of
from pykeras3r._model.recipe import trainable
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import Chain, Step, Symbolic
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer


class SequentialModel(TextModel, Symbolic):
    """Piping a layer into it adds the layer. The network is built when it is first needed."""

    def __init__(self, inputs: Symbol | None, name: str | None) -> None:
        super().__init__(None)
        self._inputs, self._name = inputs, name
        self._layers: list[Any] = []
        self._building = threading.Lock()
        self._compilation: dict[str, Any] | None = None

    def __or__(self, other: Any) -> Any:
        return other(self) if isinstance(other, Step) else self.then(other)

    def then(self, layer: Any, *inputs: Any, **arguments: Any) -> SequentialModel:
        layer = as_layer(layer)
        if self.fitted:
            raise InputError("A trained model cannot take more layers. Make it the first layer of a new one.")
        self._layers.append(layer)
        self._core = None
        return self

    @property
    def core(self) -> Model:
        with self._building:
            self._core = self._core or self._build()
        return self._core

    def _build(self) -> Model:
        if (outputs := self._input()) is None:
            raise InputError("The model does not know its input yet. Give it `input_shape`, or fit it first.")
        for layer in self._layers:
            outputs = outputs.then(layer, outputs)
        core = build_model(outputs, self._name)
        if self._compilation:
            trainable(core).compile(self._compilation)
        return core

    def core_for(self, dataset: Dataset) -> Model:
        if self._core is None and self._input() is None:
            self._inputs = keras_input(getattr(next(dataset.chunks()).x, "shape", (0, None))[1:])
        return self.core

    @property
    def vectorizer(self) -> Vectorizer | Encoder | None:
        found = (layer.vectorizer if isinstance(layer, TextModel) else layer for layer in self._layers)
        return next((layer for layer in found if not isinstance(layer, KerasLayer | BagOfWords | None)), None)

    def _compile(self, arguments: dict[str, Any]) -> None:
        if self._core or (self._input() is not None and getattr(self.vectorizer, "is_adapted", True)):
            super()._compile(arguments)
        self._compilation = arguments

    def _input(self) -> Symbol | None:
        """The given input, or the one that the first layer implies."""
        if self.vectorizer and not (self._inputs and self._inputs.tensor is None):
            return keras_input(dtype="string")
        first = self._layers[0] if self._layers and self._inputs is None else None
        if isinstance(first, BagOfWords) or (isinstance(first, KerasLayer) and first.is_embedding):
            return keras_input((None,), dtype="int32")
        if isinstance(first, TextModel):
            encoder = first.core.encoder
            return keras_input((None,) if bag_of(encoder) else encoder.space.shape)
        return self._inputs


@with_spare(
    "input_batch_size",
    "input_sparse",
    "input_ragged",
    "input_batch_shape",
    "input_tensor",
    "input_optional",
    "trainable",
)
def keras_model_sequential(
    input_shape: Sequence[int | None] | None = None,
    name: str | None = None,
    *,
    input_dtype: str | None = None,
    input_name: str | None = None,
    layers: Sequence[Any] = (),
) -> SequentialModel:
    """Start a stack of layers. Each layer that is piped into it is added.

    Args:
        input_shape: The shape of one row. By default it follows from the first layer, or from the data.
        name: The model's name in `summary`.
        input_dtype: `"string"` for raw texts, or a type of number.
        input_name: The input's name in `summary`.
        layers: Layers to start with.

    Returns:
        A model.
    """
    if isinstance(input_shape, list | tuple) and any(
        callable(item) or isinstance(item, Symbol) for item in input_shape
    ):
        layers, input_shape = list(input_shape), None  # as in keras.Sequential([...])
    inputs = (
        keras_input(input_shape, dtype=input_dtype, name=input_name) if input_shape or input_dtype else None
    )
    if layers and isinstance(layers[0], Symbol):
        inputs, *layers = layers
    model = SequentialModel(inputs, name)
    for layer in layers:
        model = layer(model) if isinstance(layer, Chain) else model.then(layer)
    return model
