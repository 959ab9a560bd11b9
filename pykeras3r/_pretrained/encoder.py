"""The frozen encoder: a pretrained transformer that turns each text into a vector, without Keras."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import Data
from pykeras3r._core.console import progress
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.texts import Texts, as_texts, is_missing
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import Rows
from pykeras3r._pipe import Layer
from pykeras3r._pretrained.ids import PretrainedIds
from pykeras3r._pretrained.weights import Weights

if TYPE_CHECKING:
    from pykeras3r._pretrained.runtime import Runtime


class Memory(dict[str, tuple[np.ndarray, bool]]):
    """Each text's vector, and whether the encoder knows its tokens."""


class TextEncoder(Layer, Pickled):
    """Called on texts, it gives their vectors. It is also a layer, and a scikit-learn transformer."""

    takes_texts = True
    piece_bytes = PretrainedIds.piece_bytes

    def __init__(self, ids: PretrainedIds, weights: Weights) -> None:
        if misfit := ids.transformer.misfit(weights.values):
            raise ValueError(misfit)
        self.ids, self.settings, self.transformer, self.weights = ids, ids.settings, ids.transformer, weights
        self.size = self.transformer.width * len(self.settings.blocks)
        self.space = Space((self.size,))
        self._runtimes: list[Runtime] = []  # made at the first use
        self._starting = threading.Lock()
        self._memory: Callable[[], Memory | None] = lambda: None

    @property
    def name(self) -> str:
        return self.settings.name

    def compute(self, values: Data, /) -> np.ndarray:
        texts, parts = as_texts(values), []
        limits.check_dense(len(texts), self.size, 4, "Encode the texts in parts.")
        with progress("Encoding", len(texts)) as advance:
            for rows in Dataset.of(Rows.of(texts)).pieces(4 * self.piece_bytes):
                parts.append(self.vectors(rows.x)[0])
                advance(len(rows))
        vectors = np.concatenate(parts)
        vectors[is_missing(texts)] = np.nan
        return vectors

    def encode(self, column: Texts) -> Encoded:
        return Encoded(*self.vectors(column))

    def vectors(self, column: Texts) -> tuple[np.ndarray, np.ndarray]:
        """With whether it knows most of each text's tokens."""
        texts = column.fill_null("").to_pylist()
        found = Memory() if (kept := self._memory()) is None else kept
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(new, zip(*self._vectors(new), strict=True), strict=True))
        vectors = np.array([found[text][0] for text in texts], np.float32).reshape(-1, self.size)
        return vectors, np.array([found[text][1] for text in texts], bool)

    def remembering(self, memory: Memory) -> Self:
        """The same, but it keeps each text's vector in `memory`, for as long as the caller holds that."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _memory=weakref.ref(memory))
        return other

    def replace(self, weights: Weights | None = None, **settings: Any) -> TextEncoder:
        return TextEncoder(
            self.ids.with_settings(replace(self.settings, **settings)), weights or self.weights
        )

    def rounded(self, quantize: bool) -> TextEncoder:
        return TextEncoder(self.ids, self.weights.quantized() if quantize else self.weights.halved())

    def _vectors(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        """A text of several windows gets their mean, by length."""
        with self._starting:
            if not self._runtimes:
                from pykeras3r._pretrained.runtime import Runtime

                self._runtimes.append(Runtime(self.transformer, self.weights, self.settings.blocks))
        tokenized = [self.ids.windows(text, self.settings.max_tokens) for text in texts]
        owners = np.repeat(range(len(texts)), [len(each.windows) for each in tokenized])
        windows = [ids for each in tokenized for ids in each.windows]
        sums = np.zeros((len(texts), len(self.settings.blocks), self.transformer.width), np.float32)
        for rows, pooled in self._runtimes[0].map(self._pooled, windows):
            np.add.at(sums, owners[rows], pooled * len(windows[rows[0]]))
        if self.settings.normalizes:
            sums /= np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-12)
        else:
            sums /= np.array([sum(map(len, each.windows)) for each in tokenized], np.float32)[:, None, None]
        return sums.reshape(len(texts), -1), [each.is_known for each in tokenized]

    def _pooled(self, states: np.ndarray) -> np.ndarray:
        if self.settings.pooling == "cls":
            return states[:, :, 0]
        return states.mean(2) if self.settings.pooling == "mean" else states.max(2)

    def state(self) -> State:
        return self.ids.state() | {"weights": dict(vars(self.weights))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(PretrainedIds.from_state(state), Weights(**state["weights"]))

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def __repr__(self) -> str:
        return f"<TextEncoder: {self.name}{', fine-tuned' * self.settings.is_tuned}, vectors of {self.size}>"

    # What scikit-learn asks of a transformer that has nothing to learn.

    def fit(self, X: object = None, y: object = None) -> Self:
        return self

    def transform(self, X: Data) -> np.ndarray:
        return self.compute(X)

    def fit_transform(self, X: Data, y: object = None) -> np.ndarray:
        return self.compute(X)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"vector{at}" for at in range(self.size)], object)

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True)
        return Tags(None, TargetTags(False), TransformerTags([]), requires_fit=False, input_tags=inputs)
