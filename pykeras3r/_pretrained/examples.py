"""The labelled texts that the encoder reads: all of a small corpus, a sample of a large one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._data.labels import Labels
from pykeras3r._data.splits import strata_of

_MOST_BYTES = 4_000_000  # of training text for the encoder, which takes minutes to read that
_FOR_TRIALS = 0.4  # its share for the held-out rows, which may all be of one fold
_BYTES_A_TOKEN, _BYTES_A_TEXT = 4, 30  # the second is for the marks and the prefix
_EACH_CLASS = 8  # texts that a sample has of every class


class Examples(NamedTuple):
    texts: Texts
    classes: np.ndarray  # for each text and class, whether it has it
    costs: np.ndarray
    folds: np.ndarray  # -1 for one that is never held out

    def take(self, rows: np.ndarray) -> Examples:
        return Examples(self.texts.take(rows), self.classes[rows], self.costs[rows], self.folds[rows])

    def with_descriptions(self, descriptions: list[str]) -> Examples:
        """Each is an example too. For a class that has no other, it stands for as many as most have."""
        sizes = self.costs @ self.classes
        costs = np.where(sizes > 0, 1, np.median(sizes[sizes > 0])).astype(np.float32)
        added = np.eye(len(sizes), dtype=bool), costs, np.full(len(sizes), -1)
        texts = pa.concat_arrays([self.texts, as_texts(descriptions)])
        return Examples(texts, *map(np.concatenate, zip(self[1:], added, strict=True)))


def draw_sample(
    texts: Texts, labels: Labels, held: np.ndarray, max_tokens: int | None, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to encode, in order, and which of those `held` are a fair sample to try the sources on."""
    rng, sizes = np.random.default_rng(seed), pc.binary_length(texts).to_numpy()
    sizes = np.minimum(sizes, _BYTES_A_TOKEN * (max_tokens or sizes.max())) + _BYTES_A_TEXT
    trials, others = rng.permutation(held), rng.permutation(np.setdiff1d(np.arange(len(texts)), held))
    first = np.cumsum(sizes[trials]).searchsorted(_FOR_TRIALS * _MOST_BYTES)
    order = np.concatenate([trials[:first], others, trials[first:]])
    drawn = order[np.cumsum(sizes[order]) - sizes[order] < _MOST_BYTES]
    strata = strata_of(labels, len(texts))[order]
    by_class = np.argsort(strata, kind="stable")
    ranks = np.arange(len(order)) - strata[by_class].searchsorted(strata[by_class])
    return np.union1d(drawn, order[by_class[ranks < _EACH_CLASS]]), np.isin(held, drawn)
