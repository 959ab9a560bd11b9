"""How much each word of a text adds to the score of each class."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.texts import Texts, as_texts, from_utf8, utf8
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.features import Cells, key_of
from pykeras3r._data.rows import Rows
from pykeras3r._linear.features import NgramFeatures
from pykeras3r._linear.predictor import LinearPredictor
from pykeras3r._linear.units import words_and_marks
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasVocabulary, ReadsCells, Staged
from pykeras3r._text.operations import lower, strip_punctuation
from pykeras3r._text.splitting import split_words

_MOST_TOKENS_TRIED = 50_000
_MOST_BYTES_READ = 2**30  # in the copies of one text


class Attribution(NamedTuple):
    """Of one cell. A feature's value is one word."""

    content: bytes
    spans: np.ndarray  # of the words in it
    weights: np.ndarray  # a row for each word and a column for each class asked for

    @classmethod
    def of_text(cls, text: Texts, spans: np.ndarray, weights: np.ndarray) -> Attribution:
        data, (start, stop) = utf8(text)
        return cls(data[start:stop].tobytes(), spans - start, weights)

    @classmethod
    def of_value(cls, cell: Cells, weights: np.ndarray) -> Attribution:
        content = _shown(cell)[0].encode()
        return cls(content, np.array([[0, len(content)]]), weights)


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
    """For a sum of the weights of n-grams, numbers and categories."""

    model: Model
    kernels: Mapping[str, np.ndarray]  # each column's part

    def attribute(self, row: Rows, name: str, classes: list[int]) -> Attribution:
        """Share what each feature adds among the places where it occurs, and among the words there."""
        features, text = self.model.inputs[name], row.inputs[name]
        if not isinstance(features, NgramFeatures):
            return Attribution.of_value(text, self._scores(name, text, classes))
        words, found = words_and_marks(text), features.rows(features.columns(text)[0])
        effects = signed(self.model, self.kernels[name][found.indices], classes) * found.data[:, None]
        entry = np.zeros(features.size, np.int32)
        entry[found.indices] = np.arange(found.nnz)
        weights = np.zeros((len(words.spans), len(classes)))
        for columns, places in features.occurrences(words):
            entries = entry[columns]
            shares = effects[entries] / (np.bincount(entries)[entries, None] * places.shape[1])
            for place in places.T:
                np.add.at(weights, place, shares)
        return Attribution.of_text(text, words_and_marks(text, clean=False).spans, weights)

    def all_features(self, name: str, characters: bool) -> Features:
        features, classes = self.model.inputs[name], list(range(len(self.model.classes)))
        if isinstance(features, ReadsCells):
            values, kind = features.examples(), features.kind
            return Features(
                self._scores(name, values, classes), lambda some: (_shown(values.take(some)), kind)
            )
        assert isinstance(features, NgramFeatures)
        weights = signed(self.model, self.kernels[name] * features.weights[:, None], classes)
        return Features(weights if characters else weights[: features.word_columns], features.names)

    def _scores(self, name: str, values: Cells, classes: list[int]) -> np.ndarray:
        rows = self.model.inputs[name].encode(values).features
        assert not isinstance(rows, Ragged)
        return signed(self.model, rows @ self.kernels[name], classes)


@dataclass(frozen=True)
class OcclusionExplainer:
    """For any model of texts: it is asked again with words left out."""

    model: Model

    def attribute(self, row: Rows, name: str, classes: list[int]) -> Attribution:
        """Share among a word's occurrences the log-odds that are lost without all of them."""

        def with_cell(cell: Texts | Cells) -> Rows:
            return Rows({**row.inputs, name: cell})

        text = row.inputs[name]
        if isinstance(encoder := self.model.inputs[name], ReadsCells):
            both = Rows.concatenate([row, with_cell(encoder.examples()[-1:])])
            return Attribution.of_value(
                text, -np.diff(log_odds(self.model, Dataset.of(both), classes), axis=0)
            )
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
            yield row
            for kind in range(len(counts)):
                kept = np.ones(stop - start, bool)
                for first, last in spans[kinds == kind] - start:
                    kept[first:last] = False
                yield with_cell(from_utf8(data[start:stop][kept], np.array([0, kept.sum()], np.int64)))

        odds = log_odds(self.model, Dataset(copies), classes)
        return Attribution.of_text(text, spans, ((odds[0] - odds[1:]) / counts[:, None])[kinds])

    def all_features(self, name: str, characters: bool) -> Features:
        if isinstance(self.model.predictor, Staged):
            first = replace(self.model, predictor=self.model.predictor.first_stage())
            return explainer_of(first).all_features(name, characters)
        if not isinstance(encoder := self.model.encoder, HasVocabulary):
            raise InputError("This model has no list of words. Use explain_text() on some texts.")
        tokens = as_texts(encoder.vectorizer.vocabulary.tokens[:_MOST_TOKENS_TRIED])
        alone = Dataset.of(Rows.of(pa.concat_arrays([as_texts(""), tokens])))
        odds = log_odds(self.model, alone, list(range(len(self.model.classes))))
        kind = "words" if encoder.vectorizer.options.split in ("whitespace", None) else "characters"
        return Features(odds[1:] - odds[0], lambda chosen: (tokens.take(chosen).to_pylist(), kind))


def explainer_of(model: Model) -> ExactExplainer | OcclusionExplainer:
    encoders = list(model.inputs.values())
    if model.predictor.head.is_regression or not any(encoder.takes_texts for encoder in encoders):
        raise InputError(
            "Only a model that goes from raw texts to classes can be explained. Start it with "
            '`keras_input(shape=(1,), dtype="string") | vectorizer`, and end it with a sigmoid or softmax.'
        )
    are_exact = all(isinstance(encoder, NgramFeatures | ReadsCells) for encoder in encoders)
    if are_exact and isinstance(model.predictor, LinearPredictor):
        ends = np.cumsum([encoder.space.shape[0] for encoder in encoders])
        return ExactExplainer(
            model, dict(zip(model.inputs, np.split(model.predictor.kernel, ends), strict=False))
        )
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


def _shown(values: Cells) -> list[str]:
    return [
        cell if key_of(cell) else "(missing)" for cell in values.cast(pa.utf8()).fill_null("").to_pylist()
    ]
