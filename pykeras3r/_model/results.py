"""A model's answers as one table, which pandas, R, the command and Spark receive."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import invalid, whole
from pykeras3r._data.convert import label_column
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import MISSING, Labels, Name
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._model.model import Model

Results: TypeAlias = dict[Name, Labels | np.ndarray]  # named columns, for some rows
Answerer: TypeAlias = Callable[[Model, Dataset], Iterator[Results]]


def likeliest_classes(top: int) -> Answerer:
    return partial(_likeliest_classes, whole("top", top))


def class_probabilities(model: Model, dataset: Dataset, batch_size: int | None = None) -> Iterator[Results]:
    for _, outputs, _ in model.outputs(dataset, "Predicting", batch_size):
        yield dict(zip(model.classes, model.probabilities(outputs).T.astype(float), strict=True))


def joined(parts: Iterable[Results]) -> Results:
    first, *others = parts
    return {name: concatenate_columns([part[name] for part in (first, *others)]) for name in first}


def for_pandas(results: Results) -> dict[Name, object]:
    """Not by way of Arrow, whose conversion would show in the time for one text."""
    return {name: label_column(each) if isinstance(each, Labels) else each for name, each in results.items()}


def to_arrow(results: Results) -> pa.RecordBatch:
    columns = [
        _names(c) if isinstance(c, Labels) else pa.array(c, from_pandas=True) for c in results.values()
    ]
    return pa.record_batch(columns, list(map(str, results)))


def _likeliest_classes(top: int, model: Model, dataset: Dataset) -> Iterator[Results]:
    if top > 1 and model.task.multi_label:
        fix = 'For each label\'s probability, use `predict(type="prob")`.'
        raise invalid("top", "1 for a model that gives a text several labels", top, fix)
    if top > 1 and top > len(model.classes):
        raise invalid("top", f"at most the number of classes, {len(model.classes)}", top)
    for _, outputs, known in model.outputs(dataset, "Classifying"):
        labels, probability, review = model.decide(probabilities := model.probabilities(outputs), known)
        results: Results = {"label": labels, "probability": probability, "review": review}
        ranks = np.argsort(-probabilities, 1, kind="stable").T[1:top] if top > 1 else ()
        for place, codes in enumerate(ranks, 2):
            results[f"label_{place}"] = Labels(np.where(labels.missing, MISSING, codes), labels.names)
            results[f"probability_{place}"] = probabilities[np.arange(len(codes)), codes].astype(float)
        yield results


def _names(labels: Labels) -> pa.Array:
    names, codes, missing = labels.names, labels.codes, labels.missing
    # A column has one type, so classes of several types are given as strings.
    classes = pa.array(map(str, names) if len(set(map(type, names))) > 1 else names)
    if not labels.multi_label:
        return classes.take(pa.array(codes, mask=missing))
    offsets = pa.array([0, *(codes > 0).sum(1).cumsum()], pa.int32())
    return pa.ListArray.from_arrays(offsets, classes.take(np.nonzero(codes > 0)[1]), mask=pa.array(missing))
