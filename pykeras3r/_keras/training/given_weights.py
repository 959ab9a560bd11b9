"""Word vectors that a user gave an embedding. Training overwrites them, and cross-validation needs them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._keras.backend import load_keras

if TYPE_CHECKING:
    import keras

_LOST = np.zeros(0)
# By layer, since models share layers. None is a random start.
_starts: WeakKeyDictionary[keras.Layer, np.ndarray | None] = WeakKeyDictionary()


def remember_start(layers: Iterable[keras.Layer]) -> None:
    """Before training."""
    for layer in _learning_embeddings(layers):
        _starts[layer] = _start(layer)


def forget_start(layers: Iterable[keras.Layer], given: Sequence[bool | None] | None = None) -> None:
    """For layers that were trained elsewhere. `given` is what `learned_from_given` said of them there."""
    for layer, was_given in zip(
        _learning_embeddings(layers), repeat(False) if given is None else given, strict=False
    ):
        if was_given is not None:
            _starts.setdefault(layer, _LOST if was_given else None)


def learned_from_given(layers: Iterable[keras.Layer]) -> list[bool | None]:
    """For each embedding, whether training began from given vectors; None if it has not begun."""
    return [
        _starts[layer] is not None if layer in _starts else None for layer in _learning_embeddings(layers)
    ]


def given_vectors(layers: Iterable[keras.Layer]) -> list[tuple[keras.Variable, np.ndarray]]:
    starts = [(layer.weights[0], _start(layer)) for layer in _learning_embeddings(layers)]
    if any(start is _LOST for _, start in starts):
        raise InputError(
            "This model was trained from given word vectors, which its file no longer holds as they were. "
            "Build it again with `layer_embedding(weights=)`."
        )
    return [(variable, start) for variable, start in starts if start is not None]


def _learning_embeddings(layers: Iterable[keras.Layer]) -> list[keras.Layer]:
    embeddings = [layer for layer in layers if isinstance(layer, load_keras().layers.Embedding)]
    return [layer for layer in dict.fromkeys(embeddings) if layer.weights[0].trainable]


def _start(layer: keras.Layer) -> np.ndarray | None:
    """However vectors were given, they differ from the initializer's, which draws the same at each call."""
    if layer in _starts:
        return _starts[layer]
    keras, initializer, vectors = load_keras(), layer.embeddings_initializer, layer.get_weights()[0]
    if isinstance(initializer, keras.initializers.Constant):
        return vectors.copy()
    drawn = keras.ops.convert_to_numpy(initializer(vectors.shape, layer.variable_dtype))
    return None if np.array_equal(vectors, drawn) else vectors.copy()
