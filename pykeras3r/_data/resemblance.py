"""Gathering the texts that share most of their wording, with bounded work for each."""

from __future__ import annotations

import numpy as np
from numba import uint64

from pykeras3r._core.jit import kernel, subroutine
from pykeras3r._text.sketching import SHINGLES

_NEIGHBOURS, _VOTES = 8, 3  # the texts looked at for each shingle, and the shingles that make one a candidate
_EDIT, _LONG = 6, 14  # shingles: the most that a word or two change, and those of a long text
_EVIDENCE, _EDIT_EVIDENCE = 2.4, 1.6  # the least weight to share; four shingles of two texts alone have 2.8
_OF_ONE, _OF_OTHER = 0.75, 0.4  # the least that it is of each text's weight
_WORD, _PHRASE = 4, 6  # shingles: those that one word changes, and the fewest that must stay
_RARE = 0.3  # the weight of a shingle that 11 texts have
_BOILERPLATE = 0.2  # the weight of a shingle that 25 texts have


def leaders(sketches: np.ndarray) -> np.ndarray:
    """For each sketch, the position of the shortest one of its group."""
    order = np.argsort(sketches["length"], kind="stable")
    sketches = sketches[order]
    postings = _postings(sketches)
    postings.sort()
    found = np.empty_like(order)
    found[order] = order[_gather(sketches, postings)]
    return found


@kernel
def _postings(sketches: np.ndarray) -> np.ndarray:
    """Each shingle in the high half of a number, and its row in the low half."""
    postings, at = np.empty(sketches["kept"].sum(), np.uint64), 0
    for row in range(len(sketches)):
        for slot in range(sketches[row].kept):
            postings[at] = uint64(sketches[row].shingles[slot]) << uint64(32) | uint64(row)
            at += 1
    return postings


@kernel
def _gather(sketches: np.ndarray, postings: np.ndarray) -> np.ndarray:
    """A text joins a group if it resembles the leader, or a text that does. So no chain grows long."""
    count, rows = len(sketches), postings.astype(np.uint32)
    # For each shingle of each text: its place in the postings, and how many texts have it before and in all.
    index, filled, start = np.empty((count, SHINGLES, 3), np.uint32), np.zeros(count, np.uint8), 0
    for stop in range(1, len(postings) + 1):
        if stop == len(postings) or (postings[stop] ^ postings[start]) >> uint64(32):
            for at in range(start, stop):
                row, slot = rows[at], filled[rows[at]]
                index[row, slot, 0], index[row, slot, 1], index[row, slot, 2] = at, at - start, stop - start
                filled[row] += 1
            start = stop
    leader, is_near_leader = np.arange(count), np.ones(count, np.bool_)
    voter, votes = np.full(count, -1), np.zeros(count, np.uint8)
    for row in range(count):
        for slot in range(sketches[row].kept):
            for back in range(min(int(index[row, slot, 1]), _NEIGHBOURS), 0, -1):
                other = np.int64(rows[index[row, slot, 0] - back])
                votes[other], voter[other] = votes[other] * (voter[other] == row) + 1, row
                if votes[other] != _VOTES or (leader[row] != row and is_near_leader[row]):
                    continue
                if _resemble(sketches, index, row, leader[other]):
                    leader[row], is_near_leader[row] = leader[other], True
                elif (
                    is_near_leader[other]
                    and leader[other] != other
                    and _resemble(sketches, index, row, other)
                ):
                    leader[row], is_near_leader[row] = leader[other], False
    return leader


@subroutine
def _resemble(sketches: np.ndarray, index: np.ndarray, row: int, other: int) -> bool:
    """A shingle weighs less the more texts have it, so that a common phrase or footer makes no copies."""
    one, two = sketches[row], sketches[other]
    i, j, matches, shared, only_one, only_two = 0, 0, 0, 0.0, 0.0, 0.0
    odd, rarest = 0, 0.0  # the shingles of one text alone that are no boilerplate; the heaviest shared one
    # A full sketch says nothing about the hashes past its last.
    while max(i, j) < SHINGLES and (i < one.kept or j < two.kept):
        first = np.int64(one.shingles[i]) if i < one.kept else 2**32
        second = np.int64(two.shingles[j]) if j < two.kept else 2**32
        weight = 1 / np.sqrt(np.float32(index[row, i, 2] if first <= second else index[other, j, 2]))
        shared += weight * (first == second)
        only_one += weight * (first < second)
        only_two += weight * (first > second)
        odd += first != second and weight > _BOILERPLATE
        rarest = max(rarest, weight * (first == second))
        i, j, matches = i + int(first <= second), j + int(first >= second), matches + int(first == second)
    flipped, edit = one.parity ^ two.parity, 0
    while flipped:
        flipped, edit = flipped & (flipped - uint64(1)), edit + 1
    edit = max(edit, i + j - 2 * matches)
    if edit <= min(_EDIT, matches + 1) and (matches >= _LONG or shared >= _EDIT_EVIDENCE):
        return True
    if rarest < _RARE and edit <= _WORD and matches >= _PHRASE:  # many copies make their own wording common
        return True
    # A short text is outweighed by a stock phrase that is added to it.
    if rarest >= _RARE and one.kept < SHINGLES and odd <= 2 and min(only_one, only_two) == 0:
        return True
    # The sample of a long text that is mostly boilerplate may miss the part that is its own.
    if one.kept == SHINGLES and shared < _BOILERPLATE * matches:
        return False
    least, most = min(only_one, only_two), max(only_one, only_two)
    return shared >= max(_EVIDENCE, _OF_ONE * (shared + least), _OF_OTHER * (shared + most))
