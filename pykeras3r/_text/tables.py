"""Exact hash tables that number tokens and pairs in the order in which they first appear."""

from __future__ import annotations

import numpy as np
from numba import uint64

from pykeras3r._core.jit import inlined, kernel, subroutine
from pykeras3r._core.texts import Texts, from_utf8

ABSENT = -1
_BLOCK = 2**15  # keys added between two checks for room
_MIX = np.uint64(0x9E3779B97F4A7C15)


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """`array` with room for `size` rows, the new ones zero."""
    if size <= len(array):
        return array
    larger = np.zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def _slots_for(keys: int) -> int:
    return 1 << (keys + keys // 2).bit_length()


class TokenTable:
    """Byte strings, given as (start, stop) spans of a buffer, to consecutive ids."""

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full(1, ABSENT, np.int32)
        self._data = np.zeros(8, np.uint8)
        self._offsets = np.zeros(1, np.int64)

    def add(self, data: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """The id of each span; new ones get the next ids."""
        data, ids = _at_least_eight(data), np.empty(len(spans), np.int32)
        for start in range(0, len(spans), _BLOCK):
            block = spans[start : start + _BLOCK]
            self._reserve(len(block), int(block[-1, 1] - block[0, 0]))
            self.size = _look_up_tokens(
                self._slots, self._data, self._offsets, self.size, data, block, True, ids[start:]
            )
        return ids

    def find(self, data: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """The id of each span, or ABSENT. Several threads may do this at once."""
        data, ids = _at_least_eight(data), np.empty(len(spans), np.int32)
        _look_up_tokens(self._slots, self._data, self._offsets, self.size, data, spans, False, ids)
        return ids

    def tokens(self) -> Texts:
        return from_utf8(self._data, self._offsets[: self.size + 1])

    def _reserve(self, tokens: int, size: int) -> None:
        self._data = grown(self._data, self._offsets[self.size] + size)
        self._offsets = grown(self._offsets, self.size + tokens + 1)
        if (slots := _slots_for(2 * (self.size + tokens))) > len(self._slots):
            self._slots = np.full(slots, ABSENT, np.int32)
            known, bounds = self._data.view(), self._offsets[: self.size + 1]
            known.flags.writeable = False
            spans = np.column_stack([bounds[:-1], bounds[1:]])
            ids = np.empty(self.size, np.int32)
            _look_up_tokens(self._slots, self._data, self._offsets, 0, known, spans, True, ids)


class PairTable:
    """Pairs of ids to consecutive ids. A pair with an ABSENT half is ABSENT."""

    def __init__(self) -> None:
        self.size = 0
        self._slots = np.full((1, 3), ABSENT, np.int32)  # left, right, id: one cache miss a look-up

    def add(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        ids = np.empty(len(left), np.int32)
        for start in range(0, len(left), _BLOCK):
            block = slice(start, start + _BLOCK)
            if (slots := _slots_for(self.size + len(ids[block]))) > len(self._slots):
                self._slots = _moved_pairs(self._slots, np.full((slots, 3), ABSENT, np.int32))
            self.size = _look_up_pairs(self._slots, self.size, left[block], right[block], True, ids[block])
        return ids

    def find(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        ids = np.empty(len(left), np.int32)
        _look_up_pairs(self._slots, self.size, left, right, False, ids)
        return ids

    def pairs(self, ids: np.ndarray) -> np.ndarray:
        """The (left, right) behind each id."""
        used = np.flatnonzero(self._slots[:, 2] != ABSENT)
        slot_of = np.empty(self.size, np.int64)
        slot_of[self._slots[used, 2]] = used
        return self._slots[slot_of[ids], :2]


def _at_least_eight(data: np.ndarray) -> np.ndarray:
    return data if len(data) >= 8 else np.frombuffer(data.tobytes().ljust(8), np.uint8)


@subroutine
def _mixed(code: int) -> int:
    product = code * _MIX
    return product ^ product >> uint64(32)


@subroutine
def _eight_bytes(data: np.ndarray, at: int, most: int) -> int:
    """Up to eight bytes as one number, in one load. Most tokens fit, so no loop depends on their length."""
    start, word = uint64(min(at, len(data) - 8)), uint64(0)
    for step in range(8):
        word |= uint64(data[start + uint64(step)]) << uint64(8 * step)
    # Each shift is made in two halves, since one by all 64 bits, for an empty token, is undefined.
    before, after = uint64(4) * (uint64(at) - start), uint64(32 - 4 * min(most, 8))
    return word >> before >> before << after << after


@kernel
def _look_up_tokens(
    slots: np.ndarray,
    keys: np.ndarray,
    bounds: np.ndarray,
    size: int,
    data: np.ndarray,
    spans: np.ndarray,
    add: bool,
    ids: np.ndarray,
) -> int:
    mask = uint64(len(slots) - 1)
    for index in range(len(spans)):
        start, length = spans[index, 0], spans[index, 1] - spans[index, 0]
        head = _eight_bytes(data, start, length)
        code, step = head ^ uint64(length), 8
        while step < length:
            code = _mixed(code) ^ _eight_bytes(data, start + step, length - step)
            step += 8
        slot = _mixed(_mixed(code)) & mask
        found = slots[slot]
        while found != ABSENT:
            first = bounds[uint64(found)]
            if bounds[uint64(found + 1)] - first == length and _eight_bytes(keys, first, length) == head:
                step = 8
                while step < length and keys[uint64(first + step)] == data[uint64(start + step)]:
                    step += 1
                if step >= length:
                    break
            slot = (slot + uint64(1)) & mask
            found = slots[slot]
        if found == ABSENT and add:
            slots[slot] = size
            found = slots[slot]
            for step in range(length):
                keys[bounds[size] + step] = data[start + step]
            bounds[size + 1] = bounds[size] + length
            size += 1
        ids[index] = found
    return size


@inlined
def _slot_of_pair(slots: np.ndarray, left: int, right: int) -> int:
    mask = uint64(len(slots) - 1)
    slot = _mixed(_mixed(uint64(left) << uint64(32) | uint64(right))) & mask
    while slots[slot, 2] != ABSENT and (slots[slot, 0] != left or slots[slot, 1] != right):
        slot = (slot + uint64(1)) & mask
    return slot


@kernel
def _look_up_pairs(
    slots: np.ndarray, size: int, left: np.ndarray, right: np.ndarray, add: bool, ids: np.ndarray
) -> int:
    for index in range(len(left)):
        if left[index] == ABSENT or right[index] == ABSENT:
            ids[index] = ABSENT
            continue
        slot = _slot_of_pair(slots, left[index], right[index])
        if add and slots[slot, 2] == ABSENT:
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = left[index], right[index], size
            size += 1
        ids[index] = slots[slot, 2]
    return size


@kernel
def _moved_pairs(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    for index in range(len(old)):
        if old[index, 2] != ABSENT:
            slot = _slot_of_pair(new, old[index, 0], old[index, 1])
            new[slot, 0], new[slot, 1], new[slot, 2] = old[index, 0], old[index, 1], old[index, 2]
    return new
