"""Running batches as TensorFlow graphs, which are traced with the faster methods."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._core.threads import in_parallel
from pykeras3r._data.rows import is_sparse
from pykeras3r._keras.accelerate import convolution, lookups, optimizers, recurrent, runs, sparse
from pykeras3r._keras.accelerate.blas import one_blas_thread
from pykeras3r._keras.accelerate.lazy_updates import LazyUpdates
from pykeras3r._keras.accelerate.overriding import call_overridden, overridden
from pykeras3r._keras.network.batches import Batching
from pykeras3r._keras.network.examples import Examples
from pykeras3r._keras.network.locks import locked
from pykeras3r._keras.network.padding import read_padding
from pykeras3r._keras.network.runner import Batch, Logs, Mode, Runner

_MANY_IDS = 2**11  # in a batch, from which a convolution's gradients are worth leaving the graph for


class _Signature(NamedTuple):
    """What a graph is traced for. Keras would trace for each of the first few shapes; ours are open."""

    mode: Mode
    shapes: tuple[tuple[int | None, ...], ...]
    is_sparse: bool
    has_sums: bool
    skips_zeros: bool


class TracedRunner(Runner):
    def __init__(self, network: keras.Model, compilation: dict[str, Any] | None) -> None:
        super().__init__(network, compilation)
        padding = read_padding(network)
        self._has_open_width = bool(padding and not padding.blocker)
        self._takes_sparse = bool(sparse.overrides(network))
        self._lookups = lookups.embedded_convolutions(network)
        self._convolutions = convolution.overrides(network)
        self._recurrent = recurrent.Loops(network)
        self._context = one_blas_thread if self._recurrent.layers else contextlib.nullcontext
        self._graphs: dict[_Signature, Any] = {}
        self._lazy: dict[int, LazyUpdates] = {}
        self._runs: runs.Runs | None = None

    def takes_sparse(self, mode: Mode, density: float) -> bool:
        return self._takes_sparse and density < sparse.WORTH_IT_BELOW[mode]

    def plan_training(self, examples: Examples, size: int, steps: int) -> None:
        self._runs = None
        if self._takes_sparse and examples.store.is_sparse and runs.is_worthwhile(self.network, size, steps):
            self._runs = runs.Runs(self, size, examples.lengths // 2, examples.store.density)

    def run(self, mode: Mode, batch: Batch, tables: lookups.Tables | None = None) -> Any:
        return self._run(*self._tensors(mode, tables, batch))

    def run_each(self, mode: Mode, batches: Iterable[Batch]) -> Iterator[Any]:
        for tables, group in lookups.with_tables(self._lookups, batches):
            if mode == "predict":  # much of a step runs on one core, and these steps change nothing
                with self._context():
                    outputs = list(in_parallel(partial(self.run, mode, tables=tables), group))
                yield from outputs
            else:
                yield from starmap(self._run, in_parallel(partial(self._tensors, mode, tables), group))

    def train(
        self, examples: Examples, batching: Batching, batches: Iterable[np.ndarray]
    ) -> Generator[tuple[int, Logs]]:
        try:
            for run in self._runs.group(batches) if self._runs else ([rows] for rows in batches):
                if self._runs and len(run) > 1:
                    yield len(run), self._runs(*examples.batch(np.concatenate(run), lambda rows: rows))
                    continue
                batch = examples.batch(run[0], batching.array)
                for updates in self._lazy.values():
                    updates.catch_up(batch[0])
                yield 1, self.run("train", batch)
        finally:
            for updates in self._lazy.values():
                updates.catch_up()

    def _tensors(
        self, mode: Mode, tables: lookups.Tables | None, batch: Batch
    ) -> tuple[_Signature, list[tf.Tensor]]:
        x, *others = batch
        shapes = (None,) if self._has_open_width else x.shape[1:], *(array.shape[1:] for array in others)
        skips_zeros = mode == "train" and bool(self._convolutions) and x.size >= _MANY_IDS
        arrays: list[Any] = [*sparse.entries(x), np.int64(x.shape[0])] if is_sparse(x) else [x]
        arrays += [*others, *(tables.sums(x) if tables else ())]
        return _Signature(mode, shapes, is_sparse(x), bool(tables), skips_zeros), [*map(tf.constant, arrays)]

    def _run(self, signature: _Signature, tensors: list[tf.Tensor]) -> Any:
        if signature not in self._graphs:
            with locked(self.layers):
                if signature not in self._graphs:
                    self._graphs[signature] = self._trace(signature, [tensor.dtype for tensor in tensors])
        with self._context():
            result, postponed = self._graphs[signature](*tensors)
        for index, step in postponed.items():
            self._lazy[index].add_step(step)
        return result

    def _trace(self, signature: _Signature, types: list[tf.DType]) -> Any:
        training, postponed = signature.mode == "train", optimizers.Postponed()
        looked_up = self._lookups if signature.has_sums else {}

        def whole_step(*data: Any) -> Any:
            overrides = self._recurrent.overrides(training)
            if signature.skips_zeros:
                overrides |= self._convolutions
            if signature.is_sparse:
                overrides |= sparse.overrides(self.network)
                data = sparse.as_tensor(*data[:4], *signature.shapes[0]), *data[4:]
            batch = data[: len(signature.shapes)]
            for layer, sums in zip(looked_up, data[len(batch) :], strict=True):
                overrides[layer] = {"call": partial(lookups.given_sums, sums)}
            methods = {"call_layer": partial(call_overridden, overrides)}
            if training and optimizers.is_plain(self.trainer.optimizer):
                methods["apply_gradients"] = partial(optimizers.apply_gradients, postponed)
            return getattr(overridden(self.trainer, **methods), f"{signature.mode}_step")(batch), postponed

        shapes = [(None, *shape) for shape in signature.shapes] + [(None, None, c.filters) for c in looked_up]
        if signature.is_sparse:
            shapes[:1] = [(None,), (None,), (None,), ()]
        function = tf.function(whole_step, autograph=False)
        graph = function.get_concrete_function(*map(tf.TensorSpec, shapes, types))
        for index in postponed.keys() - self._lazy.keys():
            self._lazy[index] = LazyUpdates(self.trainer.optimizer, index)
        return graph
