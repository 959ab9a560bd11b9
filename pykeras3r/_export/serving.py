"""The SavedModel: a model's way from texts to outputs, as one TensorFlow function."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tensorflow as tf

from pykeras3r._core import registry
from pykeras3r._core.errors import InputError
from pykeras3r._export.linear import LinearClassifier
from pykeras3r._export.network import Network
from pykeras3r._export.probing import check_same_answers
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._model.model import Model

# By the registered names of the encoder and the predictor.
_GRAPHS = {("ngrams", "linear"): LinearClassifier, ("tokens", "keras"): Network}


def write_savedmodel(model: Model, folder: Path) -> None:
    parts = (
        registry.name_of(registry.ENCODERS, model.encoder),
        registry.name_of(registry.PREDICTORS, model.predictor),
    )
    if parts not in _GRAPHS:
        raise InputError(
            "This kind of model has no form in TensorFlow's ops. Serve its file with this package."
        )
    root = tf.Module()
    root.model = _GRAPHS[parts](model.encoder, model.predictor)

    def serve(texts: tf.Tensor) -> tf.Tensor:
        texts, count = tf.reshape(texts, [-1]), tf.size(texts)  # a column is taken too, as Keras takes it
        # Some kernels fail on a batch of no rows.
        return root.model(tf.concat([texts, tf.fill([tf.maximum(1 - count, 0)], "")], 0))[:count]

    root.serve = _function(serve, None)
    root.class_names = tf.Variable([str(name) for name in model.task.class_names or ()], dtype=tf.string)
    default = _function(lambda texts: {"outputs": root.serve(texts)}, [None])
    names = tf.function(lambda: {"class_names": root.class_names.read_value()}, [], autograph=False)
    with quiet_masks():
        tf.saved_model.save(
            root, folder, {"serving_default": default, "serve": default, "class_names": names}
        )
    check_same_answers(model, root.model.tokens().to_pylist(), folder)


def _function(body: Any, shape: list[None] | None) -> Any:
    return tf.function(body, [tf.TensorSpec(shape, tf.string, "texts")], autograph=False)
