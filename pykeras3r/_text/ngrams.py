"""N-grams as integers: each is the pair of its prefix and its last token, and is spelled only on demand."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.jit import kernel
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts
from pykeras3r._text.splitting import Tokens
from pykeras3r._text.tables import ABSENT, PairTable, TokenTable


class NgramTable:
    """Numbers the n-grams of each width from 1 to `longest`, each width from 0."""

    def __init__(self, longest: int) -> None:
        self._tokens = TokenTable()
        self._pairs = [PairTable() for _ in range(longest - 1)]

    def size(self, width: int) -> int:
        return self._tokens.size if width == 1 else self._pairs[width - 2].size

    def ids(self, tokens: Tokens, add: bool = False) -> list[np.ndarray]:
        """For each width, the id of the n-gram that starts at each token; ABSENT if unknown or cut short."""
        last = (self._tokens.add if add else self._tokens.find)(tokens.data, tokens.spans)
        levels = [last]
        ends = tokens.offsets[1:][tokens.offsets[1:] > 0] - 1 if self._pairs else None
        for pairs in self._pairs:
            last = np.roll(last, -1)
            last[ends] = ABSENT
            levels.append((pairs.add if add else pairs.find)(levels[-1], last))
        return levels

    def spell(self, width: int, ids: np.ndarray, separator: str = " ") -> Texts:
        tokens = self._tokens.tokens()
        parts = []
        for pairs in reversed(self._pairs[: width - 1]):
            ids, last = pairs.pairs(ids).T
            parts.append(tokens.take(last))
        parts.append(tokens.take(ids))
        return pc.binary_join_element_wise(*reversed(parts), pa.scalar(separator, pa.large_utf8()))


def join_widths(levels: Sequence[np.ndarray], widths: Sequence[int], offsets: np.ndarray) -> Ragged:
    """Each text's n-grams in Keras's order: all of the first width, then all of the next."""
    if tuple(widths) == (1,):
        return Ragged(levels[0], offsets)
    return Ragged(*_join_widths(np.stack(levels), np.array(widths, np.int64), offsets))


@kernel
def _join_widths(
    levels: np.ndarray, widths: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    values = np.empty(levels.size, np.int32)
    rows = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        for level in range(len(widths)):
            for at in range(offsets[row], offsets[row + 1] - widths[level] + 1):
                values[size] = levels[level, at]
                size += 1
        rows[row + 1] = size
    return values[:size], rows
