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


def as_uncompiled(layer: Any, inputs: Any, training: bool = False) -> Any:
    """Keras's dropout with the draws that it makes outside XLA, which has other ways to a random float."""
    if not (training and 0 < layer.rate < 1):
        return type(layer).call(layer, inputs, training)
    seed = tf.cast(layer.seed_generator.next() % (tf.int32.max - 1), tf.int32)
    bits = tf.random.stateless_uniform(tf.shape(inputs), seed, None, None, tf.uint32, alg="philox")
    draws = tf.cast(tf.bitwise.bitwise_and(bits, 2**23 - 1), tf.float32) / 2**23
    return tf.where(draws >= layer.rate, inputs / (1 - layer.rate), 0)
