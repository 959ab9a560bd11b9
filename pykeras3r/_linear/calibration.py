"""From scores to probabilities, and from probabilities to the labels of a multi-label task."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pykeras3r._model.f1 import Counts
from pykeras3r._model.head import activate

# Priors, which decide where few texts were held out.
_USUAL_SLOPE = 4.0
_LOG_SLOPE_DEVIATION = 0.5
_SHIFT_DEVIATION = 0.05

_CUT_LOGITS = np.linspace(-5, 5, 201)
_NEARLY = 0.95


class Calibration(NamedTuple):
    """The logits are `slope * (scores + shift)`."""

    slope: np.ndarray
    shift: np.ndarray
    activation: str

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return activate(self.slope * (scores + self.shift), self.activation)


def calibrate(scores: np.ndarray, targets: np.ndarray, costs: np.ndarray, activation: str) -> Calibration:
    """Fit to held-out scores: a slope and a shift for each sigmoid, or one slope for a softmax."""
    softmax = activation == "softmax"
    count = 1 if softmax else scores.shape[1]
    deviations = np.repeat([_LOG_SLOPE_DEVIATION, _SHIFT_DEVIATION], count)

    def unpack(standardized: np.ndarray) -> Calibration:
        log_slope, shift = np.split((standardized * deviations).astype(np.float32), 2)
        return Calibration(_USUAL_SLOPE * np.exp(log_slope), shift, activation)

    def loss_and_gradient(standardized: np.ndarray) -> tuple[float, np.ndarray]:
        slope, shift, _ = unpack(standardized)
        logits = slope * (scores + shift)
        chances = activate(logits, activation)
        right = chances[targets][:, None] if softmax else np.abs(chances - ~targets)
        loss = -np.einsum("i,ij->", costs, np.log(right + 1e-30), dtype=float)
        errors = (chances - targets) * costs[:, None]
        by_output = np.stack([np.einsum("ij,ij->j", errors, logits), errors.sum(0) * slope])
        gradient = by_output.reshape(2 * count, -1).sum(1)
        return loss + standardized @ standardized / 2, gradient * deviations + standardized

    start, bounds = np.zeros(2 * count), [(-6, 6)] * count + [(-20, 20)] * count
    return unpack(minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-4}).x)


def label_thresholds(chances: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each label, the middle of the thresholds that give nearly its best F1.

    The very best one is at the mercy of a few texts.
    """
    cuts = activate(_CUT_LOGITS, "sigmoid")
    middles = np.zeros(targets.shape[1])
    for label in np.flatnonzero(targets.any(0)):
        own, given = chances[:, label], targets[:, label]
        said, hits = (len(part) - np.sort(part).searchsorted(cuts) for part in (own, own[given]))
        f1 = Counts(hits, said, given.sum()).scores()["f1"]
        middles[label] = _CUT_LOGITS[f1 >= _NEARLY * f1.max()].mean()
    return activate(middles, "sigmoid")
