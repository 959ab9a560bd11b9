"""Two convolutions that need far less arithmetic: one after an embedding, and one before a maximum."""

from __future__ import annotations

from collections import Counter
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from numba import njit

from pykeras3r._model.network.graph import calls


def plain_convolutions(network: Any) -> list[Any]:
    return [
        layer
        for layer in network._flatten_layers()
        if type(layer) is layers.Conv1D
        and (layer.padding, layer.data_format, layer.compute_dtype) == ("valid", "channels_last", "float32")
        and (layer.groups, layer.dilation_rate) == (1, (1,))
    ]


def before_a_maximum(network: Any) -> list[Any]:
    """The convolutions whose output goes to global max pooling alone."""
    fed = [(source, layer) for layer, args, _ in calls(network) for source in keras.tree.flatten(args)]
    uses = Counter(source for source, _ in fed)
    pooled = {
        source for source, layer in fed if isinstance(layer, layers.GlobalMaxPooling1D) and uses[source] == 1
    }
    return [layer for layer in plain_convolutions(network) if layer in pooled]


def noting_ids(embedded: dict[Any, Any], embedding: Any, inputs: Any) -> Any:
    outputs = type(embedding).call(embedding, inputs)
    embedded[outputs.ref()] = embedding, inputs
    return outputs


def by_table(embedded: dict[Any, Any], layer: Any, inputs: Any) -> Any:
    """Filter each distinct word once for each place in the window, and add up the table's rows."""
    if inputs.ref() not in embedded:
        return type(layer).call(layer, inputs)
    embedding, ids = embedded[inputs.ref()]
    kernel = tf.convert_to_tensor(layer.kernel)
    size, features, filters = kernel.shape
    words, places = tf.unique(tf.reshape(tf.cast(ids, tf.int32), [-1]))
    table = tf.gather(embedding.embeddings, words) @ tf.reshape(
        tf.transpose(kernel, [1, 0, 2]), [features, -1]
    )
    bias = layer.bias if layer.use_bias else tf.zeros([filters])
    arguments = [
        tf.reshape(table, [-1, size, filters]),
        tf.reshape(places, tf.shape(ids)),
        bias,
        layer.strides[0],
    ]
    sums = tf.numpy_function(_add_rows, arguments, tf.float32, stateful=False)
    return layer.activation(tf.ensure_shape(sums, [None, None, filters]))


def with_sparse_gradients(layer: Any, inputs: Any) -> Any:
    """Only the window that won the maximum has a gradient, one for each text and filter."""

    @tf.custom_gradient
    def convolve(inputs: Any, kernel: Any) -> Any:
        def gradients(d_outputs: Any) -> list[Any]:
            arguments = [inputs, tf.transpose(kernel, [2, 0, 1]), d_outputs, layer.strides[0]]
            d_inputs, d_filters = tf.numpy_function(
                _sparse_gradients, arguments, [tf.float32] * 2, stateful=False
            )
            d_kernel = tf.ensure_shape(tf.transpose(d_filters, [1, 2, 0]), kernel.shape)
            return [tf.ensure_shape(d_inputs, inputs.shape), d_kernel]

        return layer.convolution_op(inputs, kernel), gradients

    sums = convolve(inputs, tf.convert_to_tensor(layer.kernel))
    return layer.activation(tf.nn.bias_add(sums, layer.bias) if layer.use_bias else sums)


@njit(cache=True, nogil=True)
def _add_rows(table: np.ndarray, words: np.ndarray, bias: np.ndarray, stride: int) -> np.ndarray:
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


@njit(cache=True, nogil=True, fastmath={"contract"})
def _sparse_gradients(
    inputs: np.ndarray, filters: np.ndarray, d_outputs: np.ndarray, stride: int
) -> tuple[np.ndarray, np.ndarray]:
    d_inputs, d_filters = np.zeros_like(inputs), np.zeros_like(filters)
    flat, d_flat = filters.reshape(len(filters), -1), d_filters.reshape(len(filters), -1)
    for text in range(len(inputs)):
        x, d_x = inputs[text].reshape(-1), d_inputs[text].reshape(-1)
        for position in range(d_outputs.shape[1]):
            start = position * stride * inputs.shape[2]
            window, d_window = x[start:], d_x[start:]
            for index in range(len(filters)):
                slope = d_outputs[text, position, index]
                if slope:
                    weights, d_weights = flat[index], d_flat[index]
                    for at in range(len(weights)):
                        d_weights[at] += slope * window[at]
                        d_window[at] += slope * weights[at]
    return d_inputs, d_filters
