"""An LSTM's loop over time, handed from TensorFlow to the compiled kernels."""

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

from pykeras3r._model.network.graph import calls
from pykeras3r._model.network.masks import RECURRENT
from pykeras3r._model.network.quick import lstm_kernels

_blas_setting = threading.Lock()


def plain_lstms(network: Any) -> list[Any]:
    """The LSTMs that the kernels can stand in for."""
    return [] if _sets_a_state(network) else list(filter(_is_plain_lstm, network._flatten_layers()))


def _sets_a_state(network: Any) -> bool:
    return any(
        len(args) > 1 or "initial_state" in kwargs
        for layer, args, kwargs in calls(network)
        if isinstance(layer, RECURRENT)
    )


def _is_plain_lstm(layer: Any) -> bool:
    return (
        type(layer) is keras.layers.LSTM
        and (layer.activation, layer.recurrent_activation)
        == (keras.activations.tanh, keras.activations.sigmoid)
        and (layer.use_bias, layer.compute_dtype) == (True, "float32")
        and not (layer.return_state or layer.stateful)
    )


def lstm_loop(
    differentiated: bool, lstm: Any, sequences: Any, initial_state: Any, mask: Any, training: bool = False
) -> Any:
    if training and (lstm.dropout or lstm.recurrent_dropout):
        return type(lstm).inner_loop(lstm, sequences, initial_state, mask, training)
    x = tf.transpose(sequences, [1, 0, 2])
    live = tf.ones(tf.shape(x)[:2], bool) if mask is None else tf.transpose(keras.tree.flatten(mask)[0])
    x, live = (tf.reverse(x, [0]), tf.reverse(live, [0])) if lstm.go_backwards else (x, live)
    weights = tf.concat([lstm.cell.kernel, lstm.cell.recurrent_kernel], 0)
    outputs = _lstm_outputs(x, live, weights, tf.convert_to_tensor(lstm.cell.bias), differentiated)
    if lstm.zero_output_for_mask:
        outputs *= tf.cast(live, outputs.dtype)[..., None]
    return outputs[-1], tf.transpose(outputs, [1, 0, 2]), []


def _lstm_outputs(x: Any, live: Any, weights: Any, bias: Any, differentiated: bool) -> Any:
    workspace = lstm_kernels.Workspace()
    traces: list[Any] = []  # kept on this side: as tensors they would be copied twice

    def forward(x: np.ndarray, live: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
        outputs, trace = lstm_kernels.forward(x, live, weights, bias, workspace, differentiated)
        traces[:] = [trace] * differentiated
        return outputs

    def backward(d_outputs: np.ndarray, live: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        return lstm_kernels.backward(d_outputs, live, weights, traces.pop())

    @tf.custom_gradient
    def run(x: Any, weights: Any, bias: Any) -> Any:
        def gradients(d_outputs: Any) -> list[Any]:
            with tf.control_dependencies([outputs]):
                found = tf.numpy_function(
                    backward, [d_outputs, live, weights], [tf.float32] * 3, stateful=False
                )
            return [tf.ensure_shape(d, of.shape) for d, of in zip(found, (x, weights, bias), strict=True)]

        outputs = tf.numpy_function(forward, [x, live, weights, bias], tf.float32, stateful=False)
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
