"""A learned vocabulary of word pieces that can spell any text, and give it back exactly."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sentencepiece

from pykeras3r._core.checks import invalid
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, utf8
from pykeras3r._text.counting import UNKNOWN
from pykeras3r._text.vocabulary import FIRST_ID, PADDING_ID, UNKNOWN_ID

DEFAULT_SIZE = 8000
_LONGEST_WORD = 1000
_SPACE_MARK = "▁"


class Subwords:
    """SentencePiece pieces. None crosses a space, so each distinct word is learned from and encoded once."""

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.tokens = pa.array(
            self._pieces.id_to_piece(list(range(FIRST_ID, len(self._pieces)))), pa.large_utf8()
        )
        self._mark_as_bytes = [self._pieces.piece_to_id(f"<0x{byte:02X}>") for byte in _SPACE_MARK.encode()]

    @classmethod
    def learn(cls, words: pa.Table, size: int) -> Subwords:
        """Learn at most `size` pieces from the columns token and count."""
        counted = zip(words["token"].to_pylist(), words["count"].to_pylist(), strict=True)
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(f" {word[:_LONGEST_WORD]}\t{count}" for word, count in counted),
                input_format="tsv",
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=True,
                normalization_rule_name="identity",
                add_dummy_prefix=False,
                remove_extra_whitespaces=False,
                pad_id=PADDING_ID,
                unk_id=UNKNOWN_ID,
                unk_surface=UNKNOWN,
                bos_id=-1,
                eos_id=-1,
                minloglevel=3,
            )
        except (RuntimeError, ValueError) as error:
            rule = "large enough for 258 fixed pieces and one for each common character of the texts"
            raise invalid("max_tokens", rule, size, "Raise it.") from error
        return cls(model.getvalue())

    def encode(self, texts: Texts, most: int | None = None) -> Ragged:
        words = pc.split_pattern(pc.if_else(np.diff(utf8(texts)[1]) > 0, texts, None), " ")
        distinct = words.flatten().dictionary_encode()
        pieces = Ragged.from_rows(self._encode_words(distinct.dictionary.to_pylist()))
        pieces = pieces[distinct.indices.to_numpy()]
        return Ragged(pieces.values, pieces.offsets[words.offsets.to_numpy()]).head(most)

    def decode(self, ids: Ragged) -> list[str]:
        return [self._pieces.decode(row.tolist()).removeprefix(" ") for row in ids.rows()]

    def is_known(self, ids: np.ndarray) -> np.ndarray:
        """A space, or a character that had to be spelled in bytes, tells the model nothing."""
        return (ids >= FIRST_ID + 256) & (ids != self._pieces.piece_to_id(_SPACE_MARK))

    def state(self) -> dict[str, Any]:
        return {"subwords": np.frombuffer(self._model, np.uint8)}

    def _encode_words(self, words: list[str]) -> list[list[int]]:
        encoded = self._pieces.encode([f" {word}" for word in words], num_threads=1) if words else []
        for index, word in enumerate(words):
            # SentencePiece writes a space as this sign, so the sign itself is spelled in bytes.
            if _SPACE_MARK in word:
                first, *rest = self._pieces.encode(f" {word}".split(_SPACE_MARK), num_threads=1)
                encoded[index] = first + [piece for part in rest for piece in self._mark_as_bytes + part]
        return encoded
