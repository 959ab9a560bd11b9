"""Linear support vector machines, one class against the rest, by dual coordinate descent (Hsieh et al. 2008).

This is liblinear's method. It is written out here because a search needs what liblinear lacks: warm starts,
all classes in one pass over the rows, and rows that are never copied.
"""

from __future__ import annotations

import numpy as np
from numba import uint32, uint64

from pykeras3r._core.jit import fast_kernel, inlined
from pykeras3r._core.ragged import Ragged

_BIAS = 0.1  # the squared value of the constant feature
_NEGLIGIBLE = 1e-3  # as a share of the margin


class LinearSVM:
    """One machine for each column of `targets`, on binary rows that are weighted and scaled to unit length.

    Each row's loss counts `costs` times; a row of cost 0 is left out.
    """

    def __init__(
        self, columns: Ragged, targets: np.ndarray, costs: np.ndarray, weights: np.ndarray, seed: int
    ) -> None:
        self._columns, self._targets, self._costs, self.weights = columns, targets, costs, weights
        self._squares = weights**2
        self._random = np.random.default_rng(seed)
        self._scales = _inverse_lengths(columns.values, columns.offsets, self._squares)
        self._duals = np.zeros(targets.shape, np.float32)
        # The kernel times the feature weights: scoring then only adds up its rows.
        self._effects = np.zeros((len(weights), targets.shape[1]), np.float32)
        self.bias = np.zeros(targets.shape[1], np.float32)

    @property
    def kernel(self) -> np.ndarray:
        return self._effects / np.where(self.weights > 0, self.weights, 1)[:, None]

    def train(self, regularization: float, passes: int) -> None:
        """Go on from where training stands, for this many passes over the rows."""
        rows = np.flatnonzero(self._costs)
        for _ in range(passes):
            _descend(
                *self._model(),
                self._random.permutation(rows),
                self._targets,
                self._costs / regularization,
                self._squares,
                self._duals,
            )

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _scores(*self._model(), rows)

    def _model(self) -> tuple[np.ndarray, ...]:
        return self._columns.values, self._columns.offsets, self._scales, self._effects, self.bias


@fast_kernel
def _inverse_lengths(columns: np.ndarray, offsets: np.ndarray, squares: np.ndarray) -> np.ndarray:
    scales = np.zeros(len(offsets) - 1, np.float32)
    for row in range(len(scales)):
        total = np.float32(0)
        for column in columns[offsets[row] : offsets[row + 1]]:
            total += squares[uint32(column)]
        scales[row] = total**-0.5 if total else 0
    return scales


@inlined
def _add_up(columns: np.ndarray, effects: np.ndarray, sums: np.ndarray) -> None:
    if len(sums) == 1:
        total = np.float32(0)
        for column in columns:
            total += effects[uint32(column), 0]
        sums[0] = total
        return
    sums[:] = 0
    whole = len(columns) // 4 * 4
    for at in range(0, whole, 4):  # four rows at a time keep the memory busy
        a, b = uint32(columns[at]), uint32(columns[at + 1])
        c, d = uint32(columns[at + 2]), uint32(columns[at + 3])
        for output in range(uint64(len(sums))):
            sums[output] += effects[a, output] + effects[b, output] + effects[c, output] + effects[d, output]
    for column in columns[whole:]:
        for output in range(uint64(len(sums))):
            sums[output] += effects[uint32(column), output]


@fast_kernel
def _scores(
    columns: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    effects: np.ndarray,
    bias: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    scores = np.empty((len(rows), len(bias)), np.float32)
    for index, row in enumerate(rows):
        _add_up(columns[offsets[row] : offsets[row + 1]], effects, scores[index])
        for output in range(len(bias)):
            scores[index, output] = scores[index, output] * scales[row] + bias[output]
    return scores


@fast_kernel
def _descend(
    columns: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    effects: np.ndarray,
    bias: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    squares: np.ndarray,
    duals: np.ndarray,
) -> None:
    """One pass for the squared hinge loss."""
    sums = np.empty(len(bias), np.float32)
    for row in rows:
        own = columns[offsets[row] : offsets[row + 1]]
        _add_up(own, effects, sums)
        slack = 0.5 / costs[row]
        for output in range(len(bias)):
            sign = 1 if targets[row, output] else -1
            dual = duals[row, output]
            shortfall = 1 - sign * (sums[output] * scales[row] + bias[output]) - slack * dual
            step = max(shortfall / (1 + _BIAS + slack), -dual)
            if abs(step) * (1 + slack) > _NEGLIGIBLE:
                duals[row, output] += step
                bias[output] += sign * step * _BIAS
                change = np.float32(sign * step * scales[row])
                for column in own:
                    effects[uint32(column), uint64(output)] += change * squares[uint32(column)]
