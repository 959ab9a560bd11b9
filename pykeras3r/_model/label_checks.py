"""Labels that can be learned from, but seldom give the model that their user expects."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.console import warn
from pykeras3r._data.labels import Labels
from pykeras3r._model.f1 import Counts

_FEW_ROWS = 20
_NEARLY_ALL = 0.9
_RARE = 0.05  # of the largest class
_ENOUGH_TRIED = 1000


def warn_if_distinct(labels: Labels) -> None:
    classes = labels.used_names()
    if not labels.multi_label and len(labels) >= _FEW_ROWS and len(classes) >= _NEARLY_ALL * len(labels):
        warn(
            f"Nearly every text has a label of its own: {len(classes):,} classes in {len(labels):,} rows, "
            f"such as {listing(classes, 3)}. Check that the labels are not ids, or swapped with the texts."
        )


def warn_if_never_predicted(
    labels: Labels,
    answers_to: Callable[[np.ndarray], Labels],
    is_weighted: bool,
    held: np.ndarray | None = None,
) -> None:
    """Name the rare classes that none of their own rows gets. `answers_to` takes positions among `held`."""
    counts, tried = labels.counts(), labels if held is None else labels[held]
    is_rare = counts < _RARE * counts.max()
    rows = np.flatnonzero(tried.codes[:, is_rare].any(1) if tried.multi_label else is_rare[tried.codes])
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_ENOUGH_TRIED])
    if not len(rows):
        return
    found = Counts.of(tried[rows], answers_to(rows))
    if (is_missed := is_rare & (found.support > 0) & (found.right == 0)).any():
        fix = "Raise `class_weight`" if is_weighted else 'Fit with `class_weight="balanced"`'
        fix = "Raise their `sample_weight`" if labels.multi_label else fix
        warn(
            f"In a trial, the model never predicts {listing(compress(labels.names, is_missed))}, with "
            f"{counts[is_missed].sum():,} of the {len(labels):,} texts. {fix}, or bring more such texts."
        )
