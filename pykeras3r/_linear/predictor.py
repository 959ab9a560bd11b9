"""One Dense layer that runs without Keras, in members that stock Keras opens."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.hdf5 import count_weights
from pykeras3r._core.pickling import State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.refusals import damaged
from pykeras3r._model.head import Head, activate
from pykeras3r._model.protocols import CONFIG, METADATA, WEIGHTS, LayerSummary, Members

_LOSSES = {"sigmoid": "binary_crossentropy", "softmax": "sparse_categorical_crossentropy"}
_KERNEL, _BIAS = "layers/dense/vars/0", "layers/dense/vars/1"
_KERAS_FORMAT = "3.16.0"  # the release whose layout is written here


class LinearPredictor:
    def __init__(self, kernel: np.ndarray, bias: np.ndarray, activation: str) -> None:
        # Half precision halves the file. Rounding now makes the saved model equal to this one.
        self.kernel = np.asarray(kernel, np.float16).astype(np.float32)
        self.bias = np.asarray(bias, np.float32)
        self.head = Head(len(bias), activation, _LOSSES[activation])
        self.spaces = [Space((len(kernel),))]

    def outputs(self, inputs: Mapping[str, Encoded], batch_size: int | None = None) -> np.ndarray:
        return activate(self.sums(inputs) + self.bias, self.head.activation)

    def sums(self, inputs: Mapping[str, Encoded]) -> np.ndarray:
        """The kernel has rows for each input in turn."""
        parts, start = [], 0
        for rows, _, _ in inputs.values():
            assert not isinstance(rows, Ragged)
            parts.append(rows @ self.kernel[start : (start := start + rows.shape[1])])
        return sum(parts[1:], parts[0])

    def layers(self) -> list[LayerSummary]:
        return [LayerSummary("dense", "Dense", (None, len(self.bias)), self.kernel.size + self.bias.size)]

    def save(self, members: Members) -> State:
        import h5py

        weights = io.BytesIO()
        with h5py.File(weights, "w") as file:
            file.create_group("vars")
            file[_KERNEL], file[_BIAS] = self.kernel.astype(np.float16), self.bias
        contents = {
            METADATA: json.dumps({"keras_version": _KERAS_FORMAT}).encode(),
            CONFIG: json.dumps(self._config()).encode(),
            WEIGHTS: weights.getvalue(),
        }
        for name, content in contents.items():
            with members.open(name, "w") as member:
                member.write(content)
        return {"activation": self.head.activation}

    @classmethod
    def load(cls, state: State, members: Members, compile: bool) -> Self:
        import h5py

        count_weights(weights := io.BytesIO(members.read(WEIGHTS)))  # for its checks
        with h5py.File(weights, "r") as file:
            kernel, bias = file[_KERNEL][:], file[_BIAS][:]
        if kernel.shape[1:] != bias.shape or bias.ndim != 1:
            raise damaged(f"its kernel has the shape {kernel.shape}, and its bias {bias.shape}")
        return cls(kernel, bias, state["activation"])

    def _config(self) -> dict[str, Any]:
        inputs = {"name": "features", "batch_shape": [None, len(self.kernel)], "dtype": "float32"}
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
