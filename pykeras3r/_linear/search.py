"""The default recipe: choose features, weighting and regularization on held-out folds, then train on all."""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.console import progress
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.folds import assign_folds
from pykeras3r._data.rows import Rows
from pykeras3r._linear.calibration import Calibration, calibrate
from pykeras3r._linear.design import Design
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._linear.solver import LinearSVM
from pykeras3r._linear.weighting import WEIGHTINGS, Weighting
from pykeras3r._model.classes import head_for
from pykeras3r._model.head import Head
from pykeras3r._model.protocols import Encoder

_CAUTION = 0.007  # held-out texts resemble the rest more than new ones will: near ties go to the stronger
_FOLDS = 5
_ENOUGH_HELD_OUT = {"softmax": 3600, "sigmoid": 9000}  # texts: shifts and thresholds take more
_SEARCH_PASSES = 2
_MOST_FEATURES, _FEWEST_FEATURES, _MOST_WEIGHTS = 600_000, 20_000, 10_000_000


class _Plan(NamedTuple):
    weightings: tuple[Weighting, ...]
    regularizations: tuple[float, ...]  # 1 / C; each starts from the solution for the one before
    final_passes: int


_USUAL = _Plan(WEIGHTINGS, (6.0, 2.0, 0.8, 0.3), 8)
# Several columns make long rows. With many of them, this search is as accurate in half the time.
_SHORT, _LARGE_TABLE = _Plan(WEIGHTINGS[1:], (8.0, 2.5, 0.8), 5), 5000


class _Trial(NamedTuple):
    error: float
    weighting: Weighting
    regularization: float
    calibration: Calibration
    scores: np.ndarray


class LinearFit(NamedTuple):
    inputs: dict[str, Encoder]  # the texts first. The kernel has rows for each in turn
    predictor: LinearPredictor
    chosen: dict[str, Any]
    folds: np.ndarray  # each row's; -1 for one that is never held out
    held: np.ndarray  # the rows that were
    logits: np.ndarray  # theirs, calibrated, from models that had not learned from them


def train_linear(
    rows: Rows,
    sketches: np.ndarray,
    seed: int,
    max_features: int | None,
    regularization: float | None = None,
    fewest_held: int = 50,
) -> LinearFit:
    """`rows.weights` say how much each text counts. With fewer than `fewest_held`, nothing is searched."""
    head = head_for(rows.labels)
    most = max_features or min(max(_MOST_WEIGHTS // head.units, _FEWEST_FEATURES), _MOST_FEATURES)
    limits.check_dense(len(rows), head.units, 16, "Use fewer classes or texts.")
    plan = _SHORT if len(rows.inputs) > 1 and len(rows) >= _LARGE_TABLE else _USUAL
    plan = plan._replace(regularizations=(regularization,)) if regularization else plan
    with progress("Training", 4) as advance:
        design = Design(rows, most)
        limits.check_dense(design.size, head.units, 32, "Lower `max_features`, or use fewer classes.")
        advance()
        problem = _Problem(design, rows, sketches, head, seed)
        advance()
        best, held = problem.search(plan, fewest_held)
        advance()
        weighted, shares = design.weighted(problem.classes.astype(np.float32), best.weighting)
        svm = LinearSVM(weighted, problem.targets, problem.costs, seed)
        svm.train(best.regularization, plan.final_passes)
    kernel = design.adopt(weighted.weights, shares, svm.kernel)
    slope, shift, activation = best.calibration
    chosen = {
        "features": design.describe(),
        "weighting": best.weighting.name,
        "regularization": best.regularization,
        "held_out_texts": len(held),
        "calibration": {"slope": slope, "shift": shift},
    }
    predictor = LinearPredictor(kernel * slope, (svm.bias + shift) * slope, activation)
    return LinearFit(design.inputs, predictor, chosen, problem.folds, held, slope * (best.scores + shift))


class _Problem:
    def __init__(self, design: Design, rows: Rows, sketches: np.ndarray, head: Head, seed: int) -> None:
        self.design, self.head, self.seed = design, head, seed
        self.targets = np.ascontiguousarray(rows.labels.indicators()[:, -head.units :], bool)
        weights = np.ones(len(rows), np.float32) if rows.weights is None else rows.weights
        self.costs = weights / weights.mean()
        # Texts without a label are a class too, when it comes to which features tell classes apart.
        classes = rows.labels.indicators() > 0
        classes = np.column_stack([classes, ~classes.any(1)])
        self.classes = classes[:, classes.any(0)]
        folds, is_only_example, self.is_counted = assign_folds(sketches, rows.labels, _FOLDS, seed)
        self.folds = np.where(is_only_example, -1, folds)

    def svm(self, weighting: Weighting, training: np.ndarray) -> LinearSVM:
        """An untrained SVM that knows nothing of the labels outside `training`."""
        rows, _ = self.design.weighted((self.classes & training[:, None]).astype(np.float32), weighting)
        return LinearSVM(rows, self.targets, self.costs * training, self.seed)

    def search(self, plan: _Plan, fewest: int) -> tuple[_Trial, np.ndarray]:
        """The choice whose held-out probabilities have the least squared error, and the rows held out."""
        weightings, regularizations, final_passes = plan
        enough = _ENOUGH_HELD_OUT[self.head.activation]
        folds = range(min(math.ceil(enough * _FOLDS / self.is_counted.sum()), _FOLDS))
        parts = [np.flatnonzero(self.is_counted & (self.folds == fold)) for fold in folds]
        held = np.concatenate(parts)
        if len(held) < fewest:
            nothing = np.zeros((0, self.head.units), np.float32)
            return self._trial(weightings[0], regularizations[-1], nothing, held[:0]), held[:0]

        def path(job: tuple[Weighting, int]) -> list[np.ndarray]:
            svm, scores = self.svm(job[0], self.folds != job[1]), []
            for regularization in regularizations:
                svm.train(regularization, _SEARCH_PASSES if len(regularizations) > 1 else final_passes)
                scores.append(svm.scores(parts[job[1]]))
            return scores

        paths = iter(list(in_parallel(path, itertools.product(weightings, folds))))
        trials = [
            self._trial(weighting, regularization, np.concatenate(scores), held)
            for weighting in weightings
            for regularization, *scores in zip(
                regularizations, *itertools.islice(paths, len(folds)), strict=True
            )
        ]
        return min(trials, key=lambda trial: trial.error), held

    def _trial(
        self, weighting: Weighting, regularization: float, scores: np.ndarray, held: np.ndarray
    ) -> _Trial:
        targets, costs = self.targets[held], self.costs[held]
        calibration = calibrate(scores, targets, costs, self.head.activation)
        error = np.sum(costs * np.square(calibration.probabilities(scores) - targets).sum(1))
        error *= weighting.handicap * regularization**-_CAUTION
        return _Trial(float(error), weighting, regularization, calibration, scores)
