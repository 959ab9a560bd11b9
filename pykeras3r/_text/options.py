"""A vectorizer's settings, checked once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import invalid, one_of, whole, whole_or_none

_SPELLINGS = {"tf-idf": "tf_idf", "binary": "multi_hot"}


@dataclass
class Options:
    max_tokens: int | None
    split: str | None
    ngrams: tuple[int, ...]
    output_mode: str
    output_sequence_length: int | None
    pad_to_max_tokens: bool
    sparse: bool
    ragged: bool
    unicode: bool
    name: str | None

    def __post_init__(self) -> None:
        if callable(self.split):
            fix = 'To split elsewhere, put a space there first: `standardize=text_replace(",", " ")`.'
            raise invalid("split", "a name, since a function cannot be saved with the model", self.split, fix)
        one_of("split", self.split, ("whitespace", "character", "subword", None))
        mode = _SPELLINGS.get(self.output_mode, self.output_mode)
        self.output_mode = one_of("output_mode", mode, ("int", "multi_hot", "count", "tf_idf"))
        self.max_tokens = whole_or_none("max_tokens", self.max_tokens, self.reserved + 1, limits.VOCABULARY)
        self.output_sequence_length = whole_or_none(
            "output_sequence_length", self.output_sequence_length, 1, limits.SEQUENCE_LENGTH
        )
        self.ngrams = _widths(self.ngrams)
        if self.ngrams != (1,) and self.split in (None, "subword"):
            raise invalid("ngrams", f"left out with `split={self.split!r}`", self.ngrams)
        if self.pad_to_max_tokens and self.max_tokens is None:
            raise invalid("max_tokens", "set with `pad_to_max_tokens=True`", None)
        for name in ("sparse",) if self.gives_ids else ("output_sequence_length", "ragged"):
            if getattr(self, name):
                raise invalid(name, f"left out with `output_mode={mode!r}`", getattr(self, name))

    @property
    def gives_ids(self) -> bool:
        return self.output_mode == "int"

    @property
    def reserved(self) -> int:
        """Places before the first token: padding and the unknown token, or in a bag only the latter."""
        return 2 if self.gives_ids else 1


def _widths(ngrams: Any) -> tuple[int, ...]:
    if not isinstance(ngrams, list | tuple | range | np.ndarray):
        return tuple(range(1, whole("ngrams", 1 if ngrams is None else ngrams, 1, limits.NGRAM_WIDTH) + 1))
    widths = tuple(whole("ngrams", width, 1, limits.NGRAM_WIDTH) for width in ngrams)
    if not widths or len(set(widths)) < len(widths):
        raise invalid("ngrams", "one or more different widths", ngrams)
    return widths
