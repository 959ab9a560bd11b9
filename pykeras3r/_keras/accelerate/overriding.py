"""Putting a faster method in a Keras object's place, and a gradient of our own on TensorFlow's tape."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import keras
import tensorflow as tf
from tensorflow.python.eager import record

T = TypeVar("T")
Overrides = dict[keras.Layer, dict[str, Callable[..., Any]]]  # each method takes its layer first


def overridden(original: T, **methods: Callable[..., Any]) -> T:
    """A copy with the same variables and other methods. The original is the user's, and stays as it is."""
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **{name: partial(method, copy) for name, method in methods.items()})
    return copy


def call_overridden(
    overrides: Overrides, _: object, layer: keras.Operation, *args: Any, **kwargs: Any
) -> Any:
    if isinstance(layer, keras.layers.Bidirectional):
        layer = overridden(layer)
        for name in ("forward_layer", "backward_layer"):
            inner = getattr(layer, name)
            vars(layer)[name] = overridden(inner, **overrides.get(inner, {}))
    return (overridden(layer, **overrides[layer]) if layer in overrides else layer)(*args, **kwargs)


def with_gradient(forward: Callable[..., Any], backward: Callable[..., Any], *inputs: tf.Tensor) -> tf.Tensor:
    """As `tf.custom_gradient`, which would keep the graph and its weights alive for ever."""
    with record.stop_recording():
        output = forward(*inputs)
    record.record_operation("CustomGradient", [output], list(inputs), backward)
    return output
