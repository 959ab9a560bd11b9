"""N-grams beside a pretrained encoder. Where the n-grams are sure, the encoder is not run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.refusals import damage
from pykeras3r._core.texts import Texts
from pykeras3r._linear.features import NgramFeatures
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._model.head import activate
from pykeras3r._model.protocols import Members
from pykeras3r._pretrained.encoder import TextEncoder


@dataclass(frozen=True, repr=False)
class JoinedEncoder(Pickled):
    ngrams: NgramFeatures
    pretrained: TextEncoder
    takes_texts = True
    piece_bytes = 2 * TextEncoder.piece_bytes

    @property
    def space(self) -> Space:
        return Space((self.ngrams.size + self.pretrained.size,))

    def encode(self, column: Texts) -> Encoded:
        from scipy.sparse import hstack

        first, second = self.ngrams.encode(column), self.pretrained.encode(column)
        return Encoded(hstack([first.features, second.features], "csr"), first.known | second.known)

    def unknown_tokens(self, texts: Texts) -> Ragged:
        return self.ngrams.unknown_tokens(texts)

    def state(self) -> State:
        return {"ngrams": self.ngrams.state(), "pretrained": self.pretrained.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(NgramFeatures.from_state(state["ngrams"]), TextEncoder.from_state(state["pretrained"]))

    def __repr__(self) -> str:
        return f"<Features: {self.ngrams.describe()}, and the vectors of {self.pretrained.name}>"


@dataclass(frozen=True)
class FirstStage:
    """The n-grams' own logits are their part of the joined ones, times `slope`, plus `bias`."""

    slope: np.ndarray
    bias: np.ndarray
    cut: float  # the `sureness` from which they answer alone


class CascadePredictor(LinearPredictor):
    """One Dense layer on both kinds of feature, which is also what stock Keras opens."""

    def __init__(self, kernel: np.ndarray, bias: np.ndarray, activation: str, first: FirstStage) -> None:
        super().__init__(kernel, bias, activation)
        self.first = first

    def staged_outputs(self, encoder: JoinedEncoder, column: Texts) -> tuple[np.ndarray, np.ndarray]:
        ngrams, known, _ = encoder.ngrams.encode(column)
        assert not isinstance(ngrams, Ragged)
        sums = ngrams @ self.kernel[: encoder.ngrams.size]
        outputs = activate(sums * self.first.slope + self.first.bias, self.head.activation)
        rows = np.flatnonzero(~known | (sureness(outputs, self.head.activation) < self.first.cut))
        vectors, is_read = encoder.pretrained.vectors(column.take(rows))
        # Not BLAS, whose idle threads would spin beside the encoder's.
        logits = sums[rows] + np.einsum("ij,jk->ik", vectors, self.kernel[encoder.ngrams.size :]) + self.bias
        outputs[rows] = activate(logits, self.head.activation)
        known[rows] |= is_read
        return outputs, known

    def first_stage(self, encoder: JoinedEncoder) -> tuple[NgramFeatures, LinearPredictor]:
        kernel = self.kernel[: encoder.ngrams.size] * self.first.slope
        return encoder.ngrams, LinearPredictor(kernel, self.first.bias, self.head.activation)

    def save(self, members: Members) -> State:
        return super().save(members) | {"first": dict(vars(self.first))}

    @classmethod
    def load(cls, state: State, members: Members, compile: bool) -> Self:
        dense = LinearPredictor.load(state, members, compile)
        with damage(ValueError, TypeError, KeyError):
            first = FirstStage(**state["first"])
            slope, bias = (
                np.asarray(x, np.float32).reshape(dense.bias.shape) for x in (first.slope, first.bias)
            )
            return cls(
                dense.kernel, dense.bias, dense.head.activation, FirstStage(slope, bias, float(first.cut))
            )


def sureness(outputs: np.ndarray, activation: str) -> np.ndarray:
    """The probability of the likeliest class, or of the least sure decision."""
    return outputs.max(1) if activation == "softmax" else np.maximum(outputs, 1 - outputs).min(1)
