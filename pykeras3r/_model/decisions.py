"""From probabilities to answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pykeras3r._data.labels import MISSING, Labels, Name
from pykeras3r._model.task import Task


class Decisions(NamedTuple):
    labels: Labels
    probability: np.ndarray
    review: np.ndarray


def decide(
    task: Task, classes: Sequence[Name], probabilities: np.ndarray, known: np.ndarray | bool = True
) -> Decisions:
    if task.multi_label:
        cuts = 0.5 if task.label_thresholds is None else task.label_thresholds
        codes = (probabilities >= cuts).astype(np.int8)
        # A set of labels is as sure as its least sure decision.
        probability = np.where(codes, probabilities, 1 - probabilities).min(1)
    else:
        codes, probability = probabilities.argmax(1), probabilities.max(1)
    codes[np.isnan(probability)] = MISSING
    probability = probability.astype(float)
    return Decisions(Labels(codes, tuple(classes)), probability, ~(known & (probability >= task.threshold)))
