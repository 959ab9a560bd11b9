"""An LSTM's or a GRU's loop over time, handed from TensorFlow to the compiled kernels."""

from __future__ import annotations

import functools
import weakref
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._core.threads import cores
from pykeras3r._keras.accelerate import time_loop
from pykeras3r._keras.accelerate.overriding import Overrides, with_gradient
from pykeras3r._keras.network.graph import calls, parts
from pykeras3r._keras.network.masks import RECURRENT

_MOST_SHARES = 2


class Loops:
    """The recurrent layers of a network that the kernels can stand in for, and the kernels' memory."""

    def __init__(self, network: keras.Model) -> None:
        sets_a_state = any(
            len(call.args) > 1 or "initial_state" in call.kwargs
            for call in calls(network)
            if isinstance(call.layer, RECURRENT)
        )
        self.layers = [] if sets_a_state else list(filter(_is_plain, parts(network)))
        self._directions = 1 + any(isinstance(layer, keras.layers.Bidirectional) for layer in parts(network))
        self._kernels: list[_Kernels] = []

    def overrides(self, for_gradients: bool) -> Overrides:
        """In training, cores share the texts of a batch. Two directions already take two."""
        shares = (
            min(max(cores() // self._directions, 1), _MOST_SHARES) if for_gradients and self.layers else 1
        )
        loop = functools.partial(_inner_loop, self._kernels, for_gradients, shares)
        return {layer: {"inner_loop": loop} for layer in self.layers}


def _is_plain(layer: Any) -> bool:
    return (
        (type(layer) is keras.layers.LSTM or (type(layer) is keras.layers.GRU and layer.reset_after))
        and (layer.activation, layer.recurrent_activation)
        == (keras.activations.tanh, keras.activations.sigmoid)
        and (layer.use_bias, layer.compute_dtype) == (True, "float32")
        and not (layer.return_state or layer.stateful)
        and max(layer.dropout, layer.recurrent_dropout) < 1
    )


def _inner_loop(
    kernels: list[_Kernels],
    for_gradients: bool,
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
    kernels += [_Kernels(is_gru, for_gradients) for _ in range(shares)]
    pieces = [
        _outputs(weakref.proxy(own), x[:, rows], live[:, rows], weights, bias, factors[:, rows])
        for own, rows in zip(kernels[-shares:], map(slice, ends, ends[1:]), strict=True)
    ]
    outputs = tf.concat(pieces, 1)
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
    stacks = []
    for drawn, like in ((cell.get_dropout_mask(x), x), (cell.get_recurrent_dropout_mask(h), h)):
        masks = [tf.ones_like(like)] if drawn is None else keras.tree.flatten(drawn)
        stacks.append(tf.stack(masks + masks[-1:] * (4 - len(masks))))
    return tf.stop_gradient(tf.concat(stacks, 2))


class _Kernels:
    def __init__(self, is_gru: bool, for_gradients: bool) -> None:
        self._settings = is_gru, for_gradients
        self._idle: list[time_loop.Workspace] = []  # outside training, several batches run side by side

    def forward(self, x: Any, live: Any, weights: Any, bias: Any, factors: Any) -> np.ndarray:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = time_loop.Workspace()
        # The trace stays on this side: as tensors it would be copied twice.
        outputs, self._trace = time_loop.forward(x, live, weights, bias, factors, workspace, *self._settings)
        self._idle.append(workspace)
        return outputs

    def backward(self, d_outputs: Any, live: Any, weights: Any, factors: Any) -> tuple[np.ndarray, ...]:
        return time_loop.backward(d_outputs, live, weights, factors, self._trace)


def _outputs(kernels: _Kernels, x: Any, live: Any, weights: Any, bias: Any, factors: Any) -> tf.Tensor:
    """TensorFlow never lets go of a function that a graph calls, so `kernels` is a weak reference."""

    def forward(*_: tf.Tensor) -> tf.Tensor:
        given = [x, live, weights, bias, factors]
        found = tf.numpy_function(lambda *arrays: kernels.forward(*arrays), given, tf.float32, stateful=False)
        return tf.ensure_shape(found, [*x.shape[:2], bias.shape[0] // 4])

    def backward(d_outputs: tf.Tensor) -> list[tf.Tensor]:
        with tf.control_dependencies([outputs]):
            given, types = [d_outputs, live, weights, factors], [tf.float32] * 3
            found = tf.numpy_function(lambda *arrays: kernels.backward(*arrays), given, types, stateful=False)
        return [tf.ensure_shape(d, of.shape) for d, of in zip(found, (x, weights, bias), strict=True)]

    outputs = with_gradient(forward, backward, x, weights, bias)
    return outputs
