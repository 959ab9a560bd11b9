"""The seams of a model. What only some parts can do is an ability: a small protocol of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import IO, Any, Literal, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.features import Cells
from pykeras3r._data.rows import Column, Rows
from pykeras3r._model.head import Head
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer

# The members that stock Keras reads.
METADATA, CONFIG, WEIGHTS = "metadata.json", "config.json", "model.weights.h5"


class Encoder(Protocol):
    """Turns one column into ids, sparse rows or dense rows."""

    @property
    def takes_texts(self) -> bool: ...

    @property
    def space(self) -> Space: ...

    def encode(self, column: Column) -> Encoded:
        """Texts come in pieces, on several threads at once."""

    def state(self) -> State:
        """JSON values, arrays of numbers and Arrow strings: all that a model file holds of it."""

    @classmethod
    def from_state(cls, state: State) -> Self: ...


class Members(Protocol):
    """The files inside a model file, as a ZipFile has them. A large one is opened, and streamed."""

    def open(self, name: str, mode: Literal["r", "w"] = "r") -> IO[bytes]: ...

    def read(self, name: str) -> bytes: ...


class LayerSummary(NamedTuple):
    name: str
    type: str
    shape: tuple[int | None, ...]
    weights: int


class Predictor(Protocol):
    """Turns encoded columns into outputs. Its `head` says what they mean."""

    @property
    def head(self) -> Head: ...

    @property
    def spaces(self) -> Sequence[Space]:
        """What it takes for each input, or for all of them side by side."""

    def outputs(self, inputs: Mapping[str, Encoded], batch_size: int | None = None) -> np.ndarray: ...

    def layers(self) -> list[LayerSummary]: ...

    def save(self, members: Members) -> State:
        """Write the members that stock Keras reads, and return what else there is to keep."""

    @classmethod
    def load(cls, state: State, members: Members, compile: bool) -> Self: ...


@runtime_checkable
class HasVocabulary(Encoder, Protocol):
    """An encoder with a token for each id."""

    @property
    def vectorizer(self) -> Vectorizer: ...

    def learned_from(self, texts: Dataset, room: Space) -> Encoder:
        """A new one with the same settings. Its vocabulary fits `room`, unless that was given."""


@runtime_checkable
class ReadsCells(Encoder, Protocol):
    """An encoder of a column beside the texts."""

    @property
    def kind(self) -> str: ...

    def examples(self) -> Cells:
        """The values that it tells apart. The last is the one that says least."""


@runtime_checkable
class LearnsLength(Protocol):
    """An encoder of ids that keeps the length which it was first trained on."""

    @property
    def length(self) -> int | None: ...

    def with_length(self, length: int | None) -> Encoder: ...


@runtime_checkable
class CountsIds(Protocol):
    """An encoder whose ids may be counted in a bag before the predictor gets them."""

    @property
    def bag(self) -> BagOfWords | None: ...


@runtime_checkable
class KnowsTokens(Protocol):
    """What can say, for each token of each text, whether it has learned it."""

    def unknown_tokens(self, texts: Texts) -> Ragged: ...


@runtime_checkable
class IsSlow(Protocol):
    """A part that shares the cores itself, and takes small pieces so that progress shows."""

    @property
    def piece_bytes(self) -> int: ...


@runtime_checkable
class Staged(Protocol):
    """A predictor that reads a row's texts itself, where its inputs leave it unsure."""

    def staged_outputs(self, rows: Rows, inputs: Mapping[str, Encoded], known: np.ndarray) -> np.ndarray:
        """It adds to `known` the rows that it can read."""

    def first_stage(self) -> Predictor:
        """What answers from the inputs alone."""


@runtime_checkable
class HasNetwork(Protocol):
    """A predictor that is a live Keras model."""

    keras_model: Any


def bag_of(encoder: Encoder) -> BagOfWords | None:
    return encoder.bag if isinstance(encoder, CountsIds) else None
