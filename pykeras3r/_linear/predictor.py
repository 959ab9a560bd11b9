"""One Dense layer that runs without Keras, in an archive that stock Keras opens."""

from __future__ import annotations

import functools
import io
import json
from typing import Any

import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._keras.backend import load_keras
from pykeras3r._model.classes import Head

_LOSSES = {"sigmoid": "binary_crossentropy", "softmax": "sparse_categorical_crossentropy"}
_CONFIG, _WEIGHTS = "config.json", "model.weights.h5"
_KERNEL, _BIAS = "layers/dense/vars/0", "layers/dense/vars/1"
_KERAS_FORMAT = "3.16.0"  # the release whose layout is written here


def activate(logits: np.ndarray, activation: str) -> np.ndarray:
    if activation == "sigmoid":
        return 1 / (1 + np.exp(np.minimum(-logits, 80)))
    powers = np.exp(logits - logits.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


class LinearNetwork:
    kind = "linear"
    id_limit = None
    is_compiled = False

    def __init__(self, kernel: np.ndarray, bias: np.ndarray, activation: str) -> None:
        # Half precision halves the file. Rounding now makes the saved model equal to this one.
        self.kernel = np.asarray(kernel, np.float16).astype(np.float32)
        self.bias = np.asarray(bias, np.float32)
        if self.kernel.shape[1:] != self.bias.shape or self.bias.ndim != 1:
            raise InputError(
                f"A kernel of shape {kernel.shape} does not go with a bias of shape {bias.shape}."
            )
        self.head = Head(len(bias), activation, _LOSSES[activation])
        self.input_shape = (len(kernel),)

    def outputs(self, features: Any, length: int | None, batch_size: int | None = None) -> np.ndarray:
        return activate(features @ self.kernel + self.bias, self.head.activation)

    def layer_rows(self) -> list[tuple[str, str, Any, int]]:
        return [("dense", "Dense", (None, len(self.bias)), self.kernel.size + self.bias.size)]

    @functools.cached_property
    def keras_model(self) -> Any:
        """A copy, as a stock Keras model."""
        load_keras()
        import keras

        model = keras.saving.deserialize_keras_object(self._config())
        model.set_weights([self.kernel, self.bias])
        return model

    def members(self) -> dict[str, bytes]:
        import h5py

        weights = io.BytesIO()
        with h5py.File(weights, "w") as file:
            file.create_group("vars")
            file[_KERNEL], file[_BIAS] = self.kernel.astype(np.float16), self.bias
        return {
            "metadata.json": json.dumps({"keras_version": _KERAS_FORMAT}).encode(),
            _CONFIG: json.dumps(self._config()).encode(),
            _WEIGHTS: weights.getvalue(),
        }

    @classmethod
    def from_members(cls, members: dict[str, bytes]) -> LinearNetwork:
        import h5py

        with h5py.File(io.BytesIO(members[_WEIGHTS]), "r") as file:
            kernel, bias = file[_KERNEL][:], file[_BIAS][:]
        return cls(kernel, bias, json.loads(members[_CONFIG])["config"]["layers"][1]["config"]["activation"])

    def _config(self) -> dict[str, Any]:
        inputs = {"name": "features", "batch_shape": [None, *self.input_shape], "dtype": "float32"}
        dense = {"name": "dense", "units": self.head.units, "activation": self.head.activation}
        layers = [
            {"module": "keras.layers", "class_name": name, "config": config}
            for name, config in (("InputLayer", inputs), ("Dense", dense))
        ]
        return {
            "module": "keras",
            "class_name": "Sequential",
            "config": {"name": "linear", "layers": layers},
            "build_config": {"input_shape": inputs["batch_shape"]},
        }
