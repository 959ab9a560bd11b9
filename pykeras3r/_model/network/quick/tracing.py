"""Tracing a step with the quicker methods swapped in. The layers are as they were afterwards."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._model.network.quick import adam, convolution, dropout, lstm

Swap = tuple[Any, str, Callable[..., Any]]  # an object, one of its methods, and the function in its place


def traced_step(runner: Any, step: str, specs: list[Any], many_ids: bool) -> Callable[..., Any]:
    """The step as a function of NumPy arrays."""
    postponed: list[Any] = []
    on_cpu = not (runner.jit_compile or tf.config.list_physical_devices("GPU"))
    swaps = list(_swaps(runner, step == "train", many_ids, postponed)) if on_cpu else []

    def whole_step(*data: Any) -> Any:
        postponed.clear()  # TensorFlow may trace twice
        return getattr(runner, f"{step}_step")(data), [gradient for _, gradient in postponed]

    function = tf.function(whole_step, autograph=False, jit_compile=runner.jit_compile)
    with _swapped(swaps):
        graph = function.get_concrete_function(*specs)
    captured = graph.captured_inputs  # for the flat call: matching arguments costs as much as a small step
    uses_blas = any(name == "inner_loop" for _, name, _ in swaps)
    context = lstm.one_blas_thread if uses_blas else contextlib.nullcontext

    def run(*batch: np.ndarray) -> Any:
        with context():
            result, gradients = graph._call_flat([*map(tf.constant, batch)], captured)
        for (state, _), gradient in zip(postponed, gradients, strict=True):
            adam.update_rows(state, gradient)
        return result

    return run


def _swaps(runner: Any, training: bool, many_ids: bool, postponed: list[Any]) -> Iterator[Swap]:
    network = runner.network
    for layer in lstm.plain_lstms(network):
        yield layer, "inner_loop", partial(lstm.lstm_loop, training)
    if training:
        if adam.is_plain_adam(runner.optimizer):
            yield runner.optimizer, "update_step", partial(adam.adam_step, postponed)
        for layer in convolution.before_a_maximum(network):
            yield layer, "call", convolution.with_sparse_gradients
        for layer in network._flatten_layers():
            if type(layer) is keras.layers.Dropout:
                yield layer, "call", dropout.dropout_call
    elif many_ids:
        embedded: dict[Any, Any] = {}
        for layer in network._flatten_layers():
            if type(layer) is keras.layers.Embedding:
                yield layer, "call", partial(convolution.noting_ids, embedded)
        for layer in convolution.plain_convolutions(network):
            yield layer, "call", partial(convolution.by_table, embedded)


@contextlib.contextmanager
def _swapped(swaps: list[Swap]) -> Iterator[None]:
    for owner, name, function in swaps:
        owner.__dict__[name] = partial(function, owner)
    try:
        yield
    finally:
        for owner, name, _ in swaps:
            del owner.__dict__[name]
