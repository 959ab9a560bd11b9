"""Dropout on sequences from fewer random bits: a float for each value costs as much as a convolution."""

from __future__ import annotations

from typing import Any

import tensorflow as tf


def dropout_call(layer: Any, inputs: Any, training: bool = False) -> Any:
    is_plain = layer.noise_shape is None and inputs.shape.rank == 3 and 0.01 <= layer.rate <= 0.99
    if not (training and is_plain):
        return type(layer).call(layer, inputs, training)
    kind = tf.uint8 if (256 * layer.rate).is_integer() else tf.uint16
    size, levels = tf.size(inputs), kind.max + 1
    seed = tf.cast(layer.seed_generator.next(), tf.int32)
    words = tf.random.stateless_uniform([size // (4 // kind.size) + 1], seed, None, None, tf.int32)
    draws = tf.reshape(tf.reshape(tf.bitcast(words, kind), [-1])[:size], tf.shape(inputs))
    dropped = round(levels * layer.rate)
    return inputs * (tf.cast(draws >= dropped, inputs.dtype) * (levels / (levels - dropped)))
