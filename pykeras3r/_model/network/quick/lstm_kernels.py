"""An LSTM's loop over time, compiled. As a TensorFlow graph, it spends most of each step between operations.

Arrays are (time, row, feature). `weights` is the input kernel above the recurrent one, and the gates are in
Keras's order: input, forget, candidate, output.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import float32, njit

_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy"}
_KEPT_NUMBERS = 2**25  # only the pages that a batch has touched take memory
_ONE, _HALF = float32(1), float32(0.5)


@njit(inline="always", **_OPTIONS)
def _tanh(x: float) -> float:
    """Right to float32 precision, in plain arithmetic so that loops over it are vectorized."""
    quarter = min(max(x, float32(-10)), float32(10)) * float32(0.25)
    square = quarter * quarter
    # A Padé fraction for the quarter angle, then the doubling formula twice.
    top = quarter * (
        _ONE + square * (float32(5 / 39) + square * (float32(2 / 715) + square * float32(1 / 135135)))
    )
    bottom = _ONE + square * (float32(6 / 13) + square * (float32(10 / 429) + square * float32(4 / 19305)))
    for _ in range(2):
        top, bottom = float32(2) * top * bottom, top * top + bottom * bottom
    return top / bottom


@njit(inline="always", **_OPTIONS)
def _sigmoid(x: float) -> float:
    return _HALF + _HALF * _tanh(_HALF * x)


class Trace(NamedTuple):
    """What the way forward leaves for the way back."""

    joined: np.ndarray  # each step's input beside the output of the step before
    gates: np.ndarray
    cells: np.ndarray  # from the zeros before the first step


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
    workspace: Workspace,
    for_gradients: bool,
) -> tuple[np.ndarray, Trace]:
    """The output at each step. A masked step repeats the one before."""
    (steps, rows, features), units = x.shape, len(bias) // 4
    kept = steps + 1 if for_gradients else 2
    shapes = (steps + 1, rows, features + units), (kept, rows, 4 * units), (kept, rows, units)
    trace = Trace(*workspace.arrays(*shapes))
    trace.joined[0] = trace.cells[0] = 0
    trace.joined[:-1, :, :features] = x
    _forward(*trace, np.array(mask), np.array(weights), np.array(bias))
    return trace.joined[1:, :, features:].copy(), trace


def backward(
    d_outputs: np.ndarray, mask: np.ndarray, weights: np.ndarray, trace: Trace
) -> tuple[np.ndarray, ...]:
    """The gradients of `x`, `weights` and `bias`. It uses the trace up."""
    features = len(weights) - d_outputs.shape[2]
    _backward(
        trace.gates,
        trace.cells,
        np.array(mask),
        weights[features:].T.copy(),
        np.require(d_outputs, requirements=["C", "W"]),
    )
    d_gates = trace.gates[:-1].reshape(-1, weights.shape[1])
    d_x = (d_gates @ weights[:features].T).reshape(*mask.shape, features)
    d_weights = trace.joined[:-1].reshape(-1, len(weights)).T @ d_gates
    return d_x, d_weights, np.ones(len(d_gates), np.float32) @ d_gates


@njit(cache=True, nogil=True, **_OPTIONS)
def _forward(
    joined: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
) -> None:
    units = cells.shape[2]
    for step in range(len(mask)):
        now, then = step % len(cells), (step + 1) % len(cells)
        np.dot(joined[step], weights, gates[now])
        for row in range(mask.shape[1]):
            h, new_h = joined[step, row, -units:], joined[step + 1, row, -units:]
            c, new_c = cells[now, row], cells[then, row]
            if not mask[step, row]:
                for at in range(units):
                    new_h[at], new_c[at] = h[at], c[at]
                continue
            for gate in range(4):
                values, offsets = gates[now, row, gate * units :], bias[gate * units :]
                for at in range(units):
                    total = values[at] + offsets[at]
                    values[at] = _tanh(total) if gate == 2 else _sigmoid(total)
            i, f, g, o = _split(gates[now, row], units)
            for at in range(units):
                new_c[at] = f[at] * c[at] + i[at] * g[at]
                new_h[at] = o[at] * _tanh(new_c[at])


@njit(cache=True, nogil=True, **_OPTIONS)
def _backward(
    gates: np.ndarray,
    cells: np.ndarray,
    mask: np.ndarray,
    recurrent_transposed: np.ndarray,
    d_outputs: np.ndarray,
) -> None:
    """Replace each gate by the gradient of its input."""
    units = cells.shape[2]
    d_cells, d_states = np.zeros_like(cells[0]), np.zeros_like(cells[0])
    for step in range(len(mask) - 1, -1, -1):
        d_states += d_outputs[step]
        for row in range(mask.shape[1]):
            if not mask[step, row]:
                gates[step, row] = 0
                continue
            d_h, d_c, c, new_c = d_states[row], d_cells[row], cells[step, row], cells[step + 1, row]
            i, f, g, o = _split(gates[step, row], units)
            for at in range(units):
                squashed = _tanh(new_c[at])
                d_c[at] += d_h[at] * o[at] * (_ONE - squashed * squashed)
                o[at], d_h[at] = d_h[at] * squashed * o[at] * (_ONE - o[at]), 0
            for at in range(units):
                let_in = d_c[at] * i[at]
                i[at], g[at] = let_in * g[at] * (_ONE - i[at]), let_in * (_ONE - g[at] * g[at])
            for at in range(units):
                d_c[at] *= f[at]
                f[at] = d_c[at] * c[at] * (_ONE - f[at])
        d_states += gates[step] @ recurrent_transposed


@njit(inline="always")
def _split(gates: np.ndarray, units: int) -> tuple[np.ndarray, ...]:
    return gates[:units], gates[units : 2 * units], gates[2 * units : 3 * units], gates[3 * units :]
