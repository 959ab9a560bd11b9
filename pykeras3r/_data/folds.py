"""Folds that each represent the classes, with the copies and near-copies of a text in one fold."""

from __future__ import annotations

import numpy as np

from pykeras3r._data.copies import sketch, split_groups
from pykeras3r._data.rows import Rows
from pykeras3r._data.splits import strata_of


def assign_folds(rows: Rows, folds: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's fold, and whether its text is the only one of its class."""
    classes = strata_of(rows.y, len(rows))
    first, group_of = np.unique(split_groups(sketch(rows), classes, folds), return_inverse=True)
    _, strata, sizes = np.unique(classes[first], return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(first))
    order = order[np.argsort(strata[order], kind="stable")]
    fold_of = np.empty(len(first), np.int64)
    fold_of[order] = np.arange(len(first)) % folds
    return fold_of[group_of], (sizes[strata] == 1)[group_of]
