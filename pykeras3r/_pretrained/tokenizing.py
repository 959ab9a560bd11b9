"""From a text to the windows of ids that a transformer reads."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.errors import InputError

_CHARACTERS_A_TOKEN = 32  # far more than texts have, so cutting by it loses no token that would be read


class Tokenized(NamedTuple):
    windows: list[list[int]]
    is_known: bool  # most of its tokens are in the vocabulary
    is_cut: bool


class Windows:
    """Each window has the marks of a text's start and end, and the prefix."""

    def __init__(self, tokenizer: bytes, window: int, prefix: str, lowers: bool) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._prefix, self._lowers = prefix, lowers
        self._lead = len(self._tokenizer.encode(prefix.strip())) - 1
        self.room = window - self._lead - 1
        if self._lead < 1 or self.room < 1:
            raise ValueError("its tokenizer marks no start and end, or its prefix leaves no room for a text")
        self._unknown = {self._tokenizer.token_to_id(name) for name in ("[UNK]", "<unk>")}

    @property
    def largest_id(self) -> int:
        return max(*self._tokenizer.encode("").ids, self._tokenizer.get_vocab_size() - 1)

    def __call__(self, text: str, most: int | None) -> Tokenized:
        """Of a longer text, `most` tokens are kept: half from its start and half from its end."""
        text = text.strip().lower() if self._lowers else text.strip()
        reach = (most or np.inf) * _CHARACTERS_A_TOKEN
        if is_cut := len(text) > reach:
            text = f"{text[: int(reach) // 2]} {text[-int(reach) // 2 :]}"
        elif len(text) > limits.ENCODED_CHARACTERS:
            raise InputError(
                f"A text has {len(text):,} characters, past the limit of {limits.ENCODED_CHARACTERS:,} for a "
                "pretrained encoder. Split it, or read its start and its end with `max_tokens=512`."
            )
        ids = self._tokenizer.encode((self._prefix + text).strip()).ids
        lead, body, end = ids[:-1][: self._lead], ids[self._lead : -1], ids[-1:]
        if most and len(body) > most:
            body, is_cut = body[: most // 2] + body[most // 2 - most :], True
        # Of like size, since a short last window would be read without its context.
        count = -(-len(body) // self.room) or 1
        ends = [len(body) * index // count for index in range(count + 1)]
        windows = [lead + body[start:stop] + end for start, stop in pairwise(ends)]
        return Tokenized(windows, 2 * sum(map(self._unknown.__contains__, body)) < len(body), is_cut)
