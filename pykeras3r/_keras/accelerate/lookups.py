"""Outside training, a convolution of embedded words is a sum of table rows.

The table holds each word's filters for each place in the window, and serves many batches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from pykeras3r._core.jit import float_kernel
from pykeras3r._keras.accelerate.convolution import margins, plain_convolutions
from pykeras3r._keras.accelerate.matching import on_input, sources
from pykeras3r._keras.network.graph import calls
from pykeras3r._keras.network.runner import Batch

_MANY_IDS = 2**12  # from which words repeat enough
_MOST_IDS = 2**21
_TABLE_NUMBERS = 20 * 2**20

Convolutions = dict[layers.Conv1D, layers.Embedding]


def embedded_convolutions(network: keras.Model) -> Convolutions:
    """The convolutions that read an embedding of the input, each with that embedding."""
    source_of, first, found = sources(network), on_input(network, layers.Embedding), {}
    always_training = [call.layer for call in calls(network) if call.kwargs.get("training")]
    for convolution in plain_convolutions(network):
        source: Any = source_of.get(convolution)
        while type(source) in (layers.Dropout, layers.SpatialDropout1D) and source not in always_training:
            source = source_of.get(source)
        if any(source is layer for layer in first):
            found[convolution] = source
    return found


class Tables:
    """For the words that are `used`, with the weights as they are now."""

    def __init__(self, convolutions: Convolutions, used: np.ndarray) -> None:
        self._places = np.cumsum(used, dtype=np.int32) - 1
        self._tables = []
        for convolution, embedding in convolutions.items():
            size, features, filters = convolution.kernel.shape
            weights = tf.reshape(tf.transpose(convolution.kernel, [1, 0, 2]), [features, -1])
            words = tf.gather(tf.convert_to_tensor(embedding.embeddings), np.flatnonzero(used))
            words = tf.pad(words, [(0, 1), (0, 0)])  # the last row stands in the margins
            table = tf.reshape(words @ weights, [-1, size, filters])._numpy()  # numpy() would copy
            bias = convolution.bias.numpy() if convolution.use_bias else np.zeros(filters, np.float32)
            self._tables.append((convolution, table, bias))

    def sums(self, ids: np.ndarray) -> list[np.ndarray]:
        """What each convolution gives, before its activation."""
        places, found = self._places[ids], []
        for layer, table, bias in self._tables:
            words = np.pad(places, [(0, 0), margins(layer, ids.shape[1])], constant_values=len(table) - 1)
            found.append(_add_rows(words, table, bias, layer.strides[0]))
        return found


def with_tables(
    convolutions: Convolutions, batches: Iterable[Batch]
) -> Iterator[tuple[Tables | None, Iterable[Batch]]]:
    """The batches in groups, each with about as many distinct words as its tables have room for."""
    if not convolutions:
        yield None, batches
        return
    most_words = _TABLE_NUMBERS / sum(layer.kernel_size[0] * layer.filters for layer in convolutions)
    batches = iter(batches)
    while True:
        group, ids = [], 0
        used = np.zeros(min(embedding.input_dim for embedding in convolutions.values()), bool)
        for batch in batches:
            group.append(batch)
            ids += batch[0].size
            used[batch[0]] = True
            if ids >= _MOST_IDS or np.count_nonzero(used) >= most_words:
                break
        if not group:
            return
        yield Tables(convolutions, used) if ids >= _MANY_IDS else None, group


def given_sums(sums: Any, convolution: Any, inputs: Any) -> Any:
    return convolution.activation(sums)


@float_kernel
def _add_rows(words: np.ndarray, table: np.ndarray, bias: np.ndarray, stride: int) -> np.ndarray:
    _, size, filters = table.shape
    sums = np.empty((len(words), (words.shape[1] - size) // stride + 1, filters), np.float32)
    for text in range(len(words)):
        for position in range(sums.shape[1]):
            total = sums[text, position]
            for at in range(filters):
                total[at] = bias[at]
            for place in range(size):
                row = table[words[text, position * stride + place], place]
                for at in range(filters):
                    total[at] += row[at]
    return sums
