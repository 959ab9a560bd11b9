"""Quicker ways to the same numbers, for TensorFlow on a CPU. They are swapped in while a step is traced."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from threadpoolctl import ThreadpoolController

from pykeras3r._model.network.graph import calls
from pykeras3r._model.network.masks import RECURRENT


@contextlib.contextmanager
def quicker_methods(runner: Any, step: str) -> Iterator[Callable[[], Any]]:
    """Swap in the quicker methods, and yield the context in which the traced step is to be run."""
    lstms = [layer for layer in runner._flatten_layers() if _is_plain_lstm(layer)]
    lstms = [] if _sets_a_state(runner.network) else lstms
    swaps: list[tuple[Any, str, Any]] = [
        (layer, "inner_loop", functools.partial(_lstm_loop, step == "train")) for layer in lstms
    ]
    optimizer = getattr(runner, "optimizer", None)
    if type(optimizer) in (keras.optimizers.Adam, keras.optimizers.AdamW) and not optimizer.amsgrad:
        swaps.append((optimizer, "update_step", _adam_step))
    if runner.jit_compile or tf.config.list_physical_devices("GPU"):
        swaps = lstms = []
    for owner, name, method in swaps:
        vars(owner)[name] = functools.partial(method, owner)
    try:
        yield _one_blas_thread() if lstms else contextlib.nullcontext
    finally:
        for owner, name, _ in swaps:
            del vars(owner)[name]


def _adam_step(adam: Any, gradient: Any, variable: Any, learning_rate: Any) -> None:
    """Keras's update, in one pass over memory instead of a dozen."""
    index = adam._get_variable_index(variable)
    step = tf.cast(adam.iterations + 1, variable.dtype)
    tf.raw_ops.ResourceApplyAdam(
        var=variable.handle,
        m=adam._momentums[index].value.handle,
        v=adam._velocities[index].value.handle,
        beta1_power=tf.cast(adam.beta_1, step.dtype) ** step,
        beta2_power=tf.cast(adam.beta_2, step.dtype) ** step,
        lr=tf.cast(learning_rate, step.dtype),
        beta1=adam.beta_1,
        beta2=adam.beta_2,
        epsilon=adam.epsilon,
        grad=tf.convert_to_tensor(gradient),
    )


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


def _lstm_loop(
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
    from pykeras3r._model.network import lstm_kernels

    traces = []  # kept on this side: as tensors they would be copied twice

    def forward(x: np.ndarray, live: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
        outputs, trace = lstm_kernels.forward(x, live, weights, bias, differentiated)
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


def _one_blas_thread() -> Callable[[], Any]:
    """TensorFlow's threads already fill the cores, and idle BLAS threads would spin beside them."""
    import scipy.linalg.cython_blas  # noqa: F401  (the library that the kernels call must be loaded to be found)

    return functools.partial(ThreadpoolController().limit, limits=1, user_api="blas")
