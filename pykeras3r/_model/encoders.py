"""The encoders of a network of one's own: for texts, for token ids, and for other numbers."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from pykeras3r._core import limits
from pykeras3r._core.checks import describe, whole_or_none
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.ids import as_ids, as_rows
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, text_chunks
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.features import Cells, numbers_of
from pykeras3r._data.rows import Column, is_sparse
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer


@dataclass(frozen=True)
class TokenEncoder:
    """A vectorizer, and perhaps a bag that counts its ids. The vectorizer may be adapted later."""

    vectorizer: Vectorizer
    bag: BagOfWords | None = None
    takes_texts = True

    @property
    def space(self) -> Space:
        vectorizer, options = self.vectorizer, self.vectorizer.options
        if not (options.gives_ids or self.bag):
            return Space((vectorizer.size,))
        if not options.gives_ids:
            raise InputError("layer_bag_of_words() must come straight after an input or a vectorizer of ids.")
        ids = vectorizer.size if vectorizer.is_adapted else options.reserved
        if self.bag and ids > self.bag.num_tokens:
            raise InputError(
                f"The vocabulary has {ids} ids, but the bag of words only {self.bag.num_tokens}. "
                f"Set `num_tokens={ids}`."
            )
        return Space((self.bag.size,)) if self.bag else Space((options.output_sequence_length,), ids)

    def encode(self, column: Texts) -> Encoded:
        return _counted(self.vectorizer.encode(column), self.bag)

    def learned_from(self, texts: Dataset, room: Space) -> Self:
        vectorizer = self.vectorizer.unadapted()
        if not vectorizer.is_adapted:
            most = self.bag.num_tokens if self.bag else room.ids or room.shape[0] or limits.VOCABULARY
            most = min(vectorizer.options.max_tokens or most, most)
            vectorizer.options = replace(vectorizer.options, max_tokens=most, pad_to_max_tokens=True)
            vectorizer.adapt(text_chunks(texts))
        return replace(self, vectorizer=vectorizer)

    def state(self) -> State:
        return {"vectorizer": self.vectorizer.state(), "bag": self.bag and asdict(self.bag)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Vectorizer.from_state(state["vectorizer"]), state["bag"] and BagOfWords(**state["bag"]))


@dataclass(frozen=True)
class IdEncoder:
    """Ids below `limit`. If `width` leaves their length open, it becomes the one that was trained on."""

    limit: int
    width: int | None = None
    bag: BagOfWords | None = None
    length: int | None = None
    is_trained: bool = False
    takes_texts = False

    def __post_init__(self) -> None:
        whole_or_none("length", self.length, 0, limits.SEQUENCE_LENGTH)

    @property
    def space(self) -> Space:
        return Space((self.bag.size,)) if self.bag else Space((self.width,), self.limit)

    def encode(self, column: Column) -> Encoded:
        ids = as_ids(column, "x", self.limit, f"Raise `{'num_tokens' if self.bag else 'input_dim'}`.")
        if self.width and (longest := ids.lengths.max(initial=0)) > self.width:
            raise ArgumentError("x", f"has a row of {longest} ids, but the model takes {self.width}. Cut it.")
        given = column.shape[1] if isinstance(column, np.ndarray) else None
        length = self.width or (self.length if self.is_trained else given)
        return _counted(Encoded(ids, ids.lengths > 0, length), self.bag)

    def with_length(self, length: int | None) -> Self:
        return self if self.is_trained else replace(self, length=length, is_trained=True)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        return replace(cls(**state), bag=state["bag"] and BagOfWords(**state["bag"]))


@dataclass(frozen=True)
class ArrayEncoder:
    """Rows of features, which only need to have the right shape."""

    shape: tuple[int | None, ...]
    takes_texts = False

    @property
    def space(self) -> Space:
        return Space(self.shape)

    def encode(self, column: Column) -> Encoded:
        x: Any = (
            column.padded(None if len(column) else self.shape[0]) if isinstance(column, Ragged) else column
        )
        sizes = zip(self.shape, x.shape[1:], strict=False)
        if x.ndim != len(self.shape) + 1 or any(size not in (None, given) for size, given in sizes):
            raise InputError(f"The model takes rows of shape {self.shape}. Received: {describe(x)}.")
        return Encoded(x, np.diff(x.indptr) > 0 if is_sparse(x) else x.any(tuple(range(1, x.ndim))))

    def state(self) -> State:
        return {"shape": self.shape}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(tuple(state["shape"]))


@dataclass(frozen=True)
class CellEncoder(Pickled):
    """A table's column of numbers, as they are. With `ids`, an embedding looks them up."""

    name: str
    ids: int | None
    takes_texts, kind = False, "number"

    @property
    def space(self) -> Space:
        return Space((1,), self.ids)

    def encode(self, column: Cells) -> Encoded:
        numbers, others = numbers_of(column)
        is_right = np.abs(numbers) <= np.finfo(np.float32).max
        if self.ids:
            is_right = (numbers >= 0) & (numbers < self.ids) & (numbers == np.floor(numbers))
        if not is_right.all():
            rule = f"a whole number from 0 to {self.ids - 1}" if self.ids else "a number"
            found = others[0] if others else float(numbers[~is_right][0])
            raise InputError(
                f"A network needs {rule} in every row of the column {describe(self.name)}. Received: "
                f"{describe(found)}. Fill in what is missing, and give categories to a string input."
            )
        return Encoded(numbers.astype(np.float32)[:, None], np.zeros(len(numbers), bool))

    def examples(self) -> Cells:
        return pa.array([0.0])


def encoder_of_numbers(takes: Space) -> IdEncoder | ArrayEncoder:
    """For a network that has no vectorizer."""
    return IdEncoder(takes.ids, takes.shape[0]) if takes.ids else ArrayEncoder(takes.shape)


def _counted(ids: Encoded, bag: BagOfWords | None) -> Encoded:
    return ids._replace(features=bag.count(as_rows(ids.features, "x"), ids.length)) if bag else ids
