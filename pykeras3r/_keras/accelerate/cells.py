"""One step of an LSTM or a GRU for one text, and the way back through it.

Both have four gates. The LSTM's are in Keras's order: input, forget, candidate, output. The GRU's are update,
reset, and the two parts of the candidate: that of the input, and that of the state.
"""

from __future__ import annotations

import numpy as np
from numba import float32

from pykeras3r._core.jit import float_inlined

_ONE, _HALF = float32(1), float32(0.5)


@float_inlined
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


@float_inlined
def _sigmoid(x: float) -> float:
    return _HALF + _HALF * _tanh(_HALF * x)


@float_inlined
def _split(gates: np.ndarray) -> tuple[np.ndarray, ...]:
    units = len(gates) // 4
    return gates[:units], gates[units : 2 * units], gates[2 * units : 3 * units], gates[3 * units :]


@float_inlined
def lstm_step(
    gates: np.ndarray, bias: np.ndarray, c: np.ndarray, new_c: np.ndarray, new_h: np.ndarray
) -> None:
    """Replace each gate's sum by its value, and fill in the new states."""
    units = len(c)
    for gate in range(4):
        values, offsets = gates[gate * units :], bias[gate * units :]
        for at in range(units):
            total = values[at] + offsets[at]
            values[at] = _tanh(total) if gate == 2 else _sigmoid(total)
    i, f, g, o = _split(gates)
    for at in range(units):
        new_c[at] = f[at] * c[at] + i[at] * g[at]
        new_h[at] = o[at] * _tanh(new_c[at])


@float_inlined
def lstm_back(gates: np.ndarray, c: np.ndarray, new_c: np.ndarray, d_c: np.ndarray, d_h: np.ndarray) -> None:
    """Replace each gate by the gradient of its sum, and the states' gradients by what skips the gates."""
    i, f, g, o = _split(gates)
    for at in range(len(c)):
        squashed = _tanh(new_c[at])
        d_c[at] += d_h[at] * o[at] * (_ONE - squashed * squashed)
        o[at], d_h[at] = d_h[at] * squashed * o[at] * (_ONE - o[at]), 0
    for at in range(len(c)):
        let_in = d_c[at] * i[at]
        i[at], g[at] = let_in * g[at] * (_ONE - i[at]), let_in * (_ONE - g[at] * g[at])
    for at in range(len(c)):
        d_c[at] *= f[at]
        f[at] = d_c[at] * c[at] * (_ONE - f[at])


@float_inlined
def gru_step(gates: np.ndarray, bias: np.ndarray, h: np.ndarray, new_h: np.ndarray) -> None:
    """As `lstm_step`. The whole candidate takes the place of its first part."""
    for at in range(len(gates)):
        gates[at] += bias[at]
    for at in range(2 * len(h)):
        gates[at] = _sigmoid(gates[at])
    z, r, n, of_state = _split(gates)
    for at in range(len(h)):
        n[at] = _tanh(n[at] + r[at] * of_state[at])
    for at in range(len(h)):
        new_h[at] = n[at] + z[at] * (h[at] - n[at])


@float_inlined
def gru_back(gates: np.ndarray, h: np.ndarray, d_h: np.ndarray) -> None:
    """As `lstm_back`."""
    z, r, n, of_state = _split(gates)
    for at in range(len(h)):
        let_in = d_h[at] * (_ONE - z[at])
        d_h[at] *= z[at]
        z[at], n[at] = let_in * z[at] * (h[at] - n[at]), let_in * (_ONE - n[at] * n[at])
    for at in range(len(h)):
        d_of_state = n[at] * r[at]
        r[at], of_state[at] = d_of_state * of_state[at] * (_ONE - r[at]), d_of_state
