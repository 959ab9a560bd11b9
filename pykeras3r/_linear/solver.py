"""Linear support vector machines, one class against the rest, by dual coordinate descent (Hsieh et al. 2008).

This is liblinear's method. It is written out here because a search needs what liblinear lacks: warm starts,
all classes in one pass over the rows, and rows that are never copied.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import uint32, uint64

from pykeras3r._core.jit import fast_kernel, inlined
from pykeras3r._core.ragged import Ragged

_BIAS = 0.1  # the squared value of the constant feature
_NEGLIGIBLE = 1e-3  # as a share of the margin


class WeightedRows(NamedTuple):
    """A row is the sum of its runs: binary features, times their `weights`, times the run's scale.

    Of `n` rows, row `i` has the runs `i`, `i + n`, `i + 2 * n` and so on.
    """

    runs: Ragged
    scales: np.ndarray
    weights: np.ndarray
    lengths: np.ndarray  # each row's squared length, or more


class LinearSVM:
    """One machine for each column of `targets`. A row's loss counts `costs` times; at 0 it is left out."""

    def __init__(self, rows: WeightedRows, targets: np.ndarray, costs: np.ndarray, seed: int) -> None:
        self._rows, self._targets, self._costs = rows, targets, costs
        self._squares = rows.weights**2
        self._random = np.random.default_rng(seed)
        self._duals = np.zeros(targets.shape, np.float32)
        # The kernel times the feature weights: scoring then only adds up its rows.
        self._effects = np.zeros((len(rows.weights), targets.shape[1]), np.float32)
        self.bias = np.zeros(targets.shape[1], np.float32)

    @property
    def kernel(self) -> np.ndarray:
        return self._effects / np.where(self._rows.weights > 0, self._rows.weights, 1)[:, None]

    def train(self, regularization: float, passes: int) -> None:
        """Go on from where training stands, for this many passes over the rows."""
        rows = np.flatnonzero(self._costs)
        for _ in range(passes):
            _descend(
                *self._model(),
                self._random.permutation(rows),
                self._targets,
                self._costs / regularization,
                self._rows.lengths,
                self._squares,
                self._duals,
            )

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return _scores(*self._model(), rows, len(self._targets))

    def _model(self) -> tuple[np.ndarray, ...]:
        runs = self._rows.runs
        return runs.values, runs.offsets, self._rows.scales, self._effects, self.bias


def squared_lengths(runs: Ragged, weights: np.ndarray) -> np.ndarray:
    return _sums(runs.values, runs.offsets, weights**2)


@fast_kernel
def _sums(columns: np.ndarray, offsets: np.ndarray, squares: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(offsets) - 1, np.float32)
    for run in range(len(sums)):
        total = np.float32(0)
        for column in columns[offsets[run] : offsets[run + 1]]:
            total += squares[uint32(column)]
        sums[run] = total
    return sums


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


@inlined
def _score(
    columns: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    effects: np.ndarray,
    bias: np.ndarray,
    row: int,
    count: int,
    sums: np.ndarray,
    scores: np.ndarray,
) -> None:
    for output in range(len(bias)):
        scores[output] = bias[output]
    for run in range(row, len(scales), count):
        _add_up(columns[offsets[run] : offsets[run + 1]], effects, sums)
        for output in range(len(bias)):
            scores[output] += sums[output] * scales[run]


@fast_kernel
def _scores(
    columns: np.ndarray,
    offsets: np.ndarray,
    scales: np.ndarray,
    effects: np.ndarray,
    bias: np.ndarray,
    rows: np.ndarray,
    count: int,
) -> np.ndarray:
    scores, sums = np.empty((len(rows), len(bias)), np.float32), np.empty(len(bias), np.float32)
    for index, row in enumerate(rows):
        _score(columns, offsets, scales, effects, bias, row, count, sums, scores[index])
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
    lengths: np.ndarray,
    squares: np.ndarray,
    duals: np.ndarray,
) -> None:
    """One pass for the squared hinge loss."""
    sums, scores = np.empty(len(bias), np.float32), np.empty(len(bias), np.float32)
    for row in rows:
        _score(columns, offsets, scales, effects, bias, row, len(costs), sums, scores)
        slack = 0.5 / costs[row]
        for output in range(len(bias)):
            sign = 1 if targets[row, output] else -1
            dual = duals[row, output]
            shortfall = 1 - sign * scores[output] - slack * dual
            step = max(shortfall / (lengths[row] + _BIAS + slack), -dual)
            if abs(step) * (1 + slack) > _NEGLIGIBLE:
                duals[row, output] += step
                bias[output] += sign * step * _BIAS
                for run in range(row, len(scales), len(costs)):
                    change = np.float32(sign * step * scales[run])
                    for at in range(uint64(offsets[run]), uint64(offsets[run + 1])):
                        effects[uint32(columns[at]), uint64(output)] += change * squares[uint32(columns[at])]
