"""A vocabulary of words, characters or their n-grams: texts to ids, and ids back to texts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts
from pykeras3r._text import splitting
from pykeras3r._text.counting import UNKNOWN
from pykeras3r._text.ngrams import NgramTable, join_widths

PADDING_ID, UNKNOWN_ID, FIRST_ID = 0, 1, 2


class Vocabulary:
    """Id 0 is padding, id 1 is any unknown token, and `tokens` follow."""

    def __init__(self, tokens: Texts, split: str | None, widths: Sequence[int], unicode: bool) -> None:
        self.tokens, self._split, self._widths, self._unicode = tokens, split, widths, unicode
        self._ngrams = NgramTable(max(widths))
        parts = self._parts()
        levels = self._ngrams.ids(parts, add=True)
        self._ids = []
        for width in widths:
            entries = np.flatnonzero(np.diff(parts.offsets) == width)
            # The extra last place is the one that ABSENT reads.
            ids = np.full(self._ngrams.size(width) + 1, UNKNOWN_ID, np.int32)
            ids[levels[width - 1][parts.offsets[entries]]] = entries + FIRST_ID
            self._ids.append(ids)

    def encode(self, texts: Texts, most: int | None = None) -> Ragged:
        """The first `most` ids of each cleaned text."""
        tokens = splitting.split(texts, self._split, self._unicode, most and most + max(self._widths) - 1)
        levels = self._ngrams.ids(tokens)
        found = [ids.take(levels[width - 1]) for ids, width in zip(self._ids, self._widths, strict=True)]
        return join_widths(found, self._widths, tokens.offsets).head(most)

    def decode(self, ids: Ragged) -> list[str]:
        names = pa.concat_arrays([pa.array(["", UNKNOWN], self.tokens.type), self.tokens])
        rows = pa.LargeListArray.from_arrays(ids.offsets, names.take(ids.values))
        separator = "" if self._split == "character" else " "
        return pc.binary_join(rows, pa.scalar(separator, names.type)).to_pylist()

    def is_known(self, ids: np.ndarray) -> np.ndarray:
        return ids >= FIRST_ID

    def state(self) -> dict[str, Any]:
        return {"vocabulary": self.tokens}

    def _parts(self) -> splitting.Tokens:
        """Each entry split into the tokens that it is an n-gram of."""
        if max(self._widths) == 1:
            return splitting.split_nothing(self.tokens)
        if self._split == "character":
            entries = [entry[::2] if not entry[1::2].strip(" ") else "" for entry in self.tokens.to_pylist()]
            return splitting.split_characters(pa.array(entries, pa.large_utf8()))
        # A given entry that is spaced in another way equals no n-gram.
        odd = pc.match_substring_regex(self.tokens, r"^ | $|  |[\t-\r]")
        return splitting.split_words(pc.if_else(odd, None, self.tokens), unicode=False)
