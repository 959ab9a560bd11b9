"""Working on rows of ids: padding them, and counting them into bags of words."""

from __future__ import annotations

from collections.abc import Sized
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import Data, invalid, one_of, whole, whole_or_none
from pykeras3r._core.ids import as_ids, as_rows
from pykeras3r._core.pickling import Pickled
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import native
from pykeras3r._pipe import Layer, Subject, layer_verb, verb

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

SEQUENCES: Subject[Sized] = Subject(
    "rows of ids", lambda value: hasattr(value, "__len__") and not isinstance(value, str)
)


@verb(SEQUENCES)
def pad_sequences(
    sequences: Data,
    maxlen: int | None = None,
    dtype: str = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: float = 0,
) -> np.ndarray:
    """Cut and pad rows of ids to one length.

    Args:
        sequences: A list of rows of ids.
        maxlen: The length. By default, that of the longest row.
        dtype: The type of the result's numbers.
        padding: Where a short row is filled: `"pre"` or `"post"`. Models run faster on `"post"`.
        truncating: Where a long row is cut: `"pre"` or `"post"`.
        value: The number to fill with.

    Returns:
        A matrix with a row for each sequence.
    """
    rows = as_rows(sequences, "sequences")
    if not isinstance(value, Real):
        raise invalid("value", "a number", value)
    width = whole_or_none("maxlen", maxlen) or int(rows.lengths.max(initial=0))
    limits.check_dense(len(rows), width, np.dtype(dtype).itemsize, "Lower `maxlen`.")
    rows = (
        rows.tail(width) if one_of("truncating", truncating, ("pre", "post")) == "pre" else rows.head(width)
    )
    matrix = np.full((len(rows), width), value, dtype)
    before = width - rows.lengths if one_of("padding", padding, ("pre", "post")) == "pre" else 0
    rows.fill(matrix, before)
    return matrix


@dataclass(eq=False)
class BagOfWords(Layer, Pickled):
    """Counts ids. In a model it runs before the network, and its rows stay sparse."""

    num_tokens: int
    output_mode: str
    drop_padding: bool

    def __post_init__(self) -> None:
        self.num_tokens = whole("num_tokens", self.num_tokens, 2, limits.VOCABULARY)
        one_of("output_mode", self.output_mode, ("count", "multi_hot"))
        one_of("drop_padding", self.drop_padding, (False, True))

    @property
    def size(self) -> int:
        return self.num_tokens - self.drop_padding

    def count(self, ids: Ragged, length: int | None) -> csr_matrix:
        """Count rows that stand for rows padded to `length`."""
        from pykeras3r._text.bags import count_ids

        if length and not self.drop_padding:
            ids = as_rows(ids.padded(max(length, int(ids.lengths.max(initial=0)))), "x")
        columns = ids.with_values(ids.values - int(self.drop_padding))
        return count_ids(columns, self.size, self.output_mode == "multi_hot")

    def compute(self, values: Any, /) -> np.ndarray:
        rows = as_rows(native(values), "x")
        as_ids(rows, "x", self.num_tokens, "Raise `num_tokens`.")
        limits.check_dense(
            len(rows), self.size, 4, "Make the bag a layer of the model, where it stays sparse."
        )
        return self.count(rows.with_values(rows.values.astype(np.int32)), None).toarray()


@layer_verb
def layer_bag_of_words(num_tokens: int, output_mode: str = "count", drop_padding: bool = True) -> BagOfWords:
    """Count token ids, forgetting their order.

    Args:
        object: An input of ids, or a model that ends in a vectorizer, to add the layer to.
        num_tokens: How many ids there are, padding included.
        output_mode: `"count"`, or `"multi_hot"` for 1 wherever an id occurs.
        drop_padding: Whether to leave out the column of id 0.

    Returns:
        The layer, or `object` with the layer added.
    """
    return BagOfWords(num_tokens, output_mode, bool(drop_padding))
