"""A linear model with a pretrained encoder behind it. Where the first is sure, the encoder is not run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import State
from pykeras3r._core.refusals import damage
from pykeras3r._core.texts import pasted
from pykeras3r._data.rows import Rows
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._model.head import activate
from pykeras3r._model.protocols import LayerSummary, Members
from pykeras3r._pretrained.encoder import TextEncoder


@dataclass(frozen=True)
class FirstStage:
    """The linear model's own logits are its part of the joined ones, times `slope`, plus `bias`."""

    slope: np.ndarray
    bias: np.ndarray
    cut: float  # the `sureness` from which it answers alone


class CascadePredictor:
    """One Dense layer on the inputs' features and a vector, which is of all a row's texts as one passage."""

    piece_bytes = 2 * TextEncoder.piece_bytes

    def __init__(self, dense: LinearPredictor, encoder: TextEncoder, first: FirstStage) -> None:
        self.dense, self.encoder, self.first, self.head = dense, encoder, first, dense.head
        self.spaces = [Space((len(dense.kernel) - encoder.size,))]

    def outputs(self, inputs: Mapping[str, Encoded], batch_size: int | None = None) -> np.ndarray:
        return self.first_stage().outputs(inputs)

    def staged_outputs(self, rows: Rows, inputs: Mapping[str, Encoded], known: np.ndarray) -> np.ndarray:
        sums, activation = self.dense.sums(inputs), self.head.activation
        outputs = activate(sums * self.first.slope + self.first.bias, activation)
        unsure = np.flatnonzero(~known | (sureness(outputs, activation) < self.first.cut))
        vectors, is_read = self.encoder.vectors(pasted(rows.texts.values()).take(unsure))
        # Not BLAS, whose idle threads would spin beside the encoder's.
        added = np.einsum("ij,jk->ik", vectors, self.dense.kernel[-self.encoder.size :])
        outputs[unsure] = activate(sums[unsure] + added + self.dense.bias, activation)
        known[unsure] |= is_read
        return outputs

    def first_stage(self) -> LinearPredictor:
        kernel = self.dense.kernel[: -self.encoder.size] * self.first.slope
        return LinearPredictor(kernel, self.first.bias, self.head.activation)

    def layers(self) -> list[LayerSummary]:
        count = sum(value.size for value in self.encoder.weights.values.values())
        return [
            LayerSummary(self.encoder.name, "TextEncoder", (None, self.encoder.size), count),
            *self.dense.layers(),
        ]

    def save(self, members: Members) -> State:
        return self.dense.save(members) | {"encoder": self.encoder.state(), "first": dict(vars(self.first))}

    @classmethod
    def load(cls, state: State, members: Members, compile: bool) -> Self:
        dense = LinearPredictor.load(state, members, compile)
        with damage(ValueError, TypeError, LookupError):
            first = FirstStage(**state["first"])
            slope, bias = (
                np.asarray(x, np.float32).reshape(dense.bias.shape) for x in (first.slope, first.bias)
            )
            return cls(
                dense, TextEncoder.from_state(state["encoder"]), FirstStage(slope, bias, float(first.cut))
            )


def sureness(outputs: np.ndarray, activation: str) -> np.ndarray:
    """The probability of the likeliest class, or of the least sure decision."""
    return outputs.max(1) if activation == "softmax" else np.maximum(outputs, 1 - outputs).min(1)
