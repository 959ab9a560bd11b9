"""A stock Keras network, as a model uses it."""

from __future__ import annotations

import functools
import math
import re
from typing import Any

import keras
import numpy as np

from pykeras3r._core.errors import InputError
from pykeras3r._core.ragged import Ragged
from pykeras3r._data.rows import density
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.batches import Batching
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.graph import operations, walk
from pykeras3r._keras.network.metrics import as_meant
from pykeras3r._keras.network.padding import read_padding
from pykeras3r._keras.network.runner import Runner, Step, make_step
from pykeras3r._model.head import Head

_PASS_THROUGH = (keras.layers.Dropout, keras.layers.Identity, keras.layers.Flatten, keras.layers.Reshape)


class KerasNetwork:
    kind = "keras"

    def __init__(self, keras_model: Any) -> None:
        if len(keras_model.inputs) != 1 or len(keras_model.outputs) != 1:
            raise InputError(
                f"A model needs one input and one output. Received {len(keras_model.inputs)} and "
                f"{len(keras_model.outputs)}. Join branches with layer_concatenate()."
            )
        self.keras_model = keras_model
        self.layers = operations(keras_model)
        self.input_shape: tuple[int | None, ...] = tuple(keras_model.inputs[0].shape[1:])
        sizes = [layer.input_dim for layer in self.layers if isinstance(layer, keras.layers.Embedding)]
        self.id_limit: int | None = min(sizes, default=None)
        self.padding = read_padding(keras_model) if sizes else None
        self._runners: dict[bool | None, Runner] = {}
        self._steps: dict[tuple[str, bool | None], Any] = {}
        self._compiled_as: Any = None
        self.may_compile = True  # Keras turns "auto" into False on a CPU, and forgets which it was given

    @property
    def is_compiled(self) -> bool:
        return bool(self.keras_model.compiled and self.keras_model.loss)

    @property
    def head(self) -> Head:
        last = next((layer for layer in reversed(self.layers) if not isinstance(layer, _PASS_THROUGH)), None)
        activation = getattr(getattr(last, "activation", None), "__name__", type(last).__name__.lower())
        loss = self.keras_model.loss if self.is_compiled else None
        return Head(self.keras_model.outputs[0].shape[-1], activation, *loss_facts(loss))

    def batching(self, length: int | None, keeps_sparse: bool = False) -> Batching:
        if self.padding and self.padding.blocker and not length:
            raise InputError(
                f"The layer {self.padding.blocker!r} sees the padding, "
                "so a text's answer would depend on the "
                "longest text in its batch. Fix the length with `output_sequence_length` or pad_sequences(), "
                "or pass `mask_zero=True` to the embedding if the layer takes a mask."
            )
        return Batching(self.padding, length, math.prod(size or 1 for size in self.input_shape), keeps_sparse)

    def outputs(self, features: Any, length: int | None, batch_size: int | None = None) -> np.ndarray:
        predict = self.step("predict")
        batching = self.batching(length, density(features) < predict.sparse_below)
        lengths = features.lengths if isinstance(features, Ragged) else np.zeros(features.shape[0], int)
        if len(lengths) == 1:  # one text is all overhead, so it skips the sorting
            return np.array(predict(batching.array(features)), np.float32)
        outputs = np.empty((len(lengths), *self.keras_model.outputs[0].shape[1:]), np.float32)

        def batch(rows: np.ndarray) -> tuple[Any]:
            if keras.backend.backend() == "jax":  # few shapes to compile
                rows = np.resize(rows, 1 << (len(rows) - 1).bit_length())
            return (batching.array(features[rows]),)

        groups = list(batching.for_inference(lengths, batch_size))
        for rows, found in zip(groups, predict.each(map(batch, groups)), strict=True):
            outputs[rows] = np.asarray(found)[: len(rows)]
        return outputs

    def scores(self, examples: Examples, batch_size: int | None = None) -> dict[str, Any]:
        test = self.step("test", examples.multi_label)
        batching = self.batching(examples.length, examples.store.density < test.sparse_below)
        self.runner(examples.multi_label).start_scores()
        groups = batching.for_inference(examples.lengths, batch_size)
        (logs,) = test.each((examples.batch(rows, batching.array) for rows in groups), last=1)
        return plain_logs(logs)

    def step(self, step: str, multi_label: bool | None = None) -> Step:
        runner = self.runner(multi_label)
        if (step, multi_label) not in self._steps:
            self._steps[step, multi_label] = make_step(runner, step)
        return self._steps[step, multi_label]

    def runs(self, examples: Examples, size: int, steps: int) -> Any:
        """What takes many training steps in one call, if that is possible and pays. Otherwise None."""
        takes_sparse = self.step("train", examples.multi_label).sparse_below > 0
        if not (self.may_compile and takes_sparse and examples.store.is_sparse):
            return None
        from pykeras3r._keras.accelerate import runs

        if not runs.pay(self.keras_model, size, steps):
            return None
        key = "runs", examples.multi_label
        if key not in self._steps:
            self._steps[key] = runs.run_function(self.runner(examples.multi_label), examples.store.density)
        return runs.Runs(self._steps[key], size, examples.lengths // 2)

    def runner(self, multi_label: bool | None) -> Runner:
        """The twin for predicting (None), or the one compiled for a kind of labels."""
        # A stock model can be compiled again behind our back.
        if multi_label is not None and self._compiled_as is not self.keras_model._compile_config:
            self._compiled_as = self.keras_model._compile_config
            self._runners.clear()
            self._steps.clear()
        if multi_label not in self._runners:
            runner = self._runners[multi_label] = Runner(self.keras_model)
            runner.cuts_padding = bool(self.padding and not self.padding.blocker)
            if multi_label is not None:
                runner.compile(**self._compile_arguments(multi_label))
        return self._runners[multi_label]

    def _compile_arguments(self, multi_label: bool) -> dict[str, Any]:
        arguments = keras.saving.deserialize_keras_object(self.keras_model.get_compile_config())
        arguments["optimizer"] = self.keras_model.optimizer
        for name in ("metrics", "weighted_metrics"):
            given = keras.tree.flatten(arguments.get(name) or [])
            arguments[name] = [as_meant(metric, self.head, multi_label) for metric in given] or None
        return arguments

    def layer_rows(self) -> list[tuple[str, str, Any, int]]:
        """Each layer's name, type, output shape and number of weights."""
        rows = {}

        def visit(layer: Any, *args: Any, **kwargs: Any) -> Any:
            output = layer.compute_output_spec(*args, **kwargs)
            if isinstance(layer, keras.Layer):
                shape = keras.tree.flatten(output)[0].shape
                rows[layer] = (layer.name, type(layer).__name__, tuple(shape), layer.count_params())
            return output

        with quiet_masks():
            walk(self.keras_model, visit, self.keras_model.inputs[0])
        return list(rows.values())

    def build_optimizer(self) -> None:
        if self.is_compiled and not self.keras_model.optimizer.built:
            self.keras_model.optimizer.build(self.keras_model.trainable_variables)


def loss_facts(loss: Any) -> tuple[str | None, bool]:
    """A loss's name in snake case, and whether it takes logits."""
    if loss is None:
        return None, False
    loss = _named_loss(loss) if isinstance(loss, str) else keras.tree.flatten(loss)[0]
    name = getattr(loss, "__name__", type(loss).__name__)
    settings = loss.get_config() if isinstance(loss, keras.Loss) else {}
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower(), bool(settings.get("from_logits"))


_named_loss = functools.cache(keras.losses.get)


def plain_logs(logs: dict[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in sorted(logs.items())}
