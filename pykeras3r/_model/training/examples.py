"""A dataset, tokenized once for all epochs, with targets that fit the model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._core.checks import row_numbers
from pykeras3r._core.memory import release_unused
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import check_present
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._data.splits import hold_out, strata_of
from pykeras3r._model.classes import match_classes, targets
from pykeras3r._model.training.row_store import RowStore

if TYPE_CHECKING:
    from pykeras3r._model.text_model import TextModel

_PIECE_BYTES = 2**22  # smaller than for predicting, since rows are sorted into batches later


@dataclass(frozen=True)
class Examples:
    store: RowStore
    rows: np.ndarray  # which rows of the store
    labels: Labels | np.ndarray
    weights: np.ndarray | None
    length: int | None  # that the ids stand padded to
    targets: Any = None
    one_hot: int = 0  # the width to expand class numbers to, if the loss wants that

    @classmethod
    def read(cls, model: TextModel, dataset: Dataset, argument: str) -> Examples:
        store, labels, weights, lengths, missing = RowStore(), [], [], set(), []
        for rows, batch in model.encoded(dataset, "Reading", _PIECE_BYTES):
            if rows.y is None and len(rows):
                raise ValueError(f"`{argument}` has no labels. Pass `y`, or a dataset of texts and labels.")
            if len(rows):
                store.append(batch.features)
                labels.append(rows.y)
                weights.append(rows.weights)
                lengths.add(batch.length)
            missing.append(rows.missing)
            release_unused()
        check_present(np.concatenate(missing), argument)
        y = concatenate_columns(labels)
        if isinstance(y, Labels):
            y.check_complete(argument)
        elif len(absent := np.flatnonzero(~np.isfinite(y.reshape(len(y), -1)).all(1))):
            raise ValueError(f"`{argument}` has no label in {row_numbers(absent)}. Label or drop such rows.")
        all_weights = None if weights[0] is None else concatenate_columns(weights)
        return cls(store, np.arange(len(y)), y, all_weights, lengths.pop() if len(lengths) == 1 else None)

    def for_model(self, model: TextModel) -> Examples:
        """With labels matched to the model's classes, and targets for its loss."""
        head, labels = model.network.head, self.labels
        if isinstance(labels, Labels) and not head.is_regression:
            names, multi_label = model.classes_for(labels)
            matched = match_classes(labels, names, multi_label)
            one_hot = head.units > 1 and not multi_label and "sparse" not in (head.loss or "sparse")
            return replace(self, labels=matched, targets=targets(matched, head), one_hot=one_hot * head.units)
        values = (labels.numbers() if isinstance(labels, Labels) else labels).reshape(len(self), -1)
        is_share = values.min() >= 0 and values.max() <= 1 and "sparse" not in (head.loss or "")
        if values.shape[1] != head.units or not (head.is_regression or is_share):
            raise ValueError(
                f"The labels are numbers from {values.min():g} to {values.max():g} in {values.shape[1]} "
                "columns, "
                f"which an output of {head.units} units with the loss {head.loss} cannot learn. "
                "Use class labels."
            )
        return replace(self, labels=values, targets=values.astype(np.float32))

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
