"""Adam's update in one pass over memory, where Keras's takes a dozen, and an embedding's update put off."""

from __future__ import annotations

from collections.abc import Container
from functools import partial
from typing import Any

import keras
import tensorflow as tf
from keras.optimizers import Adam, AdamW, RMSprop

from pykeras3r._keras.accelerate.matching import on_input
from pykeras3r._keras.accelerate.overriding import overridden
from pykeras3r._keras.network.trainer import Trainer, summed

Postponed = dict[int, tuple[tf.Tensor, ...]]  # by variable: the ids, their gradients, and the learning rate
_NEED_WHOLE_GRADIENTS = ("clipnorm", "clipvalue", "global_clipnorm", "gradient_accumulation_steps")


def is_plain(optimizer: keras.Optimizer) -> bool:
    if type(optimizer) is RMSprop:
        return not (optimizer.momentum or optimizer.centered)
    return type(optimizer) in (Adam, AdamW) and not optimizer.amsgrad


def settings(optimizer: keras.Optimizer) -> tuple[float, ...]:
    """The decay of the mean gradient and of its square, and the epsilons under and beside the root."""
    if type(optimizer) is RMSprop:
        return 0, optimizer.rho, optimizer.epsilon, 0
    return optimizer.beta_1, optimizer.beta_2, 0, optimizer.epsilon


def state(optimizer: keras.Optimizer, index: int) -> list[tf.Variable]:
    """A weight, its mean squared gradient, and for Adam its mean gradient."""
    means = [] if type(optimizer) is RMSprop else [optimizer._momentums]
    return [part[index].value for part in (optimizer._trainable_variables, optimizer._velocities, *means)]


def apply_gradients(postponed: Postponed, trainer: Trainer, gradients: list[Any]) -> None:
    optimizer, weights = trainer.optimizer, trainer.trainable_weights
    lazy = _lazy_embeddings(trainer.network, optimizer)
    gradients = [g if id(w) in lazy else summed(g) for g, w in zip(gradients, weights, strict=True)]
    fused = overridden(optimizer, update_step=partial(_update_step, postponed))
    fused.apply_gradients(zip(gradients, weights, strict=True))


def _lazy_embeddings(network: keras.Model, optimizer: keras.Optimizer) -> Container[int]:
    """Those whose unused rows nothing reads or changes, but for the optimizer's own formula."""
    if any(getattr(optimizer, name) for name in (*_NEED_WHOLE_GRADIENTS, "use_ema", "weight_decay")):
        return ()
    embeddings = [layer.weights[0] for layer in on_input(network, keras.layers.Embedding)]
    return {id(weight) for weight in embeddings if not weight.constraint}


def _update_step(
    postponed: Postponed, optimizer: keras.Optimizer, gradient: Any, variable: tf.Variable, rate: Any
) -> None:
    index, is_adam = optimizer._get_variable_index(variable), type(optimizer) is not RMSprop
    numbers = optimizer.iterations + 1, rate, *map(float, settings(optimizer))
    step, rate, beta_1, beta_2, _, epsilon = (tf.cast(number, tf.float32) for number in numbers)
    if isinstance(gradient, tf.IndexedSlices):
        correction = tf.sqrt(1 - beta_2**step) / (1 - beta_1**step) if is_adam else 1
        postponed[index] = gradient.indices, gradient.values, rate * correction
    elif is_adam and variable.dtype == tf.float32:
        weight, squares, means = (part.handle for part in state(optimizer, index))
        tf.raw_ops.ResourceApplyAdam(
            var=weight,
            m=means,
            v=squares,
            beta1_power=beta_1**step,
            beta2_power=beta_2**step,
            lr=rate,
            beta1=beta_1,
            beta2=beta_2,
            epsilon=epsilon,
            grad=gradient,
        )
    else:
        type(optimizer).update_step(optimizer, gradient, variable, rate)
