"""Building a transformer from stock Keras layers and operations, and reading its weights back."""

from __future__ import annotations

from collections.abc import Iterator

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from pykeras3r._keras.network.graph import TRANSFORMER
from pykeras3r._pretrained.ids import Settings
from pykeras3r._pretrained.transformer import (
    DISTANCES,
    FARTHEST,
    POSITIONS,
    WORDS,
    Transformer,
    distance_buckets,
)
from pykeras3r._pretrained.weights import Weights

_FAR_BELOW = -1e4  # a score that no softmax or maximum takes, and that half precision holds


def build_transformer(
    transformer: Transformer,
    settings: Settings,
    weights: Weights,
    first: int = 0,
    states: np.ndarray | None = None,
) -> keras.Model:
    """From ids to a text's vector. With `first`, an id is a row of `states`: what the blocks below gave."""
    ids = keras.Input((None,), dtype="int32", name="ids")
    graph = _Graph(transformer, weights, ids)
    if states is None:
        x = graph.add(graph.look_up(ids, WORDS), graph.look_up(graph.positions, POSITIONS, trainable=True))
    else:
        x = ops.cast(_embedding(states, WORDS, trainable=False)(ids), "float32")
    vectors = graph.pooled(transformer.hidden_states(graph, x, first)[-1], settings.pooling)
    vectors = layers.UnitNormalization()(vectors) if settings.normalizes else vectors
    return keras.Model(ids, vectors, name=f"{TRANSFORMER}_{keras.backend.get_uid(TRANSFORMER)}")


def read_weights(transformer: Transformer, parts: list[keras.Layer]) -> Iterator[tuple[str, np.ndarray]]:
    """Those of the transformer that these layers hold."""
    by_name = {layer.name: layer for layer in parts}
    for name, shape in transformer.shapes():
        owner = name.rpartition(".")[0] or name
        if layer := by_name.get(_layer_name(owner)):
            value = np.array(ops.convert_to_numpy(layer.weights[name.endswith(".bias")]), np.float32)
            yield name, value[-shape[0] :] if owner == name else value.T


class _Graph:
    """The transformer's operations on Keras's symbolic tensors."""

    def __init__(self, transformer: Transformer, weights: Weights, ids: KerasTensor) -> None:
        self._transformer, self._weights = transformer, weights
        is_token = ops.not_equal(ids, 0)
        self._mask, self.positions = ops.cast(is_token, "float32"), ops.cumsum(is_token, 1, "int32")
        self._penalty = (1 - self._mask) * _FAR_BELOW
        self._bias = ops.expand_dims(ops.expand_dims(self._penalty, 1), 1)
        if transformer.has_distances:
            after = ops.expand_dims(self.positions, 1) - ops.expand_dims(self.positions, 2)
            buckets = distance_buckets(2 * FARTHEST + 1)[FARTHEST].astype(np.int32) + 1
            rows = ops.take(buckets, ops.clip(after, -FARTHEST, FARTHEST) + FARTHEST)
            self._bias = self._bias + ops.transpose(self.look_up(rows, DISTANCES), (0, 3, 1, 2))

    def look_up(self, ids: KerasTensor, name: str, trainable: bool = False) -> KerasTensor:
        """Ids count from 1."""
        return _embedding(np.pad(self._weights.floats(name), [(1, 0), (0, 0)]), name, trainable)(ids)

    def dense(self, x: KerasTensor, name: str) -> KerasTensor:
        units = len(self._weights.values[f"{name}.bias"])
        return self._loaded(layers.Dense(units, kernel_initializer="zeros", name=_layer_name(name)), x, name)

    def normalize(self, x: KerasTensor, name: str) -> KerasTensor:
        layer = layers.LayerNormalization(epsilon=self._transformer.epsilon, name=_layer_name(name))
        return self._loaded(layer, x, name)

    def attend(self, queries_keys_values: KerasTensor) -> KerasTensor:
        heads, width = self._transformer.heads, self._transformer.width
        by_head = layers.Reshape((-1, 3 * heads, width // heads))(queries_keys_values)
        queries, keys, values = ops.split(ops.transpose(by_head, (0, 2, 1, 3)), 3, 1)
        scores = ops.matmul(queries * (width // heads) ** -0.5, ops.swapaxes(keys, 2, 3)) + self._bias
        return layers.Reshape((-1, width))(ops.swapaxes(ops.matmul(ops.softmax(scores), values), 1, 2))

    def gelu(self, x: KerasTensor) -> KerasTensor:
        return ops.gelu(x, approximate=False)

    def add(self, x: KerasTensor, y: KerasTensor) -> KerasTensor:
        return x + y

    def pooled(self, x: KerasTensor, pooling: str) -> KerasTensor:
        if pooling == "max":
            return ops.max(x + ops.expand_dims(self._penalty, 2), 1)
        counts = self._mask if pooling == "mean" else ops.cast(ops.equal(self.positions, 1), "float32")
        return ops.sum(x * ops.expand_dims(counts, 2), 1) / ops.maximum(ops.sum(counts, 1, keepdims=True), 1)

    def _loaded(self, layer: keras.Layer, x: KerasTensor, name: str) -> KerasTensor:
        output = layer(x)
        layer.set_weights([self._weights.floats(f"{name}.{part}").T for part in ("kernel", "bias")])
        return output


def _embedding(table: np.ndarray, name: str, trainable: bool) -> layers.Embedding:
    options = {"name": name, "trainable": trainable, "dtype": table.dtype.name}
    return layers.Embedding(*table.shape, embeddings_initializer="zeros", weights=table, **options)


def _layer_name(name: str) -> str:
    return "block_" * name[0].isdigit() + name.replace(".", "_")
