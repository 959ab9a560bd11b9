"""What the ready networks share: their vocabulary, their output layer, and a stop at the best epoch."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._core.seeds import steady_seed
from pykeras3r._core.texts import Texts, text_chunks
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labelled import labelled_texts
from pykeras3r._data.splits import split_dataset
from pykeras3r._keras.backend import load_keras
from pykeras3r._keras.building.sequential import keras_model_sequential
from pykeras3r._model.answers import Answers
from pykeras3r._model.classes import head_for, own_classes
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.model import Model
from pykeras3r._model.recipe import Fitted, describe_task, trainable
from pykeras3r._model.task import Task
from pykeras3r._text.cleaning import text_lower, text_strip_html, text_strip_punctuation
from pykeras3r._text.vectorization import text_vectorization

if TYPE_CHECKING:
    import keras

_VOCABULARY = 20_000
_SHORTEST, _LONGEST = 16, 600  # tokens read of a text
_HELD_OUT = 0.1
_TOO_FEW_TO_HOLD_OUT = 100
_MOST_EPOCHS = 40


class Seeded:
    """Keras's layers, with their randomness from one seed and not from the state of the process."""

    def __init__(self, seed: int) -> None:
        self.keras, self.seeds = (
            load_keras(),
            itertools.count(int(np.random.default_rng(seed).integers(2**30))),
        )
        self.layers = self.keras.layers

    def kernel(self) -> dict[str, keras.Initializer]:
        return {"kernel_initializer": self.keras.initializers.GlorotUniform(next(self.seeds))}

    def dropout(self, rate: float) -> keras.Layer:
        return self.layers.Dropout(rate, seed=next(self.seeds))

    def embedding(self, tokens: int, mask_zero: bool = False) -> Iterator[keras.Layer]:
        start = self.keras.initializers.RandomUniform(seed=next(self.seeds))
        yield self.layers.Embedding(tokens, 64, start, mask_zero=mask_zero)
        yield self.dropout(0.3)


@dataclass(frozen=True)
class NetworkRecipe:
    max_features: int | None = None

    def vectorizing(self, texts: Texts) -> dict[str, Any]:
        """Arguments for `text_vectorization`."""
        from pykeras3r._text.splitting import split_words

        lengths = np.concatenate([np.diff(split_words(chunk).offsets) for chunk in text_chunks(texts)])
        return {"output_sequence_length": int(np.clip(np.quantile(lengths, 0.99), _SHORTEST, _LONGEST))}

    def body(self, make: Seeded, tokens: int, units: int) -> Iterator[keras.Layer]:
        """The layers between the vectorizer and the output layer."""
        raise NotImplementedError

    def fit(self, options: FitOptions) -> Fitted:
        rows = labelled_texts(options.training.collect(), "x")
        labels, make = own_classes(rows.labels), Seeded(options.seed)
        options = _with_validation(replace(options, training=options.training.reading(Dataset.of(rows).read)))
        texts, head = options.training.collect().x, head_for(labels)
        cleaning = text_strip_html() | text_lower() | text_strip_punctuation()
        vectorizer = text_vectorization(self.max_features or _VOCABULARY, cleaning, **self.vectorizing(texts))
        vectorizer.adapt(text_chunks(texts))
        body = self.body(make, vectorizer.size, head.units)
        output = make.layers.Dense(head.units, head.activation, **make.kernel())
        model = keras_model_sequential(layers=[vectorizer, *body, make.dropout(0.5), output]).core
        trainable(model).compile(
            {"optimizer": make.keras.optimizers.Adam(0.002), "loss": None, "metrics": ["accuracy"]}
        )
        return self.resume(replace(model, task=Task.of(labels)), options)

    def resume(self, model: Model, options: FitOptions) -> Fitted:
        options = _with_early_stopping(_with_validation(options))
        model = trainable(model).train(model, options)
        if model.task.multi_label and options.validation is not None:
            from pykeras3r._linear.calibration import label_thresholds

            answers = Answers.of(model, options.validation, "validation_data")
            cuts = label_thresholds(answers.probabilities, answers.given.codes > 0)
            model = replace(model, task=replace(model.task, label_thresholds=cuts))
        space, epochs = model.encoder.space, len(options.history.epoch)
        tokens = space.ids or space.shape[0]
        summary = f"Network for {describe_task(model)}: {tokens:,} tokens, epochs run: {epochs}."
        return Fitted(model, {"epochs": epochs}, summary)


def _with_validation(options: FitOptions) -> FitOptions:
    if options.validation is not None or options.training.facts.rows < _TOO_FEW_TO_HOLD_OUT:
        return options
    training, held = split_dataset.run(
        options.training, right_size=_HELD_OUT, shuffle=True, seed=steady_seed()
    )
    return replace(options, training=training, validation=held) if held.facts.rows else options


def _with_early_stopping(options: FitOptions) -> FitOptions:
    stop = load_keras().callbacks.EarlyStopping
    options = replace(options, epochs=options.epochs or options.initial_epoch + _MOST_EPOCHS)
    if options.validation is None or any(isinstance(callback, stop) for callback in options.callbacks):
        return options
    # The epochs of a small dataset are short, and the first few show little.
    patience = 2 if options.training.facts.rows > 2000 else 5
    return replace(
        options, callbacks=[*options.callbacks, stop(patience=patience, restore_best_weights=True)]
    )
