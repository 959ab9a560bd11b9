"""The Dataset: rows that can be read again and again, a piece at a time, always in the same order."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import describe, listing
from pykeras3r._core.console import printed
from pykeras3r._core.errors import InputTypeError
from pykeras3r._core.origins import Origin
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, TextSource
from pykeras3r._data.labels import Labels, Name, shared_names
from pykeras3r._data.rows import Rows, concatenate_columns

_PIECE_ROWS = 2**15
PIECE_BYTES = 2**24


class Facts(NamedTuple):
    """What a pass over a dataset finds, unless its reader knows already."""

    rows: int
    class_names: tuple[Name, ...] | None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(TextSource, Pickled):
    """Texts or numbers with their labels. `len()` counts batches, and iterating gives `(texts, labels)`."""

    read: Callable[[], Iterator[Rows]]
    known: Facts | None = None
    batch_size: int | None = None
    padded: bool = False
    shuffle_seed: int | None = None  # set if training is to shuffle
    origins: tuple[set[Origin], ...] = field(default=())
    cut_from: Dataset | None = None  # has the classes that these rows may lack
    is_implicit: bool = False  # whether a verb made it, of the bare texts and labels that it was given

    @classmethod
    def of(cls, rows: Rows, **settings: Any) -> Dataset:
        names = rows.y.names if isinstance(rows.y, Labels) else None
        return cls(functools.partial(iter, (rows,)), Facts(len(rows), names), **settings)

    def reading(self, read: Callable[[], Iterator[Rows]], known: Facts | None = None) -> Dataset:
        """A dataset with the same settings and other rows."""
        return replace(self, read=read, known=known, cut_from=None)

    def chunks(self) -> Iterator[Rows]:
        """One or more runs of rows."""
        empty = True
        for rows in self.read():
            empty = False
            yield rows
        if empty:
            yield Rows.of([])

    def batches(self, size: int) -> Iterator[Rows]:
        held: list[Rows] = []
        for rows in self.chunks():
            start = size - sum(map(len, held))
            held.append(rows[:start])
            while start <= len(rows):
                yield Rows.concatenate(held)
                held, start = [rows[start : start + size]], start + size
        if any(map(len, held)):
            yield Rows.concatenate(held)

    def pieces(self, most_bytes: int = PIECE_BYTES) -> Iterator[Rows]:
        """One or more runs of rows, each large enough to share among cores and small enough to hold."""
        held: list[Rows] = []
        count = size = 0
        for chunk in self.chunks():
            step = max(min(_PIECE_ROWS, len(chunk) * most_bytes // (chunk.size + 1)), 1)
            for start in range(0, len(chunk) or 1, step):
                if count >= _PIECE_ROWS or size >= most_bytes // 2:
                    piece, held, count, size = Rows.concatenate(held), [], 0, 0
                    yield piece
                held.append(chunk if len(chunk) <= step else chunk[start : start + step])
                count, size = count + len(held[-1]), size + held[-1].size
        yield Rows.concatenate(held)

    def collect(self) -> Rows:
        """All the rows, in memory."""
        return Rows.concatenate(list(self.chunks()))

    def labels(self) -> Labels | np.ndarray | None:
        """All the labels, without holding the texts."""
        parts = [rows.y for rows in self.chunks() if rows.y is not None]
        return concatenate_columns(parts) if parts else None

    def text_chunks(self) -> Iterator[Texts]:
        for rows in self.chunks():
            if not rows.has_texts:
                raise InputTypeError(
                    f"Texts are needed here, but the dataset holds numbers ({describe(rows.x)}). "
                    "Pass it as it was before it was vectorized."
                )
            yield rows.x

    def count_ahead(self) -> int | None:
        return self.known and self.known.rows

    def select(self, chosen: np.ndarray) -> Dataset:
        """The rows where `chosen` is true."""
        positions = np.flatnonzero(chosen)

        def read() -> Iterator[Rows]:
            start = 0
            for rows in self.chunks():
                first, last = positions.searchsorted([start, start + len(rows)])
                yield rows[positions[first:last] - start]
                start += len(rows)

        return self.reading(read, Facts(len(positions), self.facts.class_names))

    def between(self, start: int, stop: int) -> Dataset:
        """The rows from `start` up to `stop`. Later ones are not read."""

        def read() -> Iterator[Rows]:
            before = 0
            for rows in self.chunks():
                yield self.numbered(rows[max(start - before, 0) : stop - before])
                before += len(rows)
                if before >= stop:
                    return

        known = self.known and self.known._replace(rows=len(range(self.known.rows)[start:stop]))
        return replace(self, read=read, known=known, cut_from=self)

    @functools.cached_property
    def facts(self) -> Facts:
        if self.known:
            return self.known
        count, labels = 0, []
        for rows in self.chunks():
            count += len(rows)
            labels.append(rows.y)
        named = [part for part in labels if isinstance(part, Labels)]
        if len(named) < len(labels):
            return Facts(count, None)
        mixed = len({part.whole for part in named}) > 1
        return Facts(
            count, getattr(concatenate_columns(named), "names", None) if mixed else tuple(shared_names(named))
        )

    @property
    def class_names(self) -> list[Name] | None:
        """The names of the classes, in the order of their numbers."""
        if self.cut_from and not self.known and not getattr(next(self.chunks()).y, "whole", True):
            return self.cut_from.class_names
        names = self.facts.class_names
        return None if names is None else list(names)

    def numbered(self, rows: Rows) -> Rows:
        """Rows of this dataset whose labels are numbered as in `class_names`."""
        if isinstance(rows.y, Labels) and not rows.y.whole and not rows.y.are_numbers:
            return replace(rows, y=rows.y.recode(self.facts.class_names or ()))
        return rows

    def __len__(self) -> int:
        return -(-self.facts.rows // (self.batch_size or 1))

    def __bool__(self) -> bool:
        return True  # asking must not cost a pass over the data

    def __iter__(self) -> Iterator[Any]:
        for rows in self.batches(self.batch_size or 1024):
            arrays = self.numbered(rows).arrays(self.padded)
            for element in [arrays] if self.batch_size else zip(*arrays, strict=True):
                yield element if len(element) > 1 else element[0]

    def state(self) -> State:
        rows, settings = self.collect(), ("batch_size", "padded", "shuffle_seed")
        inputs = {name: vars(x) if isinstance(x, Ragged) else x for name, x in rows.inputs.items()}
        columns = inputs, vars(rows.y) if isinstance(rows.y, Labels) else rows.y, rows.weights
        return {"columns": columns, "settings": {name: getattr(self, name) for name in settings}}

    @classmethod
    def from_state(cls, state: State) -> Dataset:
        inputs, y, weights = state["columns"]
        inputs = {name: Ragged(**x) if isinstance(x, dict) else x for name, x in inputs.items()}
        return cls.of(Rows(inputs, Labels(**y) if isinstance(y, dict) else y, weights), **state["settings"])

    __str__ = printed

    def __repr__(self) -> str:
        facts = self.known or self.__dict__.get("facts")
        parts = [f"{facts.rows:,} rows" if facts else "not read yet"]
        parts += [f"batches of {self.batch_size}"] if self.batch_size else []
        parts += [f"classes {listing(facts.class_names)}"] if facts and facts.class_names else []
        return f"<Dataset: {', '.join(parts)}>"
