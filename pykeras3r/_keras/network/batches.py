"""Which rows go together in a batch, and the arrays that a network gets for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import keras
import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.errors import InputError
from pykeras3r._core.ragged import Ragged
from pykeras3r._data.rows import is_sparse
from pykeras3r._keras.network.padding import Padding

_POOL_BATCHES = 100  # batches that are sorted by length together
_WORTH_GROUPING = 24  # positions of padding a row, below which batches stay wholly random
_IDS_AT_ONCE = 2**15
_FEATURES_AT_ONCE = 2**21
_MOST_ROWS = 1024
_WIDTHS_PER_DOUBLING = 8


@dataclass(frozen=True)
class Batching:
    """`padding` is None for a network that takes features instead of ids."""

    padding: Padding | None
    length: int | None
    columns: int = 1
    keeps_sparse: bool = False

    def for_loss(self, lengths: np.ndarray, training: bool) -> Batching:
        """A loss can count padding that no answer depends on. Then all rows keep all of it."""
        padding = self.padding
        layer = padding and (padding.in_loss or (padding.in_statistics if training and self.length else None))
        if not (padding and layer):
            return self
        length = self.length or padding.width(int(lengths.max()), None, _WIDTHS_PER_DOUBLING)
        return replace(self, padding=replace(padding, blocker=layer), length=length)

    def width(self, longest: int) -> int:
        if self.padding is None:
            return 1 if self.keeps_sparse else self.columns
        # JAX compiles anew for each shape.
        rungs = 2 if keras.backend.backend() == "jax" else _WIDTHS_PER_DOUBLING
        return self.padding.width(longest, None if self._is_past_length(longest) else self.length, rungs)

    def array(self, features: Any) -> Any:
        if is_sparse(features):
            return features if self.keeps_sparse else np.asarray(features.toarray(), np.float32)
        if not isinstance(features, Ragged):
            return np.asarray(features, np.float32)
        lengths = features.lengths
        width = self.width(int(lengths.max(initial=0)))
        if len(features) > 1 and len(features) * width > limits.BATCH_IDS:
            raise InputError(
                f"A batch of {len(features)} texts, one with {lengths.max():,} tokens, is past the limit of "
                f"{limits.BATCH_IDS:,} ids. Set `output_sequence_length`, or lower `batch_size`."
            )
        ids = features.padded(width, np.int32)
        if self.padding and self.padding.needs_token:
            ids[lengths == 0, 0] = 1
        return ids

    def for_inference(self, lengths: np.ndarray, most: int | None = None) -> Iterator[np.ndarray]:
        """Rows of like length together, as many as stay in the processor's cache."""
        order = np.argsort(-lengths, kind="stable") if self.padding else np.arange(len(lengths))
        past_length = int(np.count_nonzero(self._is_past_length(lengths))) if self.padding else 0
        budget = _FEATURES_AT_ONCE if self.padding is None else _IDS_AT_ONCE
        if self.padding and self.padding.margin:  # only recurrent layers gain from more rows than this
            budget //= 2
        if self.padding and self.padding.is_dear:
            budget //= 32
        start = 0
        while start < len(order):
            size = min(max(budget // self.width(int(lengths[order[start]])), 1), most or _MOST_ROWS)
            stop = min(start + size, past_length) if start < past_length else start + size
            yield order[start:stop]
            start = stop

    def for_training(self, lengths: np.ndarray, size: int, rng: Any, group: bool) -> list[np.ndarray]:
        """One pass over the rows: in order without `rng`, else at random, and by like length if `group`."""
        order = rng.permutation(len(lengths)) if rng else np.arange(len(lengths))
        batches = np.split(order, range(size, len(order), size))
        if not (rng and group and self.padding and not self.padding.blocker):
            return batches
        waste = np.mean([lengths[rows].max() for rows in batches[:100]]) - lengths.mean()
        if waste < _WORTH_GROUPING and not self.padding.is_dear:
            return batches
        # The rows of a last, short batch stay random, or they would always be the longest.
        full = len(order) // size
        pools = np.arange(full * size) // (size * _POOL_BATCHES)
        grouped = order[np.lexsort((lengths[order[: full * size]], pools))].reshape(full, size)
        return [*rng.permutation(grouped), *batches[full:]]

    def _is_past_length(self, longest: Any) -> Any:
        """Only ids given to a network of open length can be longer than those that it learned from."""
        return longest > (self.length or np.inf)
