"""From texts to token ids, as a vectorizer does it, in stock TensorFlow ops."""

from __future__ import annotations

import numpy as np
import tensorflow as tf

from pykeras3r._core.texts import Texts
from pykeras3r._export.cleaning import clean, flagged
from pykeras3r._export.unicode import nfc
from pykeras3r._text.characters import EXTENDER, FLAG_LETTER, JOINER, SOLO, SPACE, character_flags
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer
from pykeras3r._text.vocabulary import FIRST_ID, UNKNOWN_ID


class TokenIds(tf.Module):
    def __init__(self, vectorizer: Vectorizer) -> None:
        super().__init__()
        self._cleaning, self._options = vectorizer.cleaning, vectorizer.options
        self.ids = numbering(vectorizer.vocabulary.tokens, FIRST_ID, UNKNOWN_ID)

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        options = self._options
        texts = clean(nfc(texts) if options.unicode else texts, self._cleaning, options.unicode)
        if options.split == "whitespace":
            tokens = tf.strings.split(
                spaced(texts, character_flags(True), SOLO) if options.unicode else texts
            )
        elif options.split == "character":
            tokens = tf.strings.unicode_split(texts, "UTF-8")
        else:
            tokens = tf.ragged.boolean_mask(texts[:, None], texts[:, None] != "")
        if options.ngrams != (1,):
            tokens = tf.strings.ngrams(tokens, list(options.ngrams))
        return tokens.with_values(self.ids.lookup(tokens.values))[:, : options.output_sequence_length]


def bags(ids: tf.RaggedTensor, vectorizer: Vectorizer, bag: BagOfWords | None = None) -> tf.Tensor:
    """The vectorizer's own bags, or those of a layer that counts its ids."""
    size, first = (bag.size, int(bag.drop_padding)) if bag else (vectorizer.size, UNKNOWN_ID)
    cells = tf.stack([ids.value_rowids(), tf.cast(ids.values, tf.int64)], 1)
    counts = tf.scatter_nd(cells, tf.ones_like(ids.values, tf.float32), [ids.nrows(), first + size])[
        :, first:
    ]
    if (bag or vectorizer.options).output_mode == "multi_hot":
        return tf.minimum(counts, 1)
    weights = vectorizer.idf_weights
    return counts if weights is None else counts * tf.pad(weights, [[0, size - len(weights)]])


def numbering(keys: Texts | np.ndarray, first: int, default: int) -> tf.lookup.StaticHashTable:
    """A table that numbers tokens, or integers, from `first`."""
    column = tf.constant(keys) if isinstance(keys, np.ndarray) else tf.constant(keys.to_pylist(), tf.string)
    numbers = np.arange(first, first + len(keys), dtype=np.int64)
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(column, numbers), default)


def spaced(texts: tf.Tensor, flags: np.ndarray, solo: int) -> tf.Tensor:
    """Texts with plain spaces between all the words that `scan.find_words` finds."""
    letter, symbol = flagged(flags, FLAG_LETTER), flagged(flags, SOLO)
    cluster = (
        f"(?:{letter}{letter}|{symbol})(?:{flagged(flags, JOINER)}{symbol}?|{flagged(flags, EXTENDER)})*"
    )
    return tf.strings.regex_replace(
        with_plain_spaces(texts, flags), f"{cluster}|{flagged(flags, solo)}", r" \0 "
    )


def with_plain_spaces(texts: tf.Tensor, flags: np.ndarray) -> tf.Tensor:
    return tf.strings.regex_replace(texts, f"{flagged(flags, SPACE)}+", " ")
