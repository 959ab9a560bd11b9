"""Linear ways from a text's vector to a score for each class."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize

from pykeras3r._model.head import Head, activate, cross_entropy

_PENALTY, _STEPS = 0.05, 40  # of the logistic regression
_MARGIN = 1.5


class Scorer(NamedTuple):
    kernel: np.ndarray
    bias: np.ndarray

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.kernel + self.bias

    def tempered(self, vectors: np.ndarray) -> Scorer:
        """Tuning sets its own texts far apart, which says nothing of new ones. They get the usual margin."""
        scores = np.sort(self(vectors), 1)
        margins = scores[:, -1] - scores[:, -2] if len(self.bias) > 1 else np.abs(scores)
        factor = _MARGIN * (1 + np.log(max(len(self.bias), 2))) / margins.mean().clip(1e-3)
        return Scorer(*(part * np.float32(min(factor, 1)) for part in self))


class Vectors:
    """Labelled vectors, centred, and scaled so that each of the encoder's `blocks` counts the same."""

    def __init__(
        self, vectors: np.ndarray, targets: np.ndarray, costs: np.ndarray, activation: str, blocks: int
    ) -> None:
        self._targets, self._costs, self._activation = targets, costs, activation
        self._total, self._sizes = costs.sum(), costs @ targets
        self._centre = costs @ vectors / self._total
        self._x = vectors - self._centre
        spreads = (costs @ np.square(self._x) / self._total).reshape(blocks, -1).sum(1)
        self._scale = np.repeat((blocks * spreads.clip(1e-4)) ** -0.5, vectors.shape[1] // blocks)
        self._x *= self._scale

    def discriminants(self, shrinkages: tuple[float, ...]) -> list[Scorer]:
        """Linear discriminant analysis, which is best with few texts: log-likelihoods, or their ratios."""
        total, sizes, weighted = self._total, self._sizes, self._x * self._costs[:, None]
        scatter, sums = (weighted.T @ self._x).astype(float), (weighted.T @ self._targets).astype(float)
        means, other_means = sums / sizes.clip(1e-9), -sums / (total - sizes).clip(1e-9)
        if softmax := self._activation == "softmax":
            scatter, gaps, middles = scatter - sums @ means.T, means, means / 2
        else:
            varies = self._targets.any(0) & ~self._targets.all(0)
            gaps, middles = (means - other_means) * varies, (means + other_means) / 2
        scorers = []
        for shrinkage in shrinkages:
            kernel = solve(scatter + shrinkage * np.eye(len(scatter)), gaps, assume_a="sym")
            if not softmax:  # each label takes its own gap out of the one scatter (Sherman and Morrison)
                kernel /= (1 - sizes * (1 - sizes / total) * (kernel * gaps).sum(0)).clip(1e-3)
            scorers.append(self._unscaled(total * kernel, -total * (kernel * middles).sum(0)))
        return scorers

    def logistic(self) -> Scorer:
        """Logistic regression, which is best with many."""
        x, units = self._x, len(self._sizes)
        rest = self._total if self._activation == "softmax" else self._total - self._sizes
        usual = np.log((self._sizes + 0.5) / (rest + 0.5))
        bias_step = x.shape[1] ** -0.5  # the size of a feature, so that one step suits all

        def unpack(flat: np.ndarray) -> Scorer:
            weights = flat.astype(np.float32).reshape(-1, units)
            return Scorer(weights[1:], usual + bias_step * weights[0])

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            logits = unpack(flat)(x)
            errors = (activate(logits, self._activation) - self._targets) * self._costs[:, None]
            gradient = np.append(bias_step * errors.sum(0), x.T @ errors) + _PENALTY * flat
            loss = np.sum(self._costs * cross_entropy(logits, self._targets, self._activation), dtype=float)
            return loss + _PENALTY * np.square(flat).sum() / 2, gradient

        start, options = np.zeros((x.shape[1] + 1) * units), {"maxiter": _STEPS, "ftol": 1e-4}
        found = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
        return self._unscaled(*unpack(found.x))

    def _unscaled(self, kernel: np.ndarray, bias: np.ndarray) -> Scorer:
        kernel = kernel * self._scale[:, None]
        return Scorer(kernel.astype(np.float32), (bias - self._centre @ kernel).astype(np.float32))


def class_sizes(sizes: np.ndarray, total: float, head: Head, width: int) -> Scorer:
    """Each class's log-odds, whatever the vector."""
    rest = 1 if head.activation == "softmax" else (total - sizes).clip(0) + 0.5
    odds = np.log((sizes + 0.5) / rest)[-head.units :].astype(np.float32)
    return Scorer(np.zeros((width, head.units), np.float32), odds)


def resemblance(descriptions: np.ndarray, width: int, units: int) -> Scorer:
    """The cosine with each description in the last `width` columns. A description's own leads by about 1."""
    last = np.pad(descriptions[:, -width:], [(0, 0), (descriptions.shape[1] - width, 0)])
    lengths = np.linalg.norm(last, axis=1, keepdims=True)
    apart = last / lengths - (last / lengths).mean(0)
    kernel = apart.T / (np.square(apart).sum(1).mean().clip(1e-4) * lengths.mean())
    return Scorer(np.diff(kernel) if units < len(last) else kernel, np.zeros(units, np.float32))
