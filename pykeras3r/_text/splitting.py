"""Texts into tokens, which stay where they are in the texts' buffer."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pykeras3r._core.texts import Texts, utf8
from pykeras3r._text import scan
from pykeras3r._text.characters import SOLO, flags_for

_ALL = 2**62


class Tokens(NamedTuple):
    """Text `i` has the tokens `spans[offsets[i]:offsets[i + 1]]`, each a (start, stop) in `data`."""

    data: np.ndarray
    spans: np.ndarray
    offsets: np.ndarray


def split_words(texts: Texts, unicode: bool = True, most: int | None = None, solo: int = SOLO) -> Tokens:
    data, offsets = utf8(texts)
    return Tokens(
        data, *scan.find_words(data, offsets, flags_for(data, offsets, unicode), solo, most or _ALL)
    )


def split_characters(texts: Texts, most: int | None = None) -> Tokens:
    data, offsets = utf8(texts)
    return Tokens(data, *scan.find_characters(data, offsets, most or _ALL))


def split_nothing(texts: Texts) -> Tokens:
    """Each text is one token, and an empty one has none."""
    data, offsets = utf8(texts)
    filled = offsets[1:] > offsets[:-1]
    spans = np.column_stack([offsets[:-1], offsets[1:]])[filled]
    return Tokens(data, spans, np.concatenate([[0], np.cumsum(filled)]))


def split(texts: Texts, how: str | None, unicode: bool, most: int | None = None) -> Tokens:
    if how == "whitespace":
        return split_words(texts, unicode, most)
    return split_characters(texts, most) if how == "character" else split_nothing(texts)
