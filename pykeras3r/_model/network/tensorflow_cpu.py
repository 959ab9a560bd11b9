"""Quicker ways to the same numbers, for TensorFlow on a CPU."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import keras
import tensorflow as tf


@functools.cache
def _on_cpu() -> bool:
    return not tf.config.list_physical_devices("GPU")


def quicker_call(layer: Any) -> Any:
    return layer


@contextlib.contextmanager
def fused_updates(optimizer: Any) -> Iterator[None]:
    """While a step is traced, let Adam update each weight in one pass over memory instead of a dozen."""
    if (
        type(optimizer) not in (keras.optimizers.Adam, keras.optimizers.AdamW)
        or optimizer.amsgrad
        or not _on_cpu()
    ):
        yield
        return
    optimizer.update_step = functools.partial(_adam_step, optimizer)
    try:
        yield
    finally:
        del optimizer.update_step


def _adam_step(adam: Any, gradient: Any, variable: Any, learning_rate: Any) -> None:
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
