"""The words or the characters of texts, between edges that n-grams can include."""

from __future__ import annotations

import functools

import numpy as np
import pyarrow.compute as pc

from pykeras3r._core.jit import kernel
from pykeras3r._core.texts import Texts, utf8
from pykeras3r._text.characters import PUNCTUATION, SOLO, character_flags
from pykeras3r._text.operations import lower, normalize
from pykeras3r._text.scan import find_words
from pykeras3r._text.splitting import Tokens

_APOSTROPHES = "'\u2019"


def words_and_marks(texts: Texts, clean: bool = True) -> Tokens:
    """Words, and each punctuation mark but the apostrophe. Of NFC text, cleaning keeps their number."""
    data, offsets = utf8(texts)
    unicode = bool(data[offsets[0] : offsets[-1]].max(initial=0) > 127)
    if clean:
        if unicode:
            texts = pc.replace_substring(normalize(texts), _APOSTROPHES[1], _APOSTROPHES[0])
        data, offsets = utf8(lower(texts, unicode))
    return Tokens(data, *find_words(data, offsets, _flags(unicode), SOLO | PUNCTUATION, len(data)))


def between_edges(words: Tokens, characters: bool) -> Tokens:
    """Each text's words, or its characters, with an empty token at both ends.

    Among characters, one also stands for each stretch of white space.
    """
    return Tokens(words.data, *_between_edges(*words, characters))


@functools.cache
def _flags(unicode: bool) -> np.ndarray:
    flags = character_flags(unicode).copy()
    flags[[point for point in map(ord, _APOSTROPHES) if point < len(flags)]] = 0
    return flags


@kernel
def _between_edges(
    data: np.ndarray, words: np.ndarray, offsets: np.ndarray, characters: bool
) -> tuple[np.ndarray, np.ndarray]:
    room = words[-1, 1] - words[0, 0] if characters and len(words) else len(words)
    spans = np.empty((room + 2 * len(offsets), 2), np.int64)
    rows = np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        first, stop = offsets[row], 0
        for word in range(first, offsets[row + 1]):
            start = words[word, 0]
            if word == first or (characters and start > stop):
                spans[size, 0], spans[size, 1] = start, start
                size += 1
            stop = words[word, 1]
            if characters:
                for at in range(start + 1, stop):
                    if data[at] & 0xC0 != 0x80:
                        spans[size, 0], spans[size, 1] = start, at
                        size += 1
                        start = at
            spans[size, 0], spans[size, 1] = start, stop
            size += 1
        if size > rows[row]:
            spans[size, 0], spans[size, 1] = stop, stop
            size += 1
        rows[row + 1] = size
    return spans[:size], rows
