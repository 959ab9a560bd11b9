"""All of a pretrained encoder but its weights: how it is set, and the ids that it reads of a text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import Data, one_of, whole_or_none
from pykeras3r._core.encoded import Encoded, Space
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, as_texts, utf8
from pykeras3r._pretrained.checkpoint import POOLINGS
from pykeras3r._pretrained.tokenizing import Windows
from pykeras3r._pretrained.transformer import Transformer

_LONGEST_TRIED = 10


@dataclass(frozen=True)
class Settings:
    name: str
    revision: str | None  # None for a folder
    licence: str | None
    pooling: str
    normalizes: bool
    prefix: str
    lowers: bool
    max_tokens: int | None
    blocks: Sequence[int] = (-1,)  # whose pooled outputs stand side by side
    is_tuned: bool = False


class PretrainedIds(Pickled):
    """For the Keras form, which reads one window. Each id is the tokenizer's plus 1, so that 0 can pad."""

    takes_texts = True
    piece_bytes = 2**16

    def __init__(
        self, settings: Settings, transformer: Transformer, tokenizer: bytes, windows: Windows | None = None
    ) -> None:
        one_of("pooling", settings.pooling, POOLINGS)
        whole_or_none("max_tokens", settings.max_tokens, 2, limits.SEQUENCE_LENGTH)
        blocks = {range(transformer.depth)[block] for block in settings.blocks}
        if not blocks or len(blocks) < len(settings.blocks):
            raise ValueError(f"the blocks {settings.blocks} are not different ones")
        self.settings, self.transformer, self.tokenizer = settings, transformer, tokenizer
        self.windows = windows or Windows(tokenizer, transformer.window, settings.prefix, settings.lowers)
        if self.windows.largest_id >= transformer.vocabulary:
            raise ValueError("its tokenizer has more tokens than it has vectors")
        self.space = Space((None,), transformer.vocabulary + 1)

    def with_settings(self, settings: Settings) -> PretrainedIds:
        """A large tokenizer takes a second to read, so it is shared."""
        windows = self.windows if settings.prefix == self.settings.prefix else None
        return PretrainedIds(settings, self.transformer, self.tokenizer, windows)

    @property
    def tokens_in_a_window(self) -> int:
        return min(self.settings.max_tokens or self.windows.room, self.windows.room)

    def __call__(self, texts: Data) -> np.ndarray:
        """A padded row for each text, as the stock Keras network takes them."""
        return self.rows(as_texts(texts))[0].padded()

    def encode(self, column: Texts) -> Encoded:
        return Encoded(*self.rows(column))

    def rows(self, texts: Texts) -> tuple[Ragged, np.ndarray]:
        """With whether it knows most of each text's tokens."""
        found = [self.windows(text, self.tokens_in_a_window) for text in texts.fill_null("").to_pylist()]
        ids = Ragged.from_rows([each.windows[0] for each in found])
        return ids.with_values(ids.values + 1), np.array([each.is_known for each in found], bool)

    def cuts_any(self, texts: Texts) -> bool:
        longest = texts.take(np.argsort(np.diff(utf8(texts)[1]))[-_LONGEST_TRIED:])
        return any(self.windows(text, self.settings.max_tokens).is_cut for text in longest.to_pylist())

    def state(self) -> State:
        parts = {"settings": dict(vars(self.settings)), "transformer": dict(vars(self.transformer))}
        return parts | {"tokenizer": np.frombuffer(self.tokenizer, np.uint8)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings, transformer = Settings(**state["settings"]), Transformer(**state["transformer"])
        return cls(settings, transformer, state["tokenizer"].tobytes())

    def __repr__(self) -> str:
        return (
            f"<Ids of {self.settings.name}: up to {self.tokens_in_a_window} tokens, from both ends of a text>"
        )
