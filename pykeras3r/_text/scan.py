"""Compiled loops over UTF-8 bytes: finding tokens, and finding, deleting or replacing characters."""

from __future__ import annotations

import numpy as np
from numba import uint64

from pykeras3r._core.jit import inlined, kernel
from pykeras3r._text.characters import EXTENDER, FLAG_LETTER, JOINER, SOLO, SPACE


@inlined
def _character(data: np.ndarray, at: int, flags: np.ndarray) -> tuple[int, int]:
    """The flags and the byte length of the character at `at`."""
    lead = np.int64(data[uint64(at)])  # an unsigned index skips the check for a negative one
    if lead < 0x80:
        return flags[uint64(lead)], 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0xFF >> (size + 1))
    for step in range(1, size):
        point = point << 6 | data[at + step] & 0x3F
    return (flags[point] if point < len(flags) else np.uint8(0)), size  # type: ignore[return-value]


@kernel
def find_words(
    data: np.ndarray, offsets: np.ndarray, flags: np.ndarray, solo: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """The (start, stop) of the first `most` words of each text, and where each text's words begin.

    A character with a flag in `solo` is a word of its own.
    """
    edges = np.empty(2 * (offsets[-1] - offsets[0]) + 1, np.int64)  # starts and stops, in turn
    rows = np.zeros(len(offsets), np.int64)
    for row in range(len(offsets) - 1):
        at, end, found = offsets[row], offsets[row + 1], 2 * rows[row]
        full, before, glue = found + 2 * min(most, end - at), SPACE, 0
        while at < end and found < full:
            flag, size = _character(data, at, flags)
            if before & solo & SOLO and flag & (EXTENDER | glue):
                glue = SOLO if flag & JOINER else 0
            else:
                # Each place is written, but only an edge is kept: a branch would often be guessed wrong.
                is_edge = (before | flag) & (SPACE | solo) != 0
                edges[uint64(found)] = at
                found += is_edge & (before & SPACE == 0)
                edges[uint64(found)] = at
                found += is_edge & (flag & SPACE == 0)
                before, glue = flag, flag & FLAG_LETTER
            at += size
        edges[found] = end
        rows[row + 1] = min(found + 1, full) // 2
    return edges[: 2 * rows[-1]].reshape(-1, 2), rows


@kernel
def find_characters(data: np.ndarray, offsets: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """As `find_words`, for single characters."""
    spans = np.empty((offsets[-1] - offsets[0], 2), np.int64)
    rows = np.zeros(len(offsets), np.int64)
    found = 0
    for row in range(len(offsets) - 1):
        at, end, full = offsets[row], offsets[row + 1], found + most
        while at < end and found < full:
            spans[found, 0] = at
            at += 1
            while at < end and data[at] & 0xC0 == 0x80:
                at += 1
            spans[found, 1] = at
            found += 1
        rows[row + 1] = found
    return spans[:found], rows


@kernel
def replace_flagged(
    data: np.ndarray, offsets: np.ndarray, flags: np.ndarray, flag: int, replacement: int
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each character that has `flag` by one byte, or by nothing if `replacement` is negative."""
    result = np.empty(offsets[-1] - offsets[0], np.uint8)
    rows = np.zeros(len(offsets), np.int64)
    size, kept = 0, int(replacement >= 0)
    for row in range(len(offsets) - 1):
        at, end = offsets[row], offsets[row + 1]
        while at < end:
            found, length = _character(data, at, flags)
            hit = found & flag != 0
            result[uint64(size)] = replacement if hit else data[uint64(at)]
            if length > 1 and not hit:
                for step in range(1, length):
                    result[size + step] = data[at + step]
            size += kept if hit else length
            at += length
        rows[row + 1] = size
    return result[:size], rows


@kernel
def has_flagged(data: np.ndarray, offsets: np.ndarray, flags: np.ndarray, flag: int) -> np.ndarray:
    """Whether each text has a character with `flag`, which no ASCII character has."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for row in range(len(found)):
        text, bits, at = data[offsets[row] : offsets[row + 1]], np.uint8(0), 0
        for index in range(len(text)):
            bits |= text[index]
        while bits >= 0x80 and at < len(text) and not found[row]:
            own, size = _character(text, at, flags)
            found[row], at = own & flag != 0, at + size
    return found
