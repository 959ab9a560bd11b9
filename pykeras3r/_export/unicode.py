"""Unicode's normal forms and lower case. TensorFlow lacks them, so Python's tables go into the graph."""

from __future__ import annotations

import functools
import itertools
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
import tensorflow as tf

_NONE = -1
_POINT_BITS = 21


def nfc(texts: tf.Tensor) -> tf.Tensor:
    return _beyond_ascii(texts, lambda points: _compose(_decompose(points)))


def nfd(texts: tf.Tensor) -> tf.Tensor:
    return _beyond_ascii(texts, _decompose)


def lower(texts: tf.Tensor) -> tf.Tensor:
    """As `str.lower`. TensorFlow's own follows the server's locale."""
    texts = tf.strings.regex_replace(texts, _final_sigma(), r"\1ς\2")
    return tf.strings.lower(_beyond_ascii(texts, lambda points: translate(points, _changed_by(str.lower))))


def translate(points: tf.RaggedTensor, table: Mapping[int, str]) -> tf.RaggedTensor:
    """As `str.translate`, on rows of code points."""
    width = max(map(len, table.values()))
    spellings = {point: [*map(ord, text), *[_NONE] * (width - len(text))] for point, text in table.items()}
    unchanged = tf.pad(points.values[:, None], [[0, 0], [0, width - 1]], constant_values=_NONE)
    found, spelled = _look_up(spellings, points.values)
    spelled = tf.reshape(tf.where(found[:, None], spelled, unchanged), [-1])
    rows = tf.RaggedTensor.from_row_splits(spelled, points.row_splits * width, validate=False)
    return tf.ragged.boolean_mask(rows, rows != _NONE)


def character_class(points: Iterable[int]) -> str:
    """The inside of a regular expression's [class] of these ascending code points."""
    runs = (
        [point for _, point in run] for _, run in itertools.groupby(enumerate(points), lambda p: p[1] - p[0])
    )
    return "".join(rf"\x{{{run[0]:X}}}-\x{{{run[-1]:X}}}" for run in runs)


def _beyond_ascii(texts: tf.Tensor, change: Callable[[tf.RaggedTensor], tf.RaggedTensor]) -> tf.Tensor:
    chosen = tf.where(~tf.strings.regex_full_match(texts, "[[:ascii:]]*"))

    def changed() -> tf.Tensor:
        points = change(tf.strings.unicode_decode(tf.gather_nd(texts, chosen), "UTF-8"))
        return tf.tensor_scatter_nd_update(texts, chosen, tf.strings.unicode_encode(points, "UTF-8"))

    return tf.cond(tf.size(chosen) > 0, changed, lambda: texts)


def _decompose(points: tf.RaggedTensor) -> tf.RaggedTensor:
    """Spell each character out, and sort the marks after each base by their combining class."""
    points = translate(points, _changed_by(_nfd))
    classes = _combining_classes(points.values)
    bases = tf.cumsum(tf.cast(classes == 0, tf.int64)) + points.value_rowids()
    order = tf.argsort(bases * 256 + tf.cast(classes, tf.int64), stable=True)
    return points.with_values(tf.gather(points.values, order))


def _compose(points: tf.RaggedTensor) -> tf.RaggedTensor:
    """Each round, every base takes in the first character that it combines with and that nothing blocks."""

    def one_round(values: tf.Tensor, rows: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, ...]:
        classes, places = _combining_classes(values), tf.range(tf.size(values))
        opens = tf.concat([[True], (classes[1:] == 0) | (rows[1:] != rows[:-1])], 0)
        bases = tf.gather(places[opens], tf.cumsum(tf.cast(opens, tf.int32)) - 1)[:-1]
        is_free = (rows[1:] == rows[:-1]) & ((classes[:-1] == 0) | (classes[:-1] < classes[1:]))
        pairs = tf.cast(tf.gather(values, bases), tf.int64) * 2**_POINT_BITS + tf.cast(values[1:], tf.int64)
        combines, composites = _look_up(_compositions(), pairs)
        candidates = tf.where(is_free & combines, places[1:], tf.int32.max)
        taken = places[1:] == tf.gather(
            tf.math.unsorted_segment_min(candidates, bases, tf.size(values)), bases
        )
        values = tf.tensor_scatter_nd_update(values, bases[taken][:, None], composites[taken])
        kept = tf.concat([[True], ~taken], 0)
        return values[kept], rows[kept], tf.reduce_any(taken)

    start = (points.values, points.value_rowids(), tf.constant(True))
    shapes = tuple(map(tf.TensorShape, ([None], [None], [])))
    values, rows, _ = tf.while_loop(lambda values, rows, changed: changed, one_round, start, shapes)
    return tf.RaggedTensor.from_value_rowids(values, rows, points.nrows(), validate=False)


def _combining_classes(points: tf.Tensor) -> tf.Tensor:
    found, classes = _look_up(_marks(), points)
    return tf.where(found, classes, 0)


def _look_up(table: Mapping[int, int | list[int]], wanted: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Whether each wanted number is a key, and if so its value."""
    keys = sorted(table)
    column, values = tf.constant(keys, wanted.dtype), np.array([table[key] for key in keys], np.int32)
    places = tf.minimum(tf.searchsorted(column, wanted), len(keys) - 1)
    return tf.gather(column, places) == wanted, tf.gather(values, places)


def _characters() -> Iterator[str]:
    """All that can have a case, a decomposition or a combining class, or that case can ignore."""
    return map(chr, itertools.chain(range(0xD800), range(0xE000, 0x30000), range(0xE0000, 0xE01F0)))


_nfd = functools.partial(unicodedata.normalize, "NFD")
_nfc = functools.partial(unicodedata.normalize, "NFC")


@functools.cache
def _changed_by(change: Callable[[str], str]) -> dict[int, str]:
    return {ord(each): change(each) for each in _characters() if change(each) != each}


@functools.cache
def _marks() -> dict[int, int]:
    return {ord(each): unicodedata.combining(each) for each in _characters() if unicodedata.combining(each)}


@functools.cache
def _compositions() -> dict[int, int]:
    return {
        ord(_nfc(parts[:-1])) << _POINT_BITS | ord(parts[-1]): point
        for point, parts in _changed_by(_nfd).items()
        if _nfc(parts) == chr(point)
    }


@functools.cache
def _final_sigma() -> str:
    """A capital sigma that ends a word. Python's own answers tell which characters count as letters."""
    cased = {ord(each) for each in _characters() if f"{each}Σ".lower().endswith("ς")}
    ignored = {ord(each) for each in _characters() if f"a{each}Σ".lower().endswith("ς")} - cased
    letter, skipped = character_class(sorted(cased)), character_class(sorted(ignored))
    return f"([{letter}][{skipped}]*)Σ([{skipped}]*(?:[^{letter}{skipped}]|$))"
