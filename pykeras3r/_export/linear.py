"""The linear classifier, from texts to outputs, in stock TensorFlow ops. Its rows stay sparse."""

from __future__ import annotations

import numpy as np
import tensorflow as tf

from pykeras3r._core.texts import Texts
from pykeras3r._export.tokens import numbering, spaced, with_plain_spaces
from pykeras3r._export.unicode import lower, nfc
from pykeras3r._linear.features import WORDS, NgramFeatures
from pykeras3r._linear.patterns import PatternTable
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._text.characters import PUNCTUATION, SOLO, character_flags
from pykeras3r._text.tables import ABSENT

_ID_RANGE = 2**32


class LinearClassifier(tf.Module):
    def __init__(self, features: NgramFeatures, network: LinearPredictor) -> None:
        super().__init__()
        self.tables = [_Patterns(unit, table) for unit, table in features.tables.items()]
        self.weights, self.kernel, self.bias = map(
            tf.Variable, (features.weights, network.kernel, network.bias)
        )
        self._activation, self._words = network.head.activation, features.tables[WORDS].units

    def tokens(self) -> Texts:
        return self._words

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        count, size = tf.size(texts, tf.int64), self.weights.shape[0]
        texts = lower(tf.strings.regex_replace(nfc(texts), "\u2019", "'"))
        cells, start = [], 0
        for table in self.tables:
            for ids, room in table(texts):
                cells.append((ids.value_rowids() * size + start + ids.values)[ids.values != ABSENT])
                start += room
        cells, _ = tf.unique(tf.concat(cells, 0))
        rows, columns = cells // size, cells % size
        weights = tf.gather(self.weights, columns)
        scales = tf.math.rsqrt(tf.math.unsorted_segment_sum(weights**2, rows, count) + 1e-12)
        terms = tf.gather(self.kernel, columns) * (weights * tf.gather(scales, rows))[:, None]
        logits = tf.math.unsorted_segment_sum(terms, rows, count) + self.bias
        return tf.sigmoid(logits) if self._activation == "sigmoid" else tf.nn.softmax(logits)


class _Patterns(tf.Module):
    """A PatternTable. A pair with a half that is ABSENT, or that spans two texts, is in no table."""

    def __init__(self, unit: str, table: PatternTable) -> None:
        super().__init__()
        self._unit, self._sizes = unit, tuple(table.sizes.items())
        self.units = numbering(table.units, 0, ABSENT)
        self.pairs = {
            pattern: numbering(pairs[:, 0].astype(np.int64) * _ID_RANGE + pairs[:, 1], 0, ABSENT)
            for pattern, pairs in table.pairs.items()
        }

    def __call__(self, texts: tf.Tensor) -> list[tuple[tf.RaggedTensor, int]]:
        """For each pattern, the id of the n-gram that starts at each unit, and the number of its ids."""
        units = _between_edges(texts, self._unit)
        ids = {"x": self.units.lookup(units.values)}
        edges, places = tf.cast(units.values == "", tf.int32), tf.range(tf.size(units.values))
        edges_before, rows = tf.cumsum(edges, exclusive=True), units.value_rowids()
        for pattern, _ in self._sizes[1:]:
            ends = tf.minimum(places + len(pattern) - 1, tf.size(places) - 1)
            fits = (ends - places == len(pattern) - 1) & (tf.gather(rows, ends) == rows)
            fits &= tf.gather(edges_before, ends) == edges_before + edges  # no edge inside
            last = tf.where(fits, tf.gather(ids["x"], ends), ABSENT)
            ids[pattern] = self.pairs[pattern].lookup(ids[pattern[:-1].rstrip("_")] * _ID_RANGE + last)
        return [(units.with_values(ids[pattern]), size) for pattern, size in self._sizes]


def _between_edges(texts: tf.Tensor, unit: str) -> tf.RaggedTensor:
    """The units of `_text/units.py`, where an edge is the empty token."""
    flags = character_flags(True).copy()
    flags[ord("'")] = 0
    if unit == "words":
        texts = spaced(texts, flags, SOLO | PUNCTUATION)
    line = with_plain_spaces(" " + texts + " ", flags)
    line = tf.where(line == " ", "", line)
    if unit == "words":
        return tf.ragged.boolean_mask(
            units := tf.strings.split(line, " "), (line != "")[:, None] | (units != "")
        )
    units = tf.strings.unicode_split(line, "UTF-8")
    return units.with_values(tf.where(units.values == " ", "", units.values))
