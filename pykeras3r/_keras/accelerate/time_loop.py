"""A recurrent layer's loop over time, compiled. As a graph, it spends most of each step between operations.

Arrays are (time, row, feature). `weights` is the input kernel above the recurrent one. With dropout,
`factors` has one for each gate, row, and row of `weights`; without, it is empty.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pykeras3r._core.jit import float_kernel
from pykeras3r._keras.accelerate.cells import gru_back, gru_step, lstm_back, lstm_step

_KEPT_NUMBERS = 2**25  # only the pages that a batch has touched take memory


class Trace(NamedTuple):
    """What the way forward leaves for the way back."""

    joined: np.ndarray  # each step's input beside the output of the step before
    gates: np.ndarray
    cells: np.ndarray  # an LSTM's, from the zeros before the first step
    is_gru: bool


class Workspace:
    """Memory that is used again at each step, since fresh pages cost more than the arithmetic on them."""

    def __init__(self) -> None:
        self._kept = np.empty(_KEPT_NUMBERS, np.float32)

    def arrays(self, *shapes: tuple[int, ...]) -> list[np.ndarray]:
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        memory = self._kept if ends[-1] <= _KEPT_NUMBERS else np.empty(ends[-1], np.float32)
        return [part.reshape(shape) for part, shape in zip(np.split(memory, ends), shapes, strict=False)]


def forward(
    x: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    factors: np.ndarray,
    workspace: Workspace,
    is_gru: bool,
    for_gradients: bool,
) -> tuple[np.ndarray, Trace]:
    """The output at each step. A masked step repeats the one before."""
    (steps, rows, features), units = x.shape, len(bias) // 4
    kept = steps + 1 if for_gradients else 2
    shapes = (
        (steps + 1, rows, features + units),
        (kept, rows, 4 * units),
        (2 if is_gru else kept, rows, units),
    )
    joined, gates, cells = workspace.arrays(*shapes)
    joined[0] = cells[0] = 0
    joined[:-1, :, :features] = x
    by_gate = np.stack(np.split(weights, len(factors) or 1, 1))
    _forward(joined, gates, cells, is_gru, np.array(mask), by_gate, np.array(bias), np.array(factors))
    return joined[1:, :, features:].copy(), Trace(joined, gates, cells, is_gru)


def backward(
    d_outputs: np.ndarray, mask: np.ndarray, weights: np.ndarray, factors: np.ndarray, trace: Trace
) -> tuple[np.ndarray, ...]:
    """The gradients of `x`, `weights` and `bias`. It uses the trace up."""
    features, parts = len(weights) - d_outputs.shape[2], len(factors) or 1
    recurrent = np.array(np.split(weights[features:].T, parts), order="C")
    d_outputs = np.require(d_outputs, requirements=["C", "W"])
    _backward(*trace, np.array(mask), recurrent, factors[:, :, features:].copy(), d_outputs)
    joined, d_gates = trace.joined[:-1], trace.gates[:-1].reshape(-1, weights.shape[1])
    d_x, d_weights = [], []
    for gate, (d_sums, own) in enumerate(
        zip(np.split(d_gates, parts, 1), np.split(weights, parts, 1), strict=True)
    ):
        seen, d_seen = joined, (d_sums @ own[:features].T).reshape(*mask.shape, features)
        if len(factors):
            seen, d_seen = seen * factors[gate], d_seen * factors[gate, :, :features]
        d_x.append(d_seen)
        d_weights.append(seen.reshape(-1, len(weights)).T @ d_sums)
    return sum(d_x[1:], d_x[0]), np.hstack(d_weights), np.ones(len(d_gates), np.float32) @ d_gates


@float_kernel
def _forward(
    joined: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    is_gru: bool,
    mask: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    factors: np.ndarray,
) -> None:
    units = cells.shape[2]
    for step in range(len(mask)):
        sums, now, then = gates[step % len(gates)], step % len(cells), (step + 1) % len(cells)
        if not len(factors):
            np.dot(joined[step], weights[0], sums)
        for gate in range(len(factors)):
            sums[:, gate * units : (gate + 1) * units] = (joined[step] * factors[gate]) @ weights[gate]
        for row in range(mask.shape[1]):
            h, new_h = joined[step, row, -units:], joined[step + 1, row, -units:]
            c, new_c = cells[now, row], cells[then, row]
            if not mask[step, row]:
                for at in range(units):
                    new_h[at], new_c[at] = h[at], c[at]
            elif is_gru:
                gru_step(sums[row], bias, h, new_h)
            else:
                lstm_step(sums[row], bias, c, new_c, new_h)


@float_kernel
def _backward(
    joined: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    is_gru: bool,
    mask: np.ndarray,
    recurrent: np.ndarray,
    factors: np.ndarray,
    d_outputs: np.ndarray,
) -> None:
    """Replace each gate by the gradient of its sum."""
    units = cells.shape[2]
    d_cells, d_states = np.zeros_like(cells[0]), np.zeros_like(cells[0])
    for step in range(len(mask) - 1, -1, -1):
        d_states += d_outputs[step]
        for row in range(mask.shape[1]):
            if not mask[step, row]:
                gates[step, row] = 0
            elif is_gru:
                gru_back(gates[step, row], joined[step, row, -units:], d_states[row])
            else:
                lstm_back(
                    gates[step, row], cells[step, row], cells[step + 1, row], d_cells[row], d_states[row]
                )
        if not len(factors):
            d_states += gates[step] @ recurrent[0]
        for gate in range(len(factors)):
            d_sums = gates[step, :, gate * units : (gate + 1) * units].copy()
            d_states += (d_sums @ recurrent[gate]) * factors[gate]
