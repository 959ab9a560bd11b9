"""How far to trust each of several sources of scores, learned from held-out texts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pykeras3r._model.head import activate, cross_entropy
from pykeras3r._model.task import NEVER

# Priors, which decide where few texts were held out.
_LOG_WEIGHT_DEVIATION = 0.7
_LOG_SLOPE_DEVIATION, _SHIFT_DEVIATION = 0.2, 0.5
_MOST_LOSS = 0.02  # the share by which leaving the encoder out may raise the squared error
_ENOUGH_FOR_A_CUT = 1000


class Stack(NamedTuple):
    weights: dict[str, np.ndarray]  # for each source, one for each unit
    shift: np.ndarray
    loss: float

    def logits(self, scores: Mapping[str, np.ndarray]) -> np.ndarray:
        return sum((self.weights[name] * each for name, each in scores.items()), self.shift)


def stack(
    scores: Mapping[str, np.ndarray],
    usual: Mapping[str, float],
    targets: np.ndarray,
    costs: np.ndarray,
    activation: str,
) -> Stack:
    """A sigmoid also gets its own slope and shift. A softmax does not, since a class may lack examples."""
    count, units = len(scores), targets.shape[1]
    own = [0, 0] if activation == "softmax" else [_LOG_SLOPE_DEVIATION, _SHIFT_DEVIATION]
    deviations = np.repeat([_LOG_WEIGHT_DEVIATION, *own], [count, units, units])

    def unpack(standardized: np.ndarray) -> Stack:
        logs, slopes, shift = np.split((standardized * deviations).astype(np.float32), [count, count + units])
        return Stack(
            {n: usual[n] * np.exp(log + slopes) for n, log in zip(scores, logs, strict=True)}, shift, 0
        )

    def loss_and_gradient(standardized: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (mix := unpack(standardized)).logits(scores)
        errors = (activate(logits, activation) - targets) * costs[:, None]
        by_weight = np.array([np.einsum("ij,ij->j", errors, scores[n]) * mix.weights[n] for n in scores])
        gradient = np.concatenate([by_weight.sum(1), by_weight.sum(0), errors.sum(0)]) * deviations
        loss = np.sum(costs * cross_entropy(logits, targets, activation), dtype=float)
        return loss + standardized @ standardized / 2, gradient + standardized

    start, bounds = np.zeros(len(deviations)), [(-6, 6)] * len(deviations)
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-5})
    return unpack(found.x)._replace(loss=found.fun)


def sure_enough(first: np.ndarray, joined: np.ndarray, targets: np.ndarray, sureness: np.ndarray) -> float:
    """The `sureness` from which the first stage's probabilities are about as good as the joined ones."""
    order = np.argsort(-sureness, kind="stable")
    alone, together = (np.square(chances - targets).sum(1)[order] for chances in (first, joined))
    is_close = np.cumsum(alone - together) <= _MOST_LOSS * together.sum()
    if len(order) < _ENOUGH_FOR_A_CUT or not is_close[0]:
        return NEVER
    return float(sureness[order[np.flatnonzero(is_close)[-1]]])
