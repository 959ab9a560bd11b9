"""A convolution's gradients, where most of those of its outputs are zero."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import Operation, activations, layers, tree
from numba import uint64

from pykeras3r._core.jit import float_kernel
from pykeras3r._core.threads import cores, in_parallel
from pykeras3r._keras.accelerate.matching import is_plain, readers
from pykeras3r._keras.accelerate.overriding import Overrides, with_gradient
from pykeras3r._keras.network.graph import calls, operations

_MAXIMA = (layers.GlobalMaxPooling1D, layers.MaxPooling1D)
_LARGE_KERNEL = 2**14  # for a smaller one, leaving the graph costs more than it saves


def plain_convolutions(network: keras.Model) -> list[layers.Conv1D]:
    return [
        layer
        for layer in operations(network)
        if is_plain(layer, layers.Conv1D)
        and (layer.data_format, layer.groups, layer.dilation_rate) == ("channels_last", 1, (1,))
        and layer.strides <= layer.kernel_size
    ]


def margins(layer: Any, width: Any) -> tuple[Any, Any]:
    """How many zeros a convolution puts before and after a sequence."""
    (size,), (stride,) = layer.kernel_size, layer.strides
    if layer.padding != "same":
        return (size - 1) * (layer.padding == "causal"), 0
    total = size - 1 - (width - 1) % stride
    return total // 2, total - total // 2


def overrides(network: keras.Model) -> Overrides:
    """A maximum passes a gradient to its winner alone, and a ReLU before it stops half of the rest."""
    reach_a_maximum: set[Operation] = set()
    for call in reversed(calls(network)):
        if isinstance(call.layer, _MAXIMA) or call.layer in reach_a_maximum:
            reach_a_maximum |= {x for x in tree.flatten(call.args) if isinstance(x, Operation)}
    return {
        layer: {"call": _call}
        for layer in plain_convolutions(network)
        if math.prod(layer.kernel.shape) >= _LARGE_KERNEL
        and layer in reach_a_maximum
        and (
            layer.activation is activations.relu
            or all(isinstance(reader, _MAXIMA) for reader in readers(network, layer))
        )
    }


def _call(layer: layers.Conv1D, inputs: tf.Tensor) -> tf.Tensor:
    weights, (stride,) = tf.convert_to_tensor(layer.kernel), layer.strides
    if layer.padding != "valid":
        inputs = tf.pad(inputs, [(0, 0), margins(layer, tf.shape(inputs)[1]), (0, 0)])

    def backward(d_sums: tf.Tensor) -> list[tf.Tensor]:
        given = [inputs, tf.transpose(weights, [2, 0, 1]), d_sums]  # `tf.numpy_function` would copy them
        d_inputs, d_filters = tf.py_function(partial(_gradients, stride, cores()), given, [tf.float32] * 2)
        d_weights = tf.transpose(d_filters, [1, 2, 0])
        return [tf.ensure_shape(d_inputs, inputs.shape), tf.ensure_shape(d_weights, weights.shape)]

    sums = with_gradient(partial(tf.nn.conv1d, stride=stride, padding="VALID"), backward, inputs, weights)
    return layer.activation(tf.nn.bias_add(sums, layer.bias) if layer.use_bias else sums)


def _gradients(stride: int, threads: int, *tensors: tf.Tensor) -> list[tf.Tensor]:
    """Half of the threads share the texts, and the other half the filters."""
    found = [tf.raw_ops.Empty(shape=tensor.shape, dtype=tf.float32) for tensor in tensors[:2]]
    inputs, filters, d_sums, d_inputs, d_filters = (tensor._numpy() for tensor in (*tensors, *found))
    shares = max(threads // 2, 1)
    jobs = [
        partial(loop, total, factor, d_sums, stride, share, shares)
        for loop, total, factor in ((_to_inputs, d_inputs, filters), (_to_filters, d_filters, inputs))
        for share in range(shares)
    ]
    list(in_parallel(operator.call, jobs))
    return found


@float_kernel
def _to_inputs(
    d_inputs: np.ndarray, filters: np.ndarray, d_sums: np.ndarray, stride: int, share: int, shares: int
) -> None:
    window, step, weights = filters[0].size, stride * d_inputs.shape[2], filters.reshape(-1)
    room = _room(len(filters))
    for text in range(share, len(d_sums), shares):
        d_text = d_inputs[text].reshape(-1)
        d_text[:] = 0
        for position in range(d_sums.shape[1]):
            start = position * step
            _add_multiples(d_text[start : start + window], weights, window, d_sums[text, position], *room)


@float_kernel
def _to_filters(
    d_filters: np.ndarray, inputs: np.ndarray, d_sums: np.ndarray, stride: int, share: int, shares: int
) -> None:
    step, d_weights = stride * inputs.shape[2], d_filters.reshape(len(d_filters), -1)
    room = _room(d_sums.shape[1])
    d_weights[share::shares] = 0
    for text in range(len(d_sums)):
        values = inputs[text].reshape(-1)
        for index in range(share, len(d_weights), shares):
            _add_multiples(d_weights[index], values, step, d_sums[text, :, index], *room)


@float_kernel
def _room(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(count + 4, np.uint64), np.empty(count + 4, np.float32)


@float_kernel
def _add_multiples(
    total: np.ndarray, values: np.ndarray, step: int, d_sums: np.ndarray, starts: np.ndarray, kept: np.ndarray
) -> None:
    """Add each gradient times its window of `values`. The windows start `step` apart."""
    count = 0
    for index in range(len(d_sums)):
        starts[count], kept[count] = index * step, d_sums[index]
        count += d_sums[index] != 0
    for index in range(count, count + 4):
        starts[index], kept[index] = 0, 0
    for i in range(0, count, 4):  # four at once, so that `total` is read and written less often
        a, b, c, d = starts[i], starts[i + 1], starts[i + 2], starts[i + 3]
        p, q, r, s = kept[i], kept[i + 1], kept[i + 2], kept[i + 3]
        for at in range(uint64(len(total))):
            total[at] += p * values[a + at] + q * values[b + at] + r * values[c + at] + s * values[d + at]
