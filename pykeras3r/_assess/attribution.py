"""How much each word of a text adds to the score of each class."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import Texts, from_utf8, utf8
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import Rows
from pykeras3r._linear.units import words_and_marks
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.operations import lower, strip_punctuation
from pykeras3r._text.splitting import split_words

_MOST_BYTES_READ = 2**30  # in the copies of one text


class Attribution(NamedTuple):
    spans: np.ndarray  # of the words, in the bytes of `utf8(text)`
    weights: np.ndarray  # a row for each word and a column for each class asked for


def signed(model: TextModel, by_unit: np.ndarray, classes: list[int]) -> np.ndarray:
    """These classes' columns. A single unit speaks for the second class and against the first."""
    if by_unit.shape[1] == 1 and not model.multi_label:
        return by_unit * (2 * np.array(classes, np.float32) - 1)
    return by_unit[:, classes]


def exactly(model: TextModel, text: Texts, classes: list[int]) -> Attribution:
    """Share what each feature adds among the places where it occurs, and among the words there."""
    features, words = model.vectorizer, words_and_marks(text)
    row = features.encode(text).features
    effects = signed(model, model.network.kernel[row.indices], classes) * row.data[:, None]
    entry = np.zeros(features.size, np.int32)
    entry[row.indices] = np.arange(row.nnz)
    weights = np.zeros((len(words.spans), len(classes)))
    for columns, places in features.occurrences(words):
        entries = entry[columns]
        shares = effects[entries] / (np.bincount(entries)[entries, None] * places.shape[1])
        for place in places.T:
            np.add.at(weights, place, shares)
    return Attribution(words_and_marks(text, clean=False).spans, weights)


def by_leaving_out(model: TextModel, text: Texts, classes: list[int]) -> Attribution:
    """Share among a word's occurrences the log-odds that are lost without all of them."""
    data, spans, _ = split_words(text)
    start, stop = utf8(text)[1]
    spelled = pa.array([data[first:last].tobytes() for first, last in spans], pa.large_utf8())
    kinds = strip_punctuation(lower(spelled, True), True).dictionary_encode().indices.to_numpy()
    counts = np.bincount(kinds)
    if len(counts) * (stop - start) > _MOST_BYTES_READ:
        raise InputError(
            f"A text of {stop - start:,} bytes and {len(counts):,} different words is too long to explain "
            "with a network, which reads it again for each word. Explain a part of it."
        )

    def copies() -> Iterator[Rows]:
        yield Rows.of(text)
        for kind in range(len(counts)):
            kept = np.ones(stop - start, bool)
            for first, last in spans[kinds == kind] - start:
                kept[first:last] = False
            yield Rows.of(from_utf8(data[start:stop][kept], np.array([0, kept.sum()], np.int64)))

    odds = log_odds(model, Dataset(copies), classes)
    return Attribution(spans, ((odds[0] - odds[1:]) / counts[:, None])[kinds])


def log_odds(model: TextModel, dataset: Dataset, classes: list[int]) -> np.ndarray:
    outputs = model.predict(dataset).astype(float)
    if model.network.head.gives_logits and (model.multi_label or outputs.shape[1] == 1):
        return signed(model, outputs, classes)
    probabilities = model.probabilities(outputs)
    chosen = probabilities[:, classes]
    # Summing the other classes keeps the digits that 1 - p loses near 1.
    others = (1 if model.multi_label else probabilities.sum(1, keepdims=True)) - chosen
    floor = 1e-8 if model.network.head.activation == "sigmoid" else 1e-16
    return np.log(np.maximum(chosen, floor)) - np.log(np.maximum(others, floor))
