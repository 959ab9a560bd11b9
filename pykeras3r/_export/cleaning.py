"""The steps of `_text/operations.py`, in stock TensorFlow ops."""

from __future__ import annotations

import html
import html.entities
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from pykeras3r._core.errors import InputError
from pykeras3r._export import unicode as unicode_ops
from pykeras3r._text.characters import PUNCTUATION, character_flags
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.operations import HTML_MARKUP, matches_inside_characters

_CUT = b"\xff"  # a byte that UTF-8 never holds
_NUMBER_DIGITS = 8  # more than any code point has
_NAMES = sorted(html.entities.html5, key=len, reverse=True)
_ENTITY = f"&(?:#[0-9]+;?|#[xX][0-9a-fA-F]+;?|{'|'.join(_NAMES)})"


def clean(texts: tf.Tensor, cleaning: Cleaning, unicode: bool) -> tf.Tensor:
    for step in cleaning.steps:
        arguments = dict(step)
        name = arguments.pop("step")
        if name not in _STEPS:
            raise InputError(f"The cleaning step {name!r} cannot be exported: TensorFlow has no op for it.")
        if name in ("lower", "strip_punctuation"):
            arguments.setdefault("unicode", unicode)
        texts = _STEPS[name](texts, **arguments)
    return texts


def flagged(flags: np.ndarray, flag: int) -> str:
    """A regular expression for one character that has `flag`."""
    return f"[{unicode_ops.character_class(np.flatnonzero(flags & flag).tolist())}]"


def _lower(texts: tf.Tensor, unicode: bool) -> tf.Tensor:
    return unicode_ops.lower(texts) if unicode else tf.strings.lower(texts)


def _strip_punctuation(texts: tf.Tensor, unicode: bool) -> tf.Tensor:
    return tf.strings.regex_replace(texts, flagged(character_flags(unicode), PUNCTUATION), "")


def _replace(texts: tf.Tensor, pattern: str, replacement: str) -> tf.Tensor:
    texts = tf.strings.regex_replace(texts, pattern, replacement)
    return _whole_characters(texts) if matches_inside_characters(pattern) else texts


def _whole_characters(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="ignore")


def _strip_accents(texts: tf.Tensor) -> tf.Tensor:
    return unicode_ops.nfc(tf.strings.regex_replace(unicode_ops.nfd(texts), r"[\x{300}-\x{36F}]", ""))


def _slice_characters(texts: tf.Tensor, start: int, stop: int | None) -> tf.Tensor:
    return tf.strings.reduce_join(tf.strings.unicode_split(texts, "UTF-8")[:, start:stop], 1)


def _slice_bytes(texts: tf.Tensor, start: int, stop: int | None) -> tf.Tensor:
    return _whole_characters(tf.strings.reduce_join(tf.strings.bytes_split(texts)[:, start:stop], 1))


def _strip_html(texts: tf.Tensor) -> tf.Tensor:
    texts = tf.strings.regex_replace(texts, HTML_MARKUP, " ")
    pieces = tf.strings.split(tf.strings.regex_replace(texts, _ENTITY, _CUT + rb"\0" + _CUT), _CUT)
    # Each text is now cut into plain text and entities, by turns.
    places = tf.where(tf.ragged.range(pieces.row_lengths()).values % 2 == 1)
    entities = tf.gather_nd(pieces.values, places)
    spelled = tf.where(tf.strings.substr(entities, 0, 2) == "&#", _numbered(entities), _named(entities))
    return tf.strings.reduce_join(
        pieces.with_values(tf.tensor_scatter_nd_update(pieces.values, places, spelled)), 1
    )


def _named(entities: tf.Tensor) -> tf.Tensor:
    names = tf.constant([f"&{name}" for name in _NAMES])
    _, places = tf.unique(tf.concat([names, entities], 0))
    meanings = [html.entities.html5[name] for name in _NAMES]
    return tf.gather(meanings, tf.minimum(places[len(_NAMES) :], len(_NAMES) - 1))


def _numbered(entities: tf.Tensor) -> tf.Tensor:
    entities = tf.strings.lower(entities)
    digits = tf.strings.substr(tf.strings.regex_replace(entities, "^&#x?0*|;$", ""), 0, _NUMBER_DIGITS)
    digits = tf.strings.substr("0" * _NUMBER_DIGITS + digits, -_NUMBER_DIGITS, _NUMBER_DIGITS)
    codes = tf.cast(
        tf.reshape(tf.strings.unicode_decode(digits, "UTF-8").values, [-1, _NUMBER_DIGITS]), tf.int64
    )
    powers = np.arange(_NUMBER_DIGITS, dtype=np.int64)[::-1]
    worth = tf.where(tf.strings.substr(entities, 0, 3)[:, None] == "&#x", 16**powers, 10**powers)
    numbers = tf.reduce_sum(tf.where(codes < ord("a"), codes - ord("0"), codes - ord("a") + 10) * worth, 1)
    points = tf.cast(tf.where((numbers >= 0) & (numbers <= 0x10FFFF), numbers, 0xFFFD), tf.int32)
    # HTML gives other meanings to controls, surrogates and the non-characters at the end of each plane.
    ends = (plane + end for plane in range(0, 0x110000, 0x10000) for end in (0xFFFE, 0xFFFF))
    special = [*range(0xA0), *range(0xD800, 0xE000), *range(0xFDD0, 0xFDF0), *ends]
    rows = tf.RaggedTensor.from_row_lengths(points, tf.ones_like(numbers), validate=False)
    meanings = {point: html.unescape(f"&#{point};") for point in special}
    return tf.strings.unicode_encode(unicode_ops.translate(rows, meanings), "UTF-8")


_STEPS: dict[str, Callable[..., tf.Tensor]] = {
    "lower": _lower,
    "strip_punctuation": _strip_punctuation,
    "replace": _replace,
    "strip_html": _strip_html,
    "strip_accents": _strip_accents,
    "strip_space": tf.strings.strip,
    "slice_characters": _slice_characters,
    "slice_bytes": _slice_bytes,
}
