"""The ready networks: "cnn", "lstm" and "bag"."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pykeras3r._core.seeds import steady_seed
from pykeras3r._core.texts import Texts, text_chunks
from pykeras3r._data.splits import split_dataset
from pykeras3r._keras.building.sequential import keras_model_sequential
from pykeras3r._keras.catalog import layers, sequence_layers
from pykeras3r._keras.catalog.callbacks import callback_early_stopping
from pykeras3r._keras.catalog.optimizers import optimizer_adam
from pykeras3r._model.fit_options import FitOptions
from pykeras3r._model.task import Task
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.cleaning import text_lower, text_strip_html, text_strip_punctuation
from pykeras3r._text.splitting import split_words
from pykeras3r._text.vectorization import adapt, text_vectorization
from pykeras3r._verbs.training import compile

_VOCABULARY = 20_000
_SHORTEST, _LONGEST = 16, 600  # tokens read of a text
_HELD_OUT = 0.1
_TOO_FEW_TO_HOLD_OUT = 100
_MOST_EPOCHS = 40


def build(recipe: str, texts: Texts, task: Task, max_features: int | None) -> TextModel:
    """A compiled, untrained network whose vocabulary and length suit `texts`."""
    settings: dict[str, Any] = {"output_mode": "multi_hot", "ngrams": 2}
    if recipe != "bag":
        lengths = np.concatenate([np.diff(split_words(chunk).offsets) for chunk in text_chunks(texts)])
        settings = {"output_sequence_length": int(np.clip(np.quantile(lengths, 0.99), _SHORTEST, _LONGEST))}
    cleaning = text_strip_html() | text_lower() | text_strip_punctuation()
    vectorizer = adapt.run(text_vectorization(max_features or _VOCABULARY, cleaning, **settings), texts)
    if recipe == "bag":
        body = [layers.layer_dense(max(64, 2 * task.units), "relu")]
    else:
        reader = (
            sequence_layers.layer_conv_1d(256, 3, padding="same", activation="relu")
            if recipe == "cnn"
            else sequence_layers.layer_bidirectional(sequence_layers.layer_lstm(64, return_sequences=True))
        )
        body = [layers.layer_embedding(vectorizer.size, 64), layers.layer_dropout(0.3), reader]
        body.append(sequence_layers.layer_global_max_pooling_1d())
    head = [layers.layer_dropout(0.5), layers.layer_dense(task.units, task.activation)]
    model = keras_model_sequential(layers=[vectorizer, *body, *head])
    return compile.run(model, optimizer_adam(0.002), metrics="accuracy")


def with_early_stopping(options: FitOptions) -> FitOptions:
    """Fill in what the user left open: texts to validate on, and a stop at the best epoch."""
    if options.validation is None and options.training.facts.rows >= _TOO_FEW_TO_HOLD_OUT:
        training, held = split_dataset.run(
            options.training, right_size=_HELD_OUT, shuffle=True, seed=steady_seed()
        )
        options = replace(options, training=training, validation=held) if held.facts.rows else options
    options = replace(options, epochs=options.epochs or options.initial_epoch + _MOST_EPOCHS)
    if options.validation is None or any(
        type(each).__name__ == "EarlyStopping" for each in options.callbacks
    ):
        return options
    # The epochs of a small dataset are short, and the first few show little.
    patience = 2 if options.training.facts.rows > 2000 else 5
    stopping = callback_early_stopping(patience=patience, restore_best_weights=True)
    return replace(options, callbacks=[*options.callbacks, stopping])
