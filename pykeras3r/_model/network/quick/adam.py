"""Adam's update in one pass over memory. Keras's takes a dozen."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf


def is_plain_adam(optimizer: Any) -> bool:
    return type(optimizer) in (keras.optimizers.Adam, keras.optimizers.AdamW) and not optimizer.amsgrad


def adam_step(postponed: dict[int, Any], adam: Any, gradient: Any, variable: Any, learning_rate: Any) -> None:
    """Update `variable`, or for an embedding leave the argument of `LateRows.add_step` in `postponed`."""
    index = adam._get_variable_index(variable)
    step = tf.cast(adam.iterations + 1, variable.dtype)
    rate, beta_1, beta_2, epsilon = (
        tf.cast(value, variable.dtype) for value in (learning_rate, adam.beta_1, adam.beta_2, adam.epsilon)
    )
    is_last_word = not (
        adam.use_ema or adam.gradient_accumulation_steps or adam._trainable_variables[index].constraint
    )
    if isinstance(gradient, tf.IndexedSlices) and is_last_word and variable.dtype == tf.float32:
        rate *= tf.sqrt(1 - beta_2**step) / (1 - beta_1**step)
        postponed[index] = gradient.indices, gradient.values, rate
        return
    tf.raw_ops.ResourceApplyAdam(
        **{name: part.handle for name, part in zip(("var", "m", "v"), adam_state(adam, index), strict=True)},
        beta1_power=beta_1**step,
        beta2_power=beta_2**step,
        lr=rate,
        beta1=beta_1,
        beta2=beta_2,
        epsilon=epsilon,
        grad=tf.convert_to_tensor(gradient),
    )


def adam_state(adam: Any, index: int) -> list[Any]:
    """The TensorFlow variables of one weight, of its mean gradient, and of its mean squared gradient."""
    return [part[index].value for part in (adam._trainable_variables, adam._momentums, adam._velocities)]
