"""Feature weights: an n-gram counts for more the less evenly it is spread over the classes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Weighting(NamedTuple):
    name: str
    smoothing: float  # imagined texts, spread like the classes, that hold each feature
    rarity: bool  # whether to multiply by the inverse document frequency
    handicap: float  # times its error in a search: a near tie goes to the smoother, steadier weighting


WEIGHTINGS = (Weighting("class entropy", 1, False, 1.01), Weighting("class entropy and IDF", 12, True, 1))
_FLOOR = 0.001  # so that no feature that was seen is silenced


def feature_weights(counts: np.ndarray, class_sizes: np.ndarray, weighting: Weighting) -> np.ndarray:
    """The weights for `counts[feature, class]` texts. A feature of no text has the weight 0."""
    total = class_sizes.sum()
    texts = np.einsum("ij->i", counts)  # not BLAS, whose idle threads would spin beside the folds
    # Each class is scaled to the same size, so that a small one can claim a feature.
    rates = counts * (total / np.maximum(class_sizes, 1e-9)).astype(np.float32)
    rates += weighting.smoothing
    sums = np.einsum("ij->i", rates)
    entropy = np.log(sums) - np.einsum("ij,ij->i", rates, np.log(rates)) / sums
    weights = np.sqrt(np.maximum(1 - entropy / np.log(max(len(class_sizes), 2)), 0) + _FLOOR)
    if weighting.rarity:
        weights *= 1 + np.log((1 + total) / (1 + texts))
    return (weights * (texts > 0)).astype(np.float32)
