"""From probabilities to answers: the one table that pandas, R, the command and Spark receive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pykeras3r._data.convert import label_column
from pykeras3r._data.labels import MISSING, Labels, Name
from pykeras3r._model.task import Task

RESULT_COLUMNS = ("label", "probability", "review")


class Decisions(NamedTuple):
    labels: Labels
    probability: np.ndarray
    review: np.ndarray

    def for_pandas(self) -> dict[str, Any]:
        """Not by way of Arrow, whose conversion would show in the time for one text."""
        return dict(zip(RESULT_COLUMNS, (label_column(self.labels), *self[1:]), strict=True))

    def to_arrow(self) -> pa.RecordBatch:
        names, codes, missing = self.labels.names, self.labels.codes, self.labels.missing
        # A column has one type, so classes of several types are given as strings.
        classes = pa.array(map(str, names) if len(set(map(type, names))) > 1 else names)
        if self.labels.multi_label:
            offsets = pa.array([0, *(codes > 0).sum(1).cumsum()], pa.int32())
            label = pa.ListArray.from_arrays(
                offsets, classes.take(np.nonzero(codes > 0)[1]), mask=pa.array(missing)
            )
        else:
            label = classes.take(pa.array(codes, mask=missing))
        return pa.record_batch([label, pa.array(self.probability, mask=missing), self.review], RESULT_COLUMNS)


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


def kept_name(name: str) -> str:
    """A column that is carried along must not lose out to a result of the same name."""
    return f"{name}_given" if name in RESULT_COLUMNS else name
