"""Counting tokens and n-grams, and ranking them into a vocabulary."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.jit import kernel
from pykeras3r._text.ngrams import NgramTable
from pykeras3r._text.splitting import Tokens
from pykeras3r._text.tables import ABSENT, grown

UNKNOWN = "[UNK]"


class NgramCounts:
    """How often each n-gram occurs, and in how many texts."""

    def __init__(self, widths: Sequence[int]) -> None:
        self.ngrams = NgramTable(max(widths))
        self.texts = 0
        # For each id: its count, the texts that hold it, and the last of those texts.
        self.tallies = {width: np.zeros((0, 3), np.int64) for width in widths}

    def add(self, tokens: Tokens) -> list[np.ndarray]:
        """Count more texts, and give their ids as `NgramTable.ids` does."""
        levels = self.ngrams.ids(tokens, add=True)
        for width, tally in self.tallies.items():
            self.tallies[width] = grown(tally, self.ngrams.size(width))
            _tally(levels[width - 1], tokens.offsets, self.texts, self.tallies[width])
        self.texts += len(tokens.offsets) - 1
        return levels

    def table(self, most: int | None = None) -> pa.Table:
        """The columns token, count and texts, for at least the `most` commonest n-grams."""
        tallies = {width: tally[: self.ngrams.size(width)] for width, tally in self.tallies.items()}
        counts = np.concatenate([tally[:, 0] for tally in tallies.values()])
        # One more than asked for, since the unknown token itself may be among them.
        least = np.sort(counts)[-most - 1] if most is not None and most < len(counts) else 1
        parts = []
        for width, tally in tallies.items():
            ids = np.flatnonzero(tally[:, 0] >= least)
            spelled = self.ngrams.spell(width, ids)
            parts.append(pa.table({"token": spelled, "count": tally[ids, 0], "texts": tally[ids, 1]}))
        return pa.concat_tables(parts)


def rank(counts: pa.Table, most: int | None) -> pa.Table:
    """The commonest tokens first; among equals the last in byte order comes first, as in Keras."""
    counts = counts.filter(pc.not_equal(counts["token"], UNKNOWN))
    return counts.take(pc.sort_indices(counts, [("count", "descending"), ("token", "descending")])[:most])


@kernel
def _tally(ids: np.ndarray, offsets: np.ndarray, texts_before: int, tally: np.ndarray) -> None:
    for row in range(len(offsets) - 1):
        text = texts_before + row + 1
        for at in range(offsets[row], offsets[row + 1]):
            found = ids[at]
            if found != ABSENT:
                tally[found, 0] += 1
                tally[found, 1] += tally[found, 2] != text
                tally[found, 2] = text
