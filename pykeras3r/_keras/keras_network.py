"""A stock Keras network, as a model uses it."""

from __future__ import annotations

import math
import threading
from collections import deque
from typing import Any

import keras
import numpy as np

from pykeras3r._core.encoded import Space
from pykeras3r._core.errors import InputError
from pykeras3r._core.ragged import Ragged
from pykeras3r._data.rows import density
from pykeras3r._keras.backend import check_process
from pykeras3r._keras.network.batches import Batching
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.graph import id_limits, input_of, operations, walk
from pykeras3r._keras.network.heads import read_head
from pykeras3r._keras.network.own_metrics import OwnMetrics
from pykeras3r._keras.network.padding import read_padding
from pykeras3r._keras.network.runner import Batch, Logs, Mode, Runner, plain_logs
from pykeras3r._keras.runners import Runners
from pykeras3r._model.head import Head


class KerasNetwork:
    def __init__(self, keras_model: keras.Model) -> None:
        check_process()
        if (count := len(keras_model.outputs)) != 1:
            raise InputError(
                f"A model needs one output. Received {count}. Join them with layer_concatenate()."
            )
        self.keras_model = keras_model
        self.layers = operations(keras_model)
        limits = zip(keras_model.inputs, id_limits(keras_model), strict=True)
        self.spaces = [Space(tuple(tensor.shape[1:]), ids) for tensor, ids in limits]
        self.padding = read_padding(keras_model) if len(self.spaces) == 1 else None  # several keep all theirs
        self.runners = Runners(keras_model)
        self.may_jit_compile = True  # Keras turns "auto" into False on a CPU, and forgets which it was given
        self._scoring = threading.Lock()  # the metrics add up one evaluation at a time
        self._optimized = [*map(id, keras_model.trainable_variables)]
        for layer in self.layers:
            _freeze_late_parts(layer)

    @property
    def is_compiled(self) -> bool:
        return bool(self.keras_model.compiled and self.keras_model.loss)

    @property
    def head(self) -> Head:
        loss = self.keras_model.loss if self.is_compiled else None
        return read_head(self.layers, self.keras_model.outputs[0].shape[-1], loss)

    def use_own_metrics(self, metrics: OwnMetrics) -> None:
        self.runners.own_metrics = metrics
        self.may_jit_compile &= not metrics  # they may use operations that XLA lacks

    def follow_freezing(self) -> None:
        """An optimizer's state is for the weights that it started with. Other weights get a new optimizer."""
        model, before = self.keras_model, self._optimized
        self._optimized = [*map(id, model.trainable_variables)]
        if self._optimized != before and self.is_compiled and model.optimizer and model.optimizer.built:
            model.compile_from_config(model.get_compile_config())

    def batching(self, length: int | None, keeps_sparse: bool = False) -> Batching:
        if self.padding and self.padding.blocker and not length:
            raise InputError(
                f"The layer {self.padding.blocker!r} sees the padding, so a text's answer would depend on "
                "the longest text in its batch. Fix the length with `output_sequence_length` or "
                "pad_sequences(), or pass `mask_zero=True` to the embedding if the layer takes a mask."
            )
        columns = sum(math.prod(size or 1 for size in space.shape) for space in self.spaces)
        return Batching(self.padding, length, columns, keeps_sparse)

    def batching_of(self, examples: Examples, runner: Runner, mode: Mode) -> Batching:
        batching = self.batching(examples.length, runner.takes_sparse(mode, examples.store.density))
        return batching.for_loss(examples.lengths, training=mode == "train")

    def outputs(self, features: Any, length: int | None, batch_size: int | None = None) -> np.ndarray:
        runner = self.runners.for_outputs()
        batching = self.batching(length, runner.takes_sparse("predict", density(features)))
        lengths = features.lengths if isinstance(features, Ragged) else np.zeros(features.shape[0], int)
        if len(lengths) == 1:  # one text is all overhead, so it skips the sorting
            return np.array(runner.run("predict", (batching.array(features),)), np.float32)
        outputs = np.empty((len(lengths), *self.keras_model.outputs[0].shape[1:]), np.float32)

        def batch(rows: np.ndarray) -> Batch:
            if keras.backend.backend() == "jax":  # few shapes to compile
                rows = np.resize(rows, 1 << (len(rows) - 1).bit_length())
            return (batching.array(features[rows]),)

        groups = list(batching.for_inference(lengths, batch_size))
        for rows, found in zip(groups, runner.run_each("predict", map(batch, groups)), strict=True):
            outputs[rows] = np.asarray(found)[: len(rows)]
        return outputs

    def scores(self, examples: Examples, batch_size: int | None = None) -> Logs:
        runner = self.runners.for_scores("test", self.head, examples.multi_label)
        batching = self.batching_of(examples, runner, "test")
        groups = batching.for_inference(examples.lengths, batch_size)
        batches = (examples.batch(rows, batching.array) for rows in groups)
        with self._scoring:
            runner.trainer.start_scores()
            return plain_logs(deque(runner.run_each("test", batches), maxlen=1).pop())

    def layer_rows(self) -> list[tuple[str, str, tuple[int | None, ...], int]]:
        """Each layer's name, type, output shape and number of weights."""
        rows = {}

        def visit(layer: keras.Operation, *args: Any, **kwargs: Any) -> Any:
            output = layer.compute_output_spec(*args, **kwargs)
            if isinstance(layer, keras.Layer):
                shape = keras.tree.flatten(output)[0].shape
                rows[layer] = (layer.name, type(layer).__name__, tuple(shape), layer.count_params())
            return output

        walk(self.keras_model, visit, input_of(self.keras_model))
        return list(rows.values())


def _freeze_late_parts(layer: keras.Operation) -> None:
    """Keras leaves trainable the parts that a frozen layer makes when it is built, as attention does."""
    is_frozen = isinstance(layer, keras.Layer) and not (isinstance(layer, keras.Model) or layer.trainable)
    if is_frozen and any(weight.trainable for weight in layer.weights):
        layer.trainable = True  # only a change is handed on
        layer.trainable = False
