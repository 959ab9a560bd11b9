"""Taking in objects that were made with stock Keras."""

from __future__ import annotations

from typing import Any

from pykeras3r._model.network.keras_network import KerasNetwork
from pykeras3r._model.network.stock_only import check_savable
from pykeras3r._model.text_model import TextModel


def model_from_keras(keras_model: Any) -> TextModel:
    check_savable(keras_model, "The Keras model", "keras_model(inputs, inputs | layer_dense(1))")
    if not keras_model.built:
        raise ValueError("The Keras model has no input yet. Start it with `keras.Input`.")
    return TextModel(KerasNetwork(keras_model))
