"""A Keras network as a model's predictor."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self
from zipfile import ZipFile

import numpy as np

from pykeras3r._core.encoded import Encoded
from pykeras3r._core.errors import InputError
from pykeras3r._core.pickling import State
from pykeras3r._data.dataset import Dataset
from pykeras3r._keras.backend import load_keras, quiet_masks
from pykeras3r._keras.packing import packed
from pykeras3r._keras.training import given_weights
from pykeras3r._keras.training.reading import read_examples
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.head import Head
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasNetwork, LayerSummary, Members, Predictor

if TYPE_CHECKING:
    import keras


class KerasPredictor:
    def __init__(self, keras_model: keras.Model, loss: State | None = None) -> None:
        """`loss` says what the outputs mean while the network is not compiled."""
        from pykeras3r._keras.keras_network import KerasNetwork

        self.network, self.keras_model, self._loss = KerasNetwork(keras_model), keras_model, loss or {}
        self.spaces = self.network.spaces

    @property
    def head(self) -> Head:
        return self.network.head if self.network.is_compiled else replace(self.network.head, **self._loss)

    def outputs(self, inputs: Mapping[str, Encoded], batch_size: int | None = None) -> np.ndarray:
        encoded = packed(inputs, self.spaces)
        return self.network.outputs(encoded.features, encoded.length, batch_size)

    def layers(self) -> list[LayerSummary]:
        return [LayerSummary(*row) for row in self.network.layer_rows()]

    def compile(self, arguments: dict[str, Any]) -> None:
        from pykeras3r._keras.training.compiling import compile_network

        compile_network(self.network, arguments)

    def train(self, model: Model, options: FitOptions) -> Model:
        from pykeras3r._keras.training.fitting import train_network

        if not self.network.is_compiled:
            raise InputError(
                'The model is not compiled. Call `compile(model, optimizer="adam")` before fit().'
            )
        given_weights.remember_training(self.network.layers)
        return train_network(self.network, model, options)

    def scores(
        self, model: Model, dataset: Dataset, batch_size: int | None, count: int | None
    ) -> dict[str, Any]:
        if not self.network.is_compiled:
            raise InputError('The model is not compiled. Call `compile(model, metrics="accuracy")` first.')
        return self.network.scores(read_examples(model, dataset, "x").sample(count), batch_size)

    def clone(self) -> tuple[KerasPredictor, bool]:
        keras, source = load_keras(), self.keras_model
        with quiet_masks():
            copy = type(source).from_config(source.get_config())
        if self.network.is_compiled:
            copy.compile(**keras.saving.deserialize_keras_object(source.get_compile_config()))
        frozen = [layer for layer in self.network.layers if not getattr(layer, "trainable_weights", True)]
        kept = {id(weight): weight.value for layer in frozen for weight in layer.weights}
        kept |= {id(weight): start for weight, start in given_weights.given_vectors(self.network.layers)}
        for old, new in zip(source.weights, copy.weights, strict=True):
            if id(old) in kept:
                new.assign(kept[id(old)])
        clone = KerasPredictor(copy)
        clone.network.use_own_metrics(self.network.runners.own_metrics)
        return clone, bool(kept)

    def frozen_after_training(self) -> list[str]:
        return given_weights.frozen_after_training(self.network.layers)

    def save(self, members: Members) -> State:
        from pykeras3r._keras.members import write_network

        self.network.follow_freezing()
        write_network(self.keras_model, members)
        loss = {"loss": self.head.loss, "from_logits": self.head.from_logits}
        return {"loss": loss, "given_vectors": given_weights.describe_starts(self.network.layers)}

    @classmethod
    def load(cls, state: State, members: Members, compile: bool) -> Self:
        load_keras()
        from pykeras3r._keras.members import read_network

        predictor = cls(read_network(members, compile), state["loss"])
        given_weights.restore_starts(predictor.network.layers, state["given_vectors"])
        return predictor


def keras_model_of(predictor: Predictor) -> keras.Model:
    """Its own network, or else a copy: every predictor saves members that stock Keras opens."""
    if isinstance(predictor, HasNetwork):
        return predictor.keras_model
    load_keras()
    from pykeras3r._keras.members import read_network

    with ZipFile(io.BytesIO(), "w") as members:
        predictor.save(members)
        return read_network(members, compile=False)
