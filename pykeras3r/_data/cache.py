"""Keeping a dataset's rows once they have been computed."""

from __future__ import annotations

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pykeras3r._core.ragged import Ragged
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.memory import DATASET, as_dataset
from pykeras3r._data.rows import Rows
from pykeras3r._pipe import verb


class _DiskList:
    """A list in a file that only this object reads, and that goes when it does."""

    def __init__(self, prefix: Path) -> None:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.NamedTemporaryFile(dir=prefix.parent, prefix=f"{prefix.name}.")  # noqa: SIM115
        self._starts: list[int] = []
        self._reading = threading.Lock()
        weakref.finalize(self, self._file.close)

    def append(self, item: Any) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(item, self._file)

    def __iter__(self) -> Iterator[Any]:
        for start in self._starts:
            with self._reading:
                self._file.seek(start)
                item = pickle.load(self._file)
            yield item


@verb(DATASET)
def dataset_cache(dataset: Dataset, filename: str | os.PathLike[str] | None = None) -> Dataset:
    """Keep the rows after the first full pass, so that later passes do not read or map them again.

    The rows are made anew if a file that they came from, or a vectorizer that made them, has changed.

    Args:
        dataset: A Dataset.
        filename: The start of the name of a file to keep them in, for as long as the dataset lives. By
            default they stay in memory.

    Returns:
        A Dataset.
    """
    source = as_dataset(dataset)
    kept: Any = None
    stamps: dict[Any, Any] = {}

    def stamp(known: dict[Any, Any]) -> dict[Any, Any]:
        return known | {o: o.stamp() for origins in source.origins for o in origins if o not in known}

    def read() -> Iterator[Rows]:
        nonlocal kept, stamps
        before = stamp({})
        if kept is not None and before == stamps:
            for rows, form in kept:
                yield rows if form is None else rows.with_x(rows.x.padded(*form))
            return
        store: Any = _DiskList(Path(filename).expanduser()) if filename else []
        for rows in source.chunks():
            store.append(_packed(rows))
            yield rows
        kept, stamps = store, stamp(before)

    return source.reading(read, source.known)


def _packed(rows: Rows) -> tuple[Rows, tuple[int, Any] | None]:
    """The rows in little memory; for a matrix of ids, which is mostly padding, also its width and type."""
    if rows.has_texts:  # A slice of an Arrow array would keep its whole buffer.
        return rows[np.arange(len(rows))], None
    x = rows.x
    if isinstance(x, np.ndarray) and x.ndim == 2 and x.dtype.kind in "iu" and x.min(initial=0) >= 0:
        ids = Ragged.from_padded(x.astype(np.min_scalar_type(x.max(initial=0))))
        return rows.with_x(ids), (x.shape[1], x.dtype)
    return rows, None
