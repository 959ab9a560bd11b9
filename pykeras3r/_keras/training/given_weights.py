"""The weights that word vectors or a pretrained encoder came with. Cross-validation needs them again."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._keras.backend import load_keras

if TYPE_CHECKING:
    import keras

Start: TypeAlias = list[np.ndarray] | None  # None is a random one
_LOST: Start = []
_starts: WeakKeyDictionary[keras.Layer, Start] = WeakKeyDictionary()  # by layer, since models share layers
_trained: WeakSet[keras.Layer] = WeakSet()


def remember_start(layer: keras.Layer) -> None:
    """When it joins a model. What it gets later may have been learned from the very texts to be scored."""
    _starts.setdefault(layer, _values(layer) if layer.built else None)


def remember_training(layers: Iterable[keras.Layer]) -> None:
    _trained.update(layer for layer in layers if getattr(layer, "trainable_weights", None))


def frozen_after_training(layers: Iterable[keras.Layer]) -> list[str]:
    return [
        layer.name for layer in dict.fromkeys(layers) if layer in _trained and not layer.trainable_weights
    ]


def given_vectors(layers: Iterable[keras.Layer]) -> list[tuple[keras.Variable, np.ndarray]]:
    starts = [(layer, _start(layer)) for layer in _learning_from_ids(layers)]
    if any(start is _LOST for _, start in starts):
        raise InputError(
            "This model was trained from given word vectors or a pretrained encoder, which its file no "
            "longer holds as they were. Build it again with `layer_embedding(weights=)` or text_encoder()."
        )
    return [pair for layer, start in starts for pair in zip(layer.weights, start or (), strict=False)]


def describe_starts(layers: Iterable[keras.Layer]) -> list[bool | None]:
    """For each, whether it still holds the weights that it was given; None if it was given none."""
    return [None if _starts.get(one) is None else not has_learned(one) for one in _learning_from_ids(layers)]


def has_learned(layer: keras.Layer) -> bool:
    start = _starts.get(layer)
    return start is _LOST or not all(map(np.array_equal, start or (), layer.get_weights()))


def restore_starts(layers: Iterable[keras.Layer], described: Sequence[bool | None]) -> None:
    for layer, is_held in zip(_learning_from_ids(layers), described, strict=False):
        _starts[layer] = None if is_held is None else _values(layer) if is_held else _LOST


def _learning_from_ids(layers: Iterable[keras.Layer]) -> list[keras.Layer]:
    """A transformer counts even while frozen: it may have learned before, and has no random start."""
    from pykeras3r._keras.network.graph import id_count, is_transformer

    return [
        one
        for one in dict.fromkeys(layers)
        if is_transformer(one) or (id_count(one) and one.trainable_weights)
    ]


def _values(layer: keras.Layer) -> list[np.ndarray]:
    return [value.copy() for value in layer.get_weights()]


def _start(layer: keras.Layer) -> Start:
    initializer = getattr(layer, "embeddings_initializer", None)
    if isinstance(initializer, load_keras().initializers.Constant):
        return [initializer(layer.weights[0].shape, layer.variable_dtype)]
    return _starts.get(layer)
