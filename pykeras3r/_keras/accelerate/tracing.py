"""Keras's step as a TensorFlow graph, traced with the quicker methods swapped in."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._core.threads import in_parallel
from pykeras3r._data.rows import is_sparse
from pykeras3r._keras.accelerate import convolution, dropout, lookups, optimizers, recurrent, sparse
from pykeras3r._keras.accelerate.late_rows import LateRows
from pykeras3r._keras.accelerate.swaps import Swap, layers_of, swapped

_MANY_IDS = 2**11  # in a batch, from which a convolution's gradients are worth leaving the graph for
_tracing = threading.Lock()
_CPU = "/job:localhost/replica:0/task:0/device:CPU:0"


class _Form(NamedTuple):
    """What a graph is traced for. Keras would trace for each of the first few shapes; ours are open."""

    shapes: tuple[tuple[int | None, ...], ...]
    is_sparse: bool
    has_sums: bool
    skips_zeros: bool


class TracedStep:
    """Runs one batch of NumPy arrays: "train", "test" or "predict"."""

    def __init__(self, runner: Any, step: str) -> None:
        self._runner, self._step = runner, step
        self._is_quick = not (runner.jit_compile or tf.config.list_physical_devices("GPU"))
        takes_sparse = self._is_quick and sparse.first_layers(runner.network)
        self.sparse_below = sparse.WORTH_IT_BELOW[step] if takes_sparse else 0
        self._lookups = lookups.embedded_convolutions(runner.network) if self._is_quick else {}
        trains_quickly = self._is_quick and step == "train"
        self._sparse_slopes = convolution.with_sparse_slopes(runner.network) if trains_quickly else []
        uses_blas = self._is_quick and recurrent.plain_layers(runner.network)
        self._context = recurrent.one_blas_thread if uses_blas else contextlib.nullcontext
        self._graphs: dict[_Form, tuple[Any, list[Any]]] = {}
        self._embeddings: dict[int, LateRows] = {}

    def __call__(self, x: Any, *others: np.ndarray) -> Any:
        with self._context():
            return self._run(*self._tensors((x, *others), None))

    def each(self, batches: Iterable[Any], last: int | None = None) -> Sequence[Any]:
        results: deque[Any] = deque(maxlen=last)
        with self._context():
            if not self._lookups:
                results += self._each(batches, None)
                return results
            for group in lookups.sharing_tables(self._lookups, batches):
                is_worth_it = sum(batch[0].size for batch in group) >= lookups.MANY_IDS
                results += self._each(group, lookups.Tables(self._lookups, group) if is_worth_it else None)
        return results

    def finish(self) -> None:
        """Make the updates that training has put off."""
        for rows in self._embeddings.values():
            rows.catch_up()

    def _each(self, batches: Iterable[Any], tables: lookups.Tables | None) -> Iterator[Any]:
        if self._step == "predict":  # much of a step runs on one core, and these steps change nothing
            return in_parallel(lambda batch: self._run(*self._tensors(batch, tables)), batches)
        return starmap(self._run, in_parallel(lambda batch: self._tensors(batch, tables), batches))

    def _tensors(self, batch: tuple[Any, ...], tables: lookups.Tables | None) -> tuple[_Form, Any, list[Any]]:
        x, *others = batch
        shapes = (None,) if self._runner.cuts_padding else x.shape[1:], *(array.shape[1:] for array in others)
        skips_zeros = bool(self._sparse_slopes) and x.size >= _MANY_IDS
        form = _Form(shapes, is_sparse(x), tables is not None, skips_zeros)
        arrays: list[Any] = [*sparse.entries(x), np.int64(x.shape[0])] if form.is_sparse else [x]
        arrays += [*others, *(tables.sums(x) if tables else ())]
        return form, x, [*map(_on_cpu if self._is_quick else tf.constant, arrays)]

    def _run(self, form: _Form, x: Any, tensors: list[Any]) -> Any:
        with _tracing:
            if form not in self._graphs:
                self._graphs[form] = self._trace(form, [tensor.dtype for tensor in tensors])
        graph, captured = self._graphs[form]
        for rows in self._embeddings.values():
            rows.catch_up(x)
        # The flat call: matching arguments costs as much as a small step.
        result, postponed = graph._call_flat(tensors, captured)
        for index, step in postponed.items():
            self._embeddings[index].add_step(step)
        return result

    def _trace(self, form: _Form, types: list[Any]) -> tuple[Any, list[Any]]:
        runner, postponed = self._runner, dict[int, Any]()
        looked_up = self._lookups if form.has_sums else {}

        def whole_step(*data: Any) -> Any:
            if form.is_sparse:
                data = sparse.as_tensor(*data[:4], *form.shapes[0]), *data[4:]
            batch = data[: len(form.shapes)]
            sums = dict(zip(looked_up, data[len(batch) :], strict=True))
            with swapped(self._swaps(form, sums, postponed) if self._is_quick else []):
                return getattr(runner, f"{self._step}_step")(batch), postponed

        shapes = [(None, *shape) for shape in form.shapes] + [(None, None, c.filters) for c in looked_up]
        if form.is_sparse:
            shapes[:1] = [(None,), (None,), (None,), ()]
        function = tf.function(whole_step, autograph=False, jit_compile=runner.jit_compile)
        graph = function.get_concrete_function(*map(tf.TensorSpec, shapes, types))
        for index in postponed.keys() - self._embeddings.keys():
            self._embeddings[index] = LateRows(runner.network, runner.optimizer, index)
        return graph, graph.captured_inputs

    def _swaps(self, form: _Form, sums: dict[Any, Any], postponed: dict[int, Any]) -> Iterator[Swap]:
        network, training = self._runner.network, self._step == "train"
        shares = recurrent.training_shares(network) if training else 1
        for layer in recurrent.plain_layers(network):
            yield layer, "inner_loop", partial(recurrent.inner_loop, training, shares)
        for layer in sparse.first_layers(network) if form.is_sparse else []:
            yield layer, "call", partial(sparse.dense_call, False)
        for layer, given in sums.items():
            yield layer, "call", partial(lookups.given_sums, given)
        if training:
            if optimizers.is_plain(self._runner.optimizer):
                yield self._runner.optimizer, "update_step", partial(optimizers.update_step, postponed)
            for layer in self._sparse_slopes if form.skips_zeros else []:
                yield layer, "call", convolution.skipping_zeros
            for layer in layers_of(network, keras.layers.Dropout):
                yield layer, "call", dropout.dropout_call


def _on_cpu(array: np.ndarray) -> Any:
    """`tf.constant` runs an operation to choose a device, which shows in the time for one text."""
    return tf.__internal__.EagerTensor(array, _CPU)
