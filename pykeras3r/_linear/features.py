"""A linear classifier's features: the word and character n-grams of a text, weighted, at unit length."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow.compute as pc

from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.jit import kernel
from pykeras3r._core.pickling import Pickled
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, text_chunks, utf8
from pykeras3r._core.threads import in_parallel
from pykeras3r._linear.patterns import PatternCounts, PatternTable, least_texts
from pykeras3r._linear.units import between_edges, words_and_marks
from pykeras3r._text.splitting import Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

WORDS, CHARACTERS = "words", "characters"

# Characters tell what an unknown word resembles. Many long texts leave few words unknown, and
# there phrases tell more, at a fraction of the cost.
_PHRASES = {WORDS: ("xx", "x_x", "x__x", "xxx")}
_SPELLING = {WORDS: ("xx", "x_x"), CHARACTERS: ("xx", "xxx", "xxxx")}
_LONG_TEXT_BYTES = 400
_MANY_BYTES = 2**23
_SAMPLE_BYTES = 40 * 2**20  # more text would hardly change which n-grams are the commonest
_SAMPLE_TEXTS = 1000
_FEW_UNKNOWN_WORDS = 0.01
_SPELLED = {WORDS: (" ", ("<start>", "<end>")), CHARACTERS: ("", ("_", "_"))}


class NgramFeatures(Pickled):
    """Columns for the n-grams of each table and pattern, in their order."""

    takes_texts = True

    def __init__(self, tables: dict[str, PatternTable], weights: np.ndarray | None = None) -> None:
        self.tables = tables
        self._blocks = [(unit, pattern) for unit, table in tables.items() for pattern in table.sizes]
        self._starts = np.cumsum([0, *(tables[unit].sizes[pattern] for unit, pattern in self._blocks)])
        self.size, self.word_columns = int(self._starts[-1]), sum(tables[WORDS].sizes.values())
        self.space = Space((self.size,))
        self.weights = np.ones(self.size, np.float32) if weights is None else weights.astype(np.float32)
        if self.weights.shape != (self.size,):
            raise InputError(f"There are {self.weights.size:,} weights for {self.size:,} features.")
        is_word = pc.match_substring_regex(tables[WORDS].units, r"[^\p{P}[:punct:]]")
        self._is_word = is_word.to_numpy(zero_copy_only=False)

    @classmethod
    def learn(cls, texts: Texts, most: int) -> NgramFeatures:
        """Choose the kinds of n-gram that suit the texts, and keep at most the `most` commonest."""
        size = int(np.ptp(utf8(texts)[1]))
        is_long = size > max(_MANY_BYTES, _LONG_TEXT_BYTES * len(texts))
        if size > _SAMPLE_BYTES and len(texts) > _SAMPLE_TEXTS:
            sample = max(len(texts) * _SAMPLE_BYTES // size, _SAMPLE_TEXTS)
            texts = texts.take(np.random.default_rng(0).choice(len(texts), sample, replace=False))

        def counted(unit: str) -> PatternCounts:
            return PatternCounts(in_parallel(lambda c: _units(words_and_marks(c), unit), text_chunks(texts)))

        counts = {WORDS: counted(WORDS)}
        if len(counts[WORDS].texts["x"]) < 2:
            raise ArgumentError(
                "x", f"has no word to learn from: its {len(texts):,} texts are empty or missing."
            )
        plan = _PHRASES if is_long and counts[WORDS].share_of_rare_units() < _FEW_UNKNOWN_WORDS else _SPELLING
        for unit, patterns in plan.items():
            counts[unit] = counts.get(unit) or counted(unit)
            counts[unit].count(patterns, most)
        least = least_texts(list(counts.values()), most)
        return cls({unit: each.table(least) for unit, each in counts.items()})

    def columns(self, texts: Texts) -> tuple[Ragged, np.ndarray]:
        """The features that each text has, and whether a known word is among them."""
        return self._columns(words_and_marks(texts))

    def encode(self, column: Texts) -> Encoded:
        columns, known = self.columns(column)
        return Encoded(self.rows(columns), known)

    def unknown_tokens(self, texts: Texts) -> Ragged:
        words = words_and_marks(texts)
        return Ragged(self.tables[WORDS].ids(words)["x"] < 0, words.offsets)

    def rows(self, columns: Ragged) -> csr_matrix:
        from scipy.sparse import csr_matrix

        values = _at_unit_length(columns.values, columns.offsets, self.weights)
        offsets = columns.offsets.astype(np.int32)
        return csr_matrix((values, columns.values, offsets), shape=(len(columns), self.size))

    def occurrences(self, words: Tokens) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each pattern, the column of every n-gram found, and the words that its units lie in."""
        starts = iter(self._starts)
        for unit, table in self.tables.items():
            tokens = _units(words, unit)
            begins, ends = tokens.spans.T
            word = np.asarray(words.spans[:, 0].searchsorted(begins, "right") - 1)
            closes_text = tokens.offsets[1:][np.diff(tokens.offsets) > 0] - 1
            word[closes_text] = word[closes_text - 1]
            for (pattern, ids), start in zip(table.ids(tokens).items(), starts, strict=False):
                at = np.flatnonzero(ids >= 0)
                places: np.ndarray = at[:, None] + [step for step, sign in enumerate(pattern) if sign == "x"]
                if len(pattern) > 1:  # a closing edge belongs to the word before it
                    places[:, -1] -= begins[places[:, -1]] == ends[places[:, -1]]
                yield ids[at] + start, word[places]

    def names(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How each column is spelled, and whether it is made of words or characters."""
        names, units = np.empty((2, len(columns)), object)
        blocks = self._starts.searchsorted(columns, "right") - 1
        for block in np.unique(blocks):
            unit, pattern = self._blocks[block]
            separator, edges = _SPELLED[unit]
            chosen = blocks == block
            parts = self.tables[unit].spell(pattern, columns[chosen] - self._starts[block], edges, "*")
            names[chosen], units[chosen] = [separator.join(each) for each in parts], unit
        return names, units

    def have_gaps(self) -> np.ndarray:
        return np.repeat(["_" in pattern for _, pattern in self._blocks], np.diff(self._starts))

    def describe(self) -> str:
        kinds = []
        for unit, table in self.tables.items():
            longest = max(pattern.count("x") for pattern in table.sizes)
            gaps = " with gaps" * any("_" in pattern for pattern in table.sizes)
            kinds.append(f"1 to {longest} {unit}{gaps}")
        return f"{self.size:,} features ({', '.join(kinds)})"

    def state(self) -> dict[str, Any]:
        tables = {unit: table.state() for unit, table in self.tables.items()}
        return {"weights": self.weights, **tables}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> NgramFeatures:
        units = [unit for unit in (WORDS, CHARACTERS) if unit in state]
        return cls({unit: PatternTable.from_state(state[unit]) for unit in units}, state["weights"])

    def __repr__(self) -> str:
        return f"<Features: {self.describe()}>"

    def _columns(self, words: Tokens) -> tuple[Ragged, np.ndarray]:
        ids: list[np.ndarray] = []
        offsets: list[np.ndarray] = []
        for unit, table in self.tables.items():
            tokens = _units(words, unit)
            ids += table.ids(tokens).values()
            offsets += [tokens.offsets] * len(table.sizes)
        columns, rows, known = _distinct(tuple(ids), tuple(offsets), self._starts, self._is_word)
        return Ragged(columns, rows), known


def _units(words: Tokens, unit: str) -> Tokens:
    return between_edges(words, unit == CHARACTERS)


@kernel
def _distinct(
    ids: tuple[np.ndarray, ...], offsets: tuple[np.ndarray, ...], starts: np.ndarray, is_word: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's columns, once each. Unlike `count_ids`, it costs a bit a feature: one text stays quick."""
    room = 1
    for block in range(len(ids)):
        room += len(ids[block])
    columns = np.empty(room, np.int32)
    rows = np.zeros(len(offsets[0]), np.int64)
    known = np.zeros(len(rows) - 1, np.bool_)
    seen = np.zeros(starts[-1] // 8 + 1, np.uint8)
    size = 0
    for row in range(len(known)):
        for block in range(len(ids)):
            for found in ids[block][offsets[block][row] : offsets[block][row + 1]]:
                # Without a branch, which the processor could not predict.
                column = np.uint32(max(found, 0) + starts[block])
                bit = (found >= 0) << (column & 7)
                columns[np.uint64(size)] = column
                size += bit & ~seen[column >> 3] != 0
                seen[column >> 3] |= bit
            if block == 0:
                known[row] = is_word[columns[rows[row] : size]].any()
        for column in columns[rows[row] : size]:
            seen[np.uint32(column) >> 3] = 0
        rows[row + 1] = size
    return columns[:size].copy(), rows, known


@kernel
def _at_unit_length(columns: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    values = np.empty(len(columns), np.float32)
    for row in range(len(offsets) - 1):
        start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        total = 1e-12
        for at in range(start, stop):
            values[at] = weights[np.uint32(columns[at])]
            total += values[at] * values[at]
        values[start:stop] *= np.float32(total**-0.5)
    return values
