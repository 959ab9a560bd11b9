"""Outside training, a convolution of embedded words is a sum of table rows.

The table holds each word's filters for each place in the window, and serves many batches.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from keras import layers

from pykeras3r._core.jit import float_kernel
from pykeras3r._keras.accelerate.convolution import margins, plain_convolutions
from pykeras3r._keras.network.graph import calls, input_readers, sources

MANY_IDS = 2**12  # from which words repeat enough
_MOST_IDS = 2**21
_TABLE_NUMBERS = 20 * 2**20

Batch = tuple[np.ndarray, ...]


def embeddings(network: Any) -> list[Any]:
    """The plain embeddings of the input."""
    first = input_readers(network)
    return [
        layer for layer in first if type(layer) is layers.Embedding and layer.dtype_policy.name == "float32"
    ]


def embedded_convolutions(network: Any) -> dict[Any, Any]:
    """The convolutions that read an embedding of the input, each with that embedding."""
    source_of, first, found = sources(network), embeddings(network), {}
    always_training = [layer for layer, _, options in calls(network) if options.get("training")]
    for convolution in plain_convolutions(network):
        source: Any = source_of.get(convolution)
        while type(source) in (layers.Dropout, layers.SpatialDropout1D) and source not in always_training:
            source = source_of.get(source)
        if any(source is layer for layer in first):
            found[convolution] = source
    return found


class Tables:
    """For the words of some batches, with the weights as they are now."""

    def __init__(self, convolutions: dict[Any, Any], batches: list[Batch]) -> None:
        used = _no_words(convolutions)
        for ids, *_ in batches:
            used[ids] = True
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


def sharing_tables(convolutions: dict[Any, Any], batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """The batches in groups, each with about as many distinct words as the tables have room for."""
    numbers_a_word = sum(layer.kernel_size[0] * layer.filters for layer in convolutions)
    group, ids, used = [], 0, _no_words(convolutions)
    for batch in batches:
        group.append(batch)
        ids += batch[0].size
        used[batch[0]] = True
        if ids >= _MOST_IDS or np.count_nonzero(used) * numbers_a_word >= _TABLE_NUMBERS:
            yield group
            group, ids, used = [], 0, _no_words(convolutions)
    yield group


def _no_words(convolutions: dict[Any, Any]) -> np.ndarray:
    return np.zeros(min(embedding.input_dim for embedding in convolutions.values()), bool)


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
