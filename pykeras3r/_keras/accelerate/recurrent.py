"""An LSTM's or a GRU's loop over time, handed from TensorFlow to the compiled kernels."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from threadpoolctl import ThreadpoolController

from pykeras3r._core.threads import cores
from pykeras3r._keras.accelerate import time_loop
from pykeras3r._keras.network.graph import calls
from pykeras3r._keras.network.masks import RECURRENT

_MOST_SHARES = 2
_blas_setting = threading.Lock()


def plain_layers(network: Any) -> list[Any]:
    """The recurrent layers that the kernels can stand in for."""
    return [] if _sets_a_state(network) else list(filter(_is_plain, network._flatten_layers()))


def training_shares(network: Any) -> int:
    """Among how many cores a layer shares a batch's texts. Two directions already take two."""
    directions = 1 + any(isinstance(layer, keras.layers.Bidirectional) for layer in network._flatten_layers())
    return min(max(cores() // directions, 1), _MOST_SHARES)


def _sets_a_state(network: Any) -> bool:
    return any(
        len(args) > 1 or "initial_state" in kwargs
        for layer, args, kwargs in calls(network)
        if isinstance(layer, RECURRENT)
    )


def _is_plain(layer: Any) -> bool:
    return (
        (type(layer) is keras.layers.LSTM or (type(layer) is keras.layers.GRU and layer.reset_after))
        and (layer.activation, layer.recurrent_activation)
        == (keras.activations.tanh, keras.activations.sigmoid)
        and (layer.use_bias, layer.compute_dtype) == (True, "float32")
        and not (layer.return_state or layer.stateful)
        and max(layer.dropout, layer.recurrent_dropout) < 1
    )


def inner_loop(
    differentiated: bool,
    shares: int,
    layer: Any,
    sequences: Any,
    initial_state: Any,
    mask: Any,
    training: bool = False,
) -> Any:
    is_gru = type(layer) is keras.layers.GRU
    x = tf.transpose(sequences, [1, 0, 2])
    live = tf.ones(tf.shape(x)[:2], bool) if mask is None else tf.transpose(keras.tree.flatten(mask)[0])
    x, live = (tf.reverse(x, [0]), tf.reverse(live, [0])) if layer.go_backwards else (x, live)
    factors = tf.zeros([0, 0, 0])
    if training and (layer.dropout or layer.recurrent_dropout):
        factors = _dropout_factors(layer.cell, sequences[:, 0], initial_state[0])
    weights, bias = _four_gates(layer.cell, is_gru)
    ends = [tf.shape(x)[1] * share // shares for share in range(shares + 1)]
    parts = [
        _outputs(x[:, rows], live[:, rows], weights, bias, factors[:, rows], is_gru, differentiated)
        for rows in map(slice, ends, ends[1:])
    ]
    outputs = tf.concat(parts, 1)
    if layer.zero_output_for_mask:
        outputs *= tf.cast(live, outputs.dtype)[..., None]
    return outputs[-1], tf.transpose(outputs, [1, 0, 2]), []


def _four_gates(cell: Any, is_gru: bool) -> tuple[Any, Any]:
    """The weights and the bias. A GRU's candidate takes two gates: one for the input, one for the state."""
    kernel, recurrent, bias = map(tf.convert_to_tensor, (cell.kernel, cell.recurrent_kernel, cell.bias))
    if not is_gru:
        return tf.concat([kernel, recurrent], 0), bias

    def with_gap(matrix: Any, gate: int) -> Any:
        start = gate * cell.units
        return tf.concat([matrix[:, :start], tf.zeros([matrix.shape[0], cell.units]), matrix[:, start:]], 1)

    weights = tf.concat([with_gap(kernel, 3), with_gap(recurrent, 2)], 0)
    return weights, (with_gap(bias[:1], 3) + with_gap(bias[1:], 2))[0]


def _dropout_factors(cell: Any, x: Any, h: Any) -> Any:
    """The mask that Keras has drawn for each of the four gates. Where it draws fewer, the last serves on."""
    parts = []
    for drawn, like in ((cell.get_dropout_mask(x), x), (cell.get_recurrent_dropout_mask(h), h)):
        masks = [tf.ones_like(like)] if drawn is None else keras.tree.flatten(drawn)
        parts.append(tf.stack(masks + masks[-1:] * (4 - len(masks))))
    return tf.stop_gradient(tf.concat(parts, 2))


def _outputs(
    x: Any, live: Any, weights: Any, bias: Any, factors: Any, is_gru: bool, differentiated: bool
) -> Any:
    idle: list[time_loop.Workspace] = []  # outside training, several batches run side by side
    traces: list[Any] = []  # kept on this side: as tensors they would be copied twice

    def forward(
        x: np.ndarray, live: np.ndarray, weights: np.ndarray, bias: np.ndarray, factors: np.ndarray
    ) -> np.ndarray:
        try:
            workspace = idle.pop()
        except IndexError:
            workspace = time_loop.Workspace()
        outputs, trace = time_loop.forward(x, live, weights, bias, factors, workspace, is_gru, differentiated)
        traces[:] = [trace] * differentiated
        idle.append(workspace)
        return outputs

    def backward(
        d_outputs: np.ndarray, live: np.ndarray, weights: np.ndarray, factors: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        return time_loop.backward(d_outputs, live, weights, factors, traces.pop())

    @tf.custom_gradient
    def run(x: Any, weights: Any, bias: Any) -> Any:
        def gradients(d_outputs: Any) -> list[Any]:
            with tf.control_dependencies([outputs]):
                given = [d_outputs, live, weights, factors]
                found = tf.numpy_function(backward, given, [tf.float32] * 3, stateful=False)
            return [tf.ensure_shape(d, of.shape) for d, of in zip(found, (x, weights, bias), strict=True)]

        outputs = tf.numpy_function(forward, [x, live, weights, bias, factors], tf.float32, stateful=False)
        return tf.ensure_shape(outputs, [*x.shape[:2], bias.shape[0] // 4]), gradients

    return run(x, weights, bias)


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """TensorFlow's threads already fill the cores, and idle BLAS threads would spin beside them."""
    with _blas_setting, _thread_pools().limit(limits=1, user_api="blas"):
        yield


@functools.cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg.cython_blas  # noqa: F401  (the library that the kernels call must be loaded to be found)

    return ThreadpoolController()
