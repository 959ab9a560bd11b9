"""Folds that each represent the classes, with the copies of a text in one fold."""

from __future__ import annotations

import numpy as np

from pykeras3r._data.rows import Rows
from pykeras3r._data.splits import fingerprints, strata_of


def assign_folds(rows: Rows, folds: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's fold, and whether its text is the only one of its class."""
    _, first, group_of = np.unique(fingerprints(rows), return_index=True, return_inverse=True)
    _, strata, sizes = np.unique(strata_of(rows.y, len(rows))[first], return_inverse=True, return_counts=True)
    # By first row, since fingerprints differ from process to process.
    order = np.random.default_rng(seed).permutation(np.argsort(first))
    order = order[np.argsort(strata[order], kind="stable")]
    fold_of = np.empty(len(first), np.int64)
    fold_of[order] = np.arange(len(first)) % folds
    return fold_of[group_of], (sizes[strata] == 1)[group_of]
