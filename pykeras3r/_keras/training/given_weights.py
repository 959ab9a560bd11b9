"""Word vectors that a user gave an embedding. Training overwrites them, and cross-validation needs them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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


def remember_start(embedding: keras.Layer) -> None:
    """When it joins a model. What it gets later may have been learned from the very texts to be scored."""
    _starts.setdefault(embedding, embedding.get_weights()[0].copy() if embedding.built else None)


def given_vectors(layers: Iterable[keras.Layer]) -> list[tuple[keras.Variable, np.ndarray]]:
    starts = [(layer.weights[0], _start(layer)) for layer in _learning_embeddings(layers)]
    if any(start is _LOST for _, start in starts):
        raise InputError(
            "This model was trained from given word vectors, which its file no longer holds as they were. "
            "Build it again with `layer_embedding(weights=)`."
        )
    return [(variable, start) for variable, start in starts if start is not None]


def describe_starts(layers: Iterable[keras.Layer]) -> list[bool | None]:
    """For each embedding, whether it still holds the vectors that it was given; None if it was given none."""
    starts = [(layer, _starts.get(layer)) for layer in _learning_embeddings(layers)]
    return [None if start is None else np.array_equal(start, one.get_weights()[0]) for one, start in starts]


def restore_starts(layers: Iterable[keras.Layer], described: Sequence[bool | None]) -> None:
    for layer, is_held in zip(_learning_embeddings(layers), described, strict=False):
        _starts[layer] = None if is_held is None else layer.get_weights()[0].copy() if is_held else _LOST


def _learning_embeddings(layers: Iterable[keras.Layer]) -> list[keras.Layer]:
    embeddings = [layer for layer in layers if isinstance(layer, load_keras().layers.Embedding)]
    return [layer for layer in dict.fromkeys(embeddings) if layer.weights[0].trainable]


def _start(layer: keras.Layer) -> np.ndarray | None:
    if isinstance(initializer := layer.embeddings_initializer, load_keras().initializers.Constant):
        return initializer(layer.weights[0].shape, layer.variable_dtype)
    return _starts.get(layer)
