"""Between an encoder's two forms. The trainable one is a model, which can be a layer of another."""

from __future__ import annotations

from dataclasses import replace

from pykeras3r._data.rows import UNNAMED
from pykeras3r._keras.network.graph import is_transformer, operations
from pykeras3r._keras.predictor import KerasPredictor, keras_model_of
from pykeras3r._keras.training.given_weights import has_learned, remember_start
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pretrained.encoder import TextEncoder
from pykeras3r._pretrained.ids import PretrainedIds
from pykeras3r._pretrained.tuning.layers import build_transformer, read_weights
from pykeras3r._pretrained.weights import Weights


def as_trainable(encoder: TextEncoder) -> TextModel:
    network = build_transformer(encoder.transformer, encoder.settings, encoder.weights)
    remember_start(network)
    return TextModel(Model({UNNAMED: encoder.ids}, KerasPredictor(network)))


def as_frozen(ids: PretrainedIds, model: Model) -> TextEncoder:
    """It reads as much of a long text as the trainable one does."""
    network = next(filter(is_transformer, operations(keras_model_of(model.predictor))))
    is_tuned = ids.settings.is_tuned or has_learned(network)
    settings = replace(ids.settings, max_tokens=ids.tokens_in_a_window, is_tuned=is_tuned)
    weights = Weights(dict(read_weights(ids.transformer, network.layers)), {})
    return TextEncoder(ids.with_settings(settings), weights)
