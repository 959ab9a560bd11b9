"""Adam's update in one pass over memory, where Keras's takes a dozen, and an embedding's updates put off."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from keras.optimizers import Adam, AdamW, RMSprop


def is_plain(optimizer: Any) -> bool:
    if type(optimizer) is RMSprop:
        return not (optimizer.momentum or optimizer.centered)
    return type(optimizer) in (Adam, AdamW) and not optimizer.amsgrad


def settings(optimizer: Any) -> tuple[float, ...]:
    """The decay of the mean gradient and of its square, and the epsilons under and beside the root."""
    if type(optimizer) is RMSprop:
        return 0, optimizer.rho, optimizer.epsilon, 0
    return optimizer.beta_1, optimizer.beta_2, 0, optimizer.epsilon


def state(optimizer: Any, index: int) -> list[Any]:
    """The TensorFlow variables of one weight, of its mean squared gradient, and for Adam of its mean one."""
    means = [] if type(optimizer) is RMSprop else [optimizer._momentums]
    return [part[index].value for part in (optimizer._trainable_variables, optimizer._velocities, *means)]


def update_step(postponed: dict[int, Any], optimizer: Any, gradient: Any, variable: Any, rate: Any) -> None:
    """Update `variable`, or for an embedding leave the argument of `LateRows.add_step` in `postponed`."""
    index, is_adam = optimizer._get_variable_index(variable), type(optimizer) is not RMSprop
    step, rate, beta_1, beta_2, _, epsilon = (
        tf.cast(value, variable.dtype)
        for value in (optimizer.iterations + 1, rate, *map(float, settings(optimizer)))
    )
    is_last_word = not (
        optimizer.use_ema
        or optimizer.gradient_accumulation_steps
        or optimizer._trainable_variables[index].constraint
    )
    if isinstance(gradient, tf.IndexedSlices) and is_last_word and variable.dtype == tf.float32:
        correction = tf.sqrt(1 - beta_2**step) / (1 - beta_1**step) if is_adam else 1
        postponed[index] = gradient.indices, gradient.values, rate * correction
    elif is_adam:
        tf.raw_ops.ResourceApplyAdam(
            **{
                name: part.handle
                for name, part in zip(("var", "v", "m"), state(optimizer, index), strict=True)
            },
            beta1_power=beta_1**step,
            beta2_power=beta_2**step,
            lr=rate,
            beta1=beta_1,
            beta2=beta_2,
            epsilon=epsilon,
            grad=tf.convert_to_tensor(gradient),
        )
    else:
        RMSprop.update_step(optimizer, tf.convert_to_tensor(gradient), variable, rate)
