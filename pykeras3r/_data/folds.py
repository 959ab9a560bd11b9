"""Folds that each represent the classes, with the copies and near-copies of a text in one fold."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._data.copies import one_of_each, split_groups
from pykeras3r._data.labels import Labels
from pykeras3r._data.splits import strata_of


class Folds(NamedTuple):
    """Facts about each row."""

    fold: np.ndarray
    is_only_example: np.ndarray  # its text is the only one of its class
    is_counted: np.ndarray  # it stands for its copies


def assign_folds(sketches: np.ndarray, labels: Labels, folds: int, seed: int) -> Folds:
    classes = strata_of(labels, len(labels))
    first, group_of = np.unique(split_groups(sketches, classes, folds), return_inverse=True)
    _, strata, sizes = np.unique(classes[first], return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(first))
    order = order[np.argsort(strata[order], kind="stable")]
    fold_of = np.empty(len(first), np.int64)
    fold_of[order] = np.arange(len(first)) % folds
    return Folds(fold_of[group_of], (sizes[strata] == 1)[group_of], one_of_each(group_of))
