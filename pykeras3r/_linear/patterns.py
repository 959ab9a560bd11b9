"""N-grams that may have gaps. A pattern draws one: "xx" is two units in a row, and "x_x" skips one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.checks import invalid
from pykeras3r._core.jit import kernel
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, utf8
from pykeras3r._core.threads import in_parallel
from pykeras3r._text.bags import count_ids
from pykeras3r._text.splitting import Tokens
from pykeras3r._text.tables import ABSENT, PairTable, TokenTable

EDGE = 0  # the id of the empty token


class PatternTable:
    """Numbers the units, under the pattern "x", and the n-grams of each longer pattern, each from 0.

    An n-gram is the pair of its prefix and its last unit. It holds an edge only as its first or last unit.
    """

    def __init__(self, units: Texts, pairs: dict[str, np.ndarray]) -> None:
        self.units, self.pairs = units, pairs
        self._units = _unit_table(units)
        self._pairs = {pattern: PairTable() for pattern in pairs}
        self.sizes = {"x": len(units)}
        for pattern, table in self._pairs.items():
            if not re.fullmatch("x[x_]{0,14}x", pattern) or _prefix(pattern) not in self.sizes:
                raise invalid("pattern", "an earlier pattern with one more unit", pattern)
            table.add(*np.array(pairs[pattern].T, np.int32, order="C"))
            self.sizes[pattern] = table.size

    def ids(self, tokens: Tokens) -> dict[str, np.ndarray]:
        """For each pattern, the id of the n-gram that starts at each unit, or ABSENT."""
        ids = {"x": self._units.find(tokens.data, tokens.spans)}
        for pattern, table in self._pairs.items():
            ids[pattern] = table.find(ids[_prefix(pattern)], _last_units(ids["x"], len(pattern) - 1))
        return ids

    def spell(self, pattern: str, ids: np.ndarray, edges: tuple[str, str], gap: str) -> list[list[str]]:
        """The units of each n-gram, with these stand-ins for its edges and gaps."""
        if pattern == "x":
            return [[unit or edges[0]] for unit in self.units.take(ids).to_pylist()]
        prefixes, last = self.pairs[pattern][ids].T
        gaps = [gap] * (len(pattern) - len(_prefix(pattern)) - 1)
        heads = self.spell(_prefix(pattern), prefixes, edges, gap)
        tails = self.units.take(last).to_pylist()
        return [[*head, *gaps, tail or edges[1]] for head, tail in zip(heads, tails, strict=True)]

    def state(self) -> dict[str, Any]:
        return {"units": self.units, "patterns": list(self.pairs), **self.pairs}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> PatternTable:
        pairs = {pattern: state[pattern] for pattern in state["patterns"]}
        return cls(state["units"], pairs)


class PatternCounts:
    """In how many texts each unit and each n-gram occurs."""

    def __init__(self, chunks: Any) -> None:
        self._units = _unit_table(pa.array([""], pa.large_utf8()))
        self._rows = Ragged.concatenate(
            [Ragged(self._units.add(tokens.data, tokens.spans), tokens.offsets) for tokens in chunks]
        )
        self.texts = {"x": self._count(self._rows.values, self._units.size)}
        self._pairs: dict[str, PairTable] = {}

    def share_of_rare_units(self) -> float:
        """Good and Turing's estimate of the share of a new text's units that are unknown."""
        return float(np.sum(self.texts["x"] == 1) / max(len(self._rows.values), 1))

    def count(self, patterns: Sequence[str], most: int) -> None:
        """Count these patterns too, but only n-grams whose parts could be among the `most` commonest."""
        ids = {"x": self._rows.values}

        def count_one(pattern: str) -> tuple[np.ndarray, np.ndarray]:
            table = self._pairs[pattern]
            found = table.add(ids[_prefix(pattern)], _last_units(ids["x"], len(pattern) - 1))
            return found, self._count(found, table.size)

        waiting = list(patterns)
        while waiting:
            ready = [pattern for pattern in waiting if _prefix(pattern) in ids][:2]
            waiting = [pattern for pattern in waiting if pattern not in ready]
            least = least_texts([self], most)
            needed = {"x", *map(_prefix, ready + waiting)}
            ids = {
                pattern: np.where(np.append(self.texts[pattern] >= least, False)[found], found, ABSENT)
                for pattern, found in ids.items()
                if pattern in needed
            }
            self._pairs.update({pattern: PairTable() for pattern in ready})
            for pattern, (found, texts) in zip(ready, list(in_parallel(count_one, ready)), strict=True):
                ids[pattern], self.texts[pattern] = found, texts

    def table(self, least: int) -> PatternTable:
        """The units and n-grams of at least `least` texts, the commonest first."""
        kept, new_ids = {}, {}
        for pattern, texts in self.texts.items():
            ids = np.flatnonzero(texts >= least)
            kept[pattern] = ids[np.argsort(-texts[ids], kind="stable")]
            new_ids[pattern] = np.zeros(len(texts), np.int32)
            new_ids[pattern][kept[pattern]] = np.arange(len(ids))
        pairs = {}
        for pattern, table in self._pairs.items():
            prefixes, last = table.pairs(kept[pattern]).T
            pairs[pattern] = np.column_stack([new_ids[_prefix(pattern)][prefixes], new_ids["x"][last]])
        return PatternTable(pc.take(self._units.tokens(), kept["x"]), pairs)

    def _count(self, ids: np.ndarray, size: int) -> np.ndarray:
        return np.bincount(count_ids(self._rows.with_values(ids), size).indices, minlength=size)


def least_texts(counts: Sequence[PatternCounts], most: int) -> int:
    """The lowest number of texts that leaves at most `most` n-grams, or else only the very commonest."""
    texts = [each for one in counts for each in one.texts.values()]
    top = max(int(each.max(initial=1)) for each in texts)
    tally = np.sum([np.bincount(each, minlength=top + 1) for each in texts], 0)
    return min(1 + int(np.sum(tally[::-1].cumsum()[:-1] > most)), top)


def _prefix(pattern: str) -> str:
    return pattern[:-1].rstrip("_")


def _unit_table(units: Texts) -> TokenTable:
    table = TokenTable()
    data, offsets = utf8(units)
    table.add(data, np.column_stack([offsets[:-1], offsets[1:]]))
    return table


@kernel
def _last_units(units: np.ndarray, distance: int) -> np.ndarray:
    """The unit `distance` after each one, or ABSENT where no n-gram spans the two."""
    last = np.full(len(units), ABSENT, np.int32)
    edge = -1
    for at in range(len(units)):
        start = at - distance
        if start >= max(edge, 0) and (distance > 1 or units[start] != EDGE or units[at] != EDGE):
            last[start] = units[at]
        if units[at] == EDGE:
            edge = at
    return last
