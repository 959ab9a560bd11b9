"""A dataset, tokenized once for all epochs, with targets that fit the model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pykeras3r._data.labels import Labels
from pykeras3r._data.splits import hold_out, strata_of
from pykeras3r._keras.network.row_store import RowStore


@dataclass(frozen=True)
class Examples:
    store: RowStore
    rows: np.ndarray  # which rows of the store
    labels: Labels | np.ndarray
    weights: np.ndarray | None
    length: int | None  # that the ids stand padded to
    targets: np.ndarray
    one_hot: int  # the width to expand class numbers to, if the loss wants that

    def sample(self, count: int | None) -> Examples:
        """The same representative rows each time. The first ones could all be of one class."""
        if count is None or count >= len(self):
            return self
        chosen = hold_out(count, strata_of(self.labels, len(self)), None, 0)
        return self[np.flatnonzero(chosen)] if chosen.any() else self

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> Examples:
        columns = ("rows", "labels", "weights", "targets")
        return replace(self, **{c: getattr(self, c)[chosen] for c in columns if getattr(self, c) is not None})

    @property
    def multi_label(self) -> bool:
        return isinstance(self.labels, Labels) and self.labels.multi_label

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.store.offsets)[self.rows]

    def features(self, chosen: np.ndarray) -> Any:
        return self.store[self.rows[chosen]]

    def batch(self, chosen: np.ndarray, as_array: Callable[[Any], Any]) -> tuple[Any, ...]:
        y = self.targets[chosen]
        y = y[:, None] == np.arange(self.one_hot) if self.one_hot else y
        batch = as_array(self.features(chosen)), y if y.dtype == np.int32 else y.astype(np.float32)
        return batch if self.weights is None else (*batch, self.weights[chosen])
