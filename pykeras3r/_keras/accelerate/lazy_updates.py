"""Adam or RMSprop on an embedding, which is most of a text model.

Every row moves at every step, but one that no batch uses only follows its momentum. So it can take the steps
that it missed later, all at once, just before it is read.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numba import float32

from pykeras3r._core.jit import float_kernel
from pykeras3r._keras.accelerate import optimizers

_MOST_STEPS = 1024  # that a row may lag behind
_NEGLIGIBLE = float32(1e-30)  # a mean that decays further turns subnormal, which is slow to compute with
_AT_REST = 1e-8  # the share of its speed below which a row has stopped, in float32


class LazyUpdates:
    """The updates of the optimizer's variable number `index`, made in place."""

    def __init__(self, optimizer: keras.Optimizer, index: int) -> None:
        self._weights, *self._moments = optimizers.state(optimizer, index)
        self._settings = tuple(map(np.float32, optimizers.settings(optimizer)))
        self._rates, self._steps = np.zeros(_MOST_STEPS, np.float32), 0
        self._taken = np.zeros(self._weights.shape[0], np.int32)  # how many of the steps, by row
        self._gradient: Sequence[Any] = ()  # of the last step, until it is applied
        self._held: list[Any] = []

    def add_step(self, step: Sequence[Any]) -> None:
        """`step` has the tensors of the ids, of their gradients, and of the rate."""
        *self._gradient, self._rates[self._steps] = (tensor._numpy() for tensor in step)  # numpy() would copy
        self._steps += 1

    def catch_up(self, ids: np.ndarray | None = None) -> None:
        """Bring up to date the rows that a batch of `ids` reads, or else all of the variables."""
        if not self._steps:
            return
        is_partial = ids is not None and self._steps < _MOST_STEPS
        rows = np.ravel(np.asarray(ids)) if is_partial else np.arange(len(self._taken), dtype=np.int32)
        self._held = self._held or [_own_buffer(variable) for variable in self._moments]
        weights = _own_buffer(self._weights)
        arrays = [tensor._numpy() for tensor in (weights, *self._held)]
        # RMSprop keeps no mean gradient, so one row of scratch serves all.
        state = *[*arrays, np.zeros_like(arrays[0][:1])][:3], self._taken
        gradient, self._gradient = self._gradient, ()
        if gradient:
            _gradient_step(state, self._rates[: self._steps], self._settings, *gradient)
        _momentum_steps(state, self._rates[: self._steps], self._settings, rows)
        _put_back(self._weights, weights)
        if not is_partial:
            for variable, buffer in zip(self._moments, self._held, strict=True):
                _put_back(variable, buffer)
            self._held, self._steps, self._taken[:] = [], 0, 0


def _own_buffer(variable: Any) -> Any:
    """The variable's memory, safe to write: assigning to a slice, even an empty one, first unshares it."""
    handle, (zero, one, nothing) = variable.handle, _empty_slice(variable.shape[1])
    tf.raw_ops.ResourceStridedSliceAssign(ref=handle, begin=zero, end=zero, strides=one, value=nothing)
    tf.raw_ops.DisableCopyOnRead(resource=handle)
    return tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32)


def _put_back(variable: Any, buffer: Any) -> None:
    tf.raw_ops.AssignVariableOp(resource=variable.handle, value=buffer)  # free, unless it was a copy


@functools.cache
def _empty_slice(columns: int) -> tuple[Any, ...]:
    return tf.constant([0]), tf.constant([1]), tf.zeros([0, columns])


@float_kernel
def _momentum_steps(state: Any, rates: np.ndarray, settings: Any, rows: np.ndarray) -> None:
    """The steps with a gradient of zero, up to the last of `rates`."""
    (weights, squares, means, taken), (beta_1, beta_2, _, epsilon) = state, settings
    roots, root_beta_2 = np.empty(weights.shape[1], np.float32), np.sqrt(np.float64(beta_2))
    for row in rows:
        missed = len(rates) - taken[row]
        if missed <= 0:
            continue
        w, m, v = weights[row], means[row % len(means)], squares[row]
        for at in range(len(w)):
            roots[at] = np.sqrt(v[at])
        top = bottom = 1.0
        for step in range(taken[row], len(rates)):
            top, bottom = top * beta_1, bottom * root_beta_2
            if top <= _AT_REST * bottom:
                break
            speed, scale = float32(rates[step] * top), float32(bottom)
            for at in range(len(w)):
                w[at] -= m[at] * speed / (roots[at] * scale + epsilon)
        mean_left, square_left = float32(np.float64(beta_1) ** missed), float32(np.float64(beta_2) ** missed)
        mean_left *= mean_left > _AT_REST**2
        for at in range(len(w)):
            m[at] = m[at] * mean_left if abs(m[at]) * mean_left > _NEGLIGIBLE else float32(0)
            v[at] *= square_left
        taken[row] = len(rates)


@float_kernel
def _gradient_step(state: Any, rates: np.ndarray, settings: Any, ids: np.ndarray, parts: np.ndarray) -> None:
    """The last step, for the rows that have a gradient: the sum of their `parts`."""
    (weights, squares, means, taken), (beta_1, beta_2, under_root, epsilon) = state, settings
    slots, rows, used = np.full(len(weights), -1, np.int32), np.empty(len(ids), np.int32), 0
    for row in ids:
        if slots[row] < 0:
            slots[row], rows[used], used = used, row, used + 1
    gradients = np.zeros((used, weights.shape[1]), np.float32)
    for use in range(len(ids)):
        total, part = gradients[slots[ids[use]]], parts[use]
        for at in range(len(total)):
            total[at] += part[at]
    rate = rates[-1]
    for slot, row in enumerate(rows[:used]):
        g, w, m, v = gradients[slot], weights[row], means[row % len(means)], squares[row]
        for at in range(len(g)):
            m[at] = m[at] * beta_1 + g[at] * (float32(1) - beta_1)
            v[at] += (g[at] * g[at] - v[at]) * (float32(1) - beta_2)
            w[at] -= m[at] * rate / (np.sqrt(v[at] + under_root) + epsilon)
        taken[row] = len(rates)
