"""How much each word of a text adds to the score of each class."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import Texts, as_texts, from_utf8, utf8
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import Rows
from pykeras3r._linear.features import NgramFeatures
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._linear.units import words_and_marks
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasVocabulary, Staged
from pykeras3r._text.operations import lower, strip_punctuation
from pykeras3r._text.splitting import split_words

_MOST_TOKENS_TRIED = 50_000
_MOST_BYTES_READ = 2**30  # in the copies of one text


class Attribution(NamedTuple):
    spans: np.ndarray  # of the words, in the bytes of `utf8(text)`
    weights: np.ndarray  # a row for each word and a column for each class asked for


def signed(model: Model, by_unit: np.ndarray, classes: list[int]) -> np.ndarray:
    """These classes' columns. A single unit speaks for the second class and against the first."""
    if by_unit.shape[1] == 1 and not model.task.multi_label:
        return by_unit * (2 * np.array(classes, np.float32) - 1)
    return by_unit[:, classes]


class Features(NamedTuple):
    """What a model can tell its classes by: each one's weights, and a way to the names and kinds of some."""

    weights: np.ndarray
    names: Callable[[np.ndarray], tuple[Any, Any]]


@dataclass(frozen=True)
class ExactExplainer:
    """For a sum of n-grams' weights."""

    model: Model
    features: NgramFeatures
    kernel: np.ndarray

    def attribute(self, text: Texts, classes: list[int]) -> Attribution:
        """Share what each feature adds among the places where it occurs, and among the words there."""
        features, words = self.features, words_and_marks(text)
        row = features.rows(features.columns(text)[0])
        effects = signed(self.model, self.kernel[row.indices], classes) * row.data[:, None]
        entry = np.zeros(features.size, np.int32)
        entry[row.indices] = np.arange(row.nnz)
        weights = np.zeros((len(words.spans), len(classes)))
        for columns, places in features.occurrences(words):
            entries = entry[columns]
            shares = effects[entries] / (np.bincount(entries)[entries, None] * places.shape[1])
            for place in places.T:
                np.add.at(weights, place, shares)
        return Attribution(words_and_marks(text, clean=False).spans, weights)

    def all_features(self, characters: bool) -> Features:
        features, classes = self.features, list(range(len(self.model.classes)))
        weights = signed(self.model, self.kernel * features.weights[:, None], classes)
        return Features(weights if characters else weights[: features.word_columns], features.names)


@dataclass(frozen=True)
class OcclusionExplainer:
    """For any model of texts: it is asked again with words left out."""

    model: Model

    def attribute(self, text: Texts, classes: list[int]) -> Attribution:
        """Share among a word's occurrences the log-odds that are lost without all of them."""
        data, spans, _ = split_words(text)
        start, stop = utf8(text)[1]
        spelled = pa.array([data[first:last].tobytes() for first, last in spans], pa.large_utf8())
        kinds = strip_punctuation(lower(spelled, True), True).dictionary_encode().indices.to_numpy()
        counts = np.bincount(kinds)
        if len(counts) * (stop - start) > _MOST_BYTES_READ:
            raise InputError(
                f"A text of {stop - start:,} bytes and {len(counts):,} different words is too long to "
                "explain with this model, which reads it again for each word. Explain a part of it."
            )

        def copies() -> Iterator[Rows]:
            yield Rows.of(text)
            for kind in range(len(counts)):
                kept = np.ones(stop - start, bool)
                for first, last in spans[kinds == kind] - start:
                    kept[first:last] = False
                yield Rows.of(from_utf8(data[start:stop][kept], np.array([0, kept.sum()], np.int64)))

        odds = log_odds(self.model, Dataset(copies), classes)
        return Attribution(spans, ((odds[0] - odds[1:]) / counts[:, None])[kinds])

    def all_features(self, characters: bool) -> Features:
        if isinstance(self.model.predictor, Staged):
            first, predictor = self.model.predictor.first_stage(self.model.encoder)
            model = replace(self.model, inputs=dict.fromkeys(self.model.inputs, first), predictor=predictor)
            return explainer_of(model).all_features(characters)
        if not isinstance(encoder := self.model.encoder, HasVocabulary):
            raise InputError("This model has no list of words. Use explain_text() on some texts.")
        tokens = as_texts(encoder.vectorizer.vocabulary.tokens[:_MOST_TOKENS_TRIED])
        alone = Dataset.of(Rows.of(pa.concat_arrays([as_texts(""), tokens])))
        odds = log_odds(self.model, alone, list(range(len(self.model.classes))))
        kind = "words" if encoder.vectorizer.options.split in ("whitespace", None) else "characters"
        return Features(odds[1:] - odds[0], lambda chosen: (tokens.take(chosen).to_pylist(), kind))


def explainer_of(model: Model) -> ExactExplainer | OcclusionExplainer:
    if model.predictor.head.is_regression or not model.encoder.takes_texts:
        raise InputError(
            "Only a model that goes from raw texts to classes can be explained. Start it with "
            '`keras_input(shape=(1,), dtype="string") | vectorizer`, and end it with a sigmoid or softmax.'
        )
    if isinstance(model.encoder, NgramFeatures) and isinstance(model.predictor, LinearPredictor):
        return ExactExplainer(model, model.encoder, model.predictor.kernel)
    return OcclusionExplainer(model)


def log_odds(model: Model, dataset: Dataset, classes: list[int]) -> np.ndarray:
    outputs = model.predict(dataset).astype(float)
    if model.predictor.head.gives_logits and (model.task.multi_label or outputs.shape[1] == 1):
        return signed(model, outputs, classes)
    probabilities = model.probabilities(outputs)
    chosen = probabilities[:, classes]
    # Summing the other classes keeps the digits that 1 - p loses near 1.
    others = (1 if model.task.multi_label else probabilities.sum(1, keepdims=True)) - chosen
    floor = 1e-8 if model.predictor.head.activation == "sigmoid" else 1e-16
    return np.log(np.maximum(chosen, floor)) - np.log(np.maximum(others, floor))
