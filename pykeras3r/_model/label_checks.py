"""Labels that can be learned from, but seldom give the model that their user expects."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pykeras3r._core.checks import listing
from pykeras3r._core.console import warn
from pykeras3r._data.labels import Labels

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
    labels: Labels, probabilities_of: Callable[[np.ndarray], np.ndarray], is_weighted: bool
) -> None:
    """Name the rare classes that none of their own rows gets."""
    counts = labels.counts()
    if labels.multi_label or not len(rows := np.flatnonzero((counts < _RARE * counts.max())[labels.codes])):
        return
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_ENOUGH_TRIED])
    given = labels.codes[rows]
    if len(missed := np.setdiff1d(given, given[probabilities_of(rows).argmax(1) == given])):
        fix = "Raise `class_weight`" if is_weighted else 'Fit with `class_weight="balanced"`'
        warn(
            f"Tried on the training data, the model never predicts "
            f"{listing(labels.names[code] for code in missed)}, with "
            f"{counts[missed].sum():,} of the {len(labels):,} texts. {fix}, or bring more such texts."
        )
