"""Adam's update in one pass over memory. Keras's takes a dozen, and an embedding is most of a text model."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numba import float32, njit

_NEGLIGIBLE = float32(1e-30)  # a mean that decays further turns subnormal, which is slow to compute with


def is_plain_adam(optimizer: Any) -> bool:
    return type(optimizer) in (keras.optimizers.Adam, keras.optimizers.AdamW) and not optimizer.amsgrad


def adam_step(postponed: list[Any], adam: Any, gradient: Any, variable: Any, learning_rate: Any) -> None:
    """Update `variable`, or for an embedding add the arguments of `update_rows` to `postponed`."""
    index = adam._get_variable_index(variable)
    state = variable, adam._momentums[index].value, adam._velocities[index].value
    step = tf.cast(adam.iterations + 1, variable.dtype)
    rate, beta_1, beta_2, epsilon = (
        tf.cast(value, variable.dtype) for value in (learning_rate, adam.beta_1, adam.beta_2, adam.epsilon)
    )
    is_last_word = not (
        adam.use_ema or adam.gradient_accumulation_steps or adam._trainable_variables[index].constraint
    )
    if isinstance(gradient, tf.IndexedSlices) and is_last_word and variable.dtype == tf.float32:
        settings = tf.stack([rate * tf.sqrt(1 - beta_2**step) / (1 - beta_1**step), beta_1, beta_2, epsilon])
        postponed.append((state, (gradient.indices, gradient.values, settings)))
        return
    tf.raw_ops.ResourceApplyAdam(
        **{name: part.handle for name, part in zip(("var", "m", "v"), state, strict=True)},
        beta1_power=beta_1**step,
        beta2_power=beta_2**step,
        lr=rate,
        beta1=beta_1,
        beta2=beta_2,
        epsilon=epsilon,
        grad=tf.convert_to_tensor(gradient),
    )


def update_rows(state: Sequence[Any], gradient: Sequence[Any]) -> None:
    """Update the variables of the weights and the two moments, without copying them."""
    buffers = [_own_buffer(variable) for variable in state]
    _update_rows(*(tensor._numpy() for tensor in (*buffers, *gradient)))  # numpy() would copy
    for variable, buffer in zip(state, buffers, strict=True):
        tf.raw_ops.AssignVariableOp(resource=variable.handle, value=buffer)  # free, unless it was a copy


def _own_buffer(variable: Any) -> Any:
    """The variable's memory, safe to write: assigning to a slice, even an empty one, first unshares it."""
    handle, (zero, one, nothing) = variable.handle, _empty_slice(variable.shape[1])
    tf.raw_ops.ResourceStridedSliceAssign(ref=handle, begin=zero, end=zero, strides=one, value=nothing)
    tf.raw_ops.DisableCopyOnRead(resource=handle)
    return tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32)


@functools.cache
def _empty_slice(columns: int) -> tuple[Any, ...]:
    return tf.constant([0]), tf.constant([1]), tf.zeros([0, columns])


@njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")
def _update_rows(
    weights: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    ids: np.ndarray,
    parts: np.ndarray,
    settings: np.ndarray,
) -> None:
    """Every row moves, as Adam demands, but the gradient of the unused ones is one shared row of zeros."""
    rate, beta_1, beta_2, epsilon = settings
    slots, used = np.zeros(len(weights), np.int32), 1
    for id in ids:
        if not slots[id]:
            slots[id], used = used, used + 1
    gradients = np.zeros((used, weights.shape[1]), np.float32)
    for use in range(len(ids)):
        total, part = gradients[slots[ids[use]]], parts[use]
        for at in range(len(total)):
            total[at] += part[at]
    for row in range(len(weights)):
        g, w, m, v = gradients[slots[row]], weights[row], means[row], squares[row]
        for at in range(len(g)):
            mean = m[at] + (g[at] - m[at]) * (float32(1) - beta_1)
            m[at] = mean if abs(mean) > _NEGLIGIBLE else float32(0)
            v[at] += (g[at] * g[at] - v[at]) * (float32(1) - beta_2)
            w[at] -= mean * rate / (np.sqrt(v[at]) + epsilon)
