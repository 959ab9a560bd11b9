"""The SavedModel: a model's way from texts to outputs, as one TensorFlow function."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tensorflow as tf

from pykeras3r._export.linear import LinearClassifier
from pykeras3r._export.tokens import TokenIds
from pykeras3r._keras.backend import quiet_masks
from pykeras3r._keras.network.graph import walk
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.vocabulary import UNKNOWN_ID


def write_savedmodel(model: TextModel, folder: Path) -> None:
    root = tf.Module()
    is_linear = model.network.kind == "linear"
    root.model = LinearClassifier(model.vectorizer, model.network) if is_linear else _Network(model)

    def serve(texts: tf.Tensor) -> tf.Tensor:
        texts, count = tf.reshape(texts, [-1]), tf.size(texts)  # a column is taken too, as Keras takes it
        # Some kernels fail on a batch of no rows.
        return root.model(tf.concat([texts, tf.fill([tf.maximum(1 - count, 0)], "")], 0))[:count]

    root.serve = _function(serve, None)
    root.class_names = tf.Variable([str(name) for name in model.class_names or ()], dtype=tf.string)
    default = _function(lambda texts: {"outputs": root.serve(texts)}, [None])
    names = tf.function(lambda: {"class_names": root.class_names.read_value()}, [], autograph=False)
    with quiet_masks():
        tf.saved_model.save(
            root, folder, {"serving_default": default, "serve": default, "class_names": names}
        )


def _function(body: Any, shape: list[None] | None) -> Any:
    return tf.function(body, [tf.TensorSpec(shape, tf.string, "texts")], autograph=False)


class _Network(tf.Module):
    def __init__(self, model: TextModel) -> None:
        super().__init__()
        self.token_ids = TokenIds(model.vectorizer)
        self.weights = [variable.value for variable in model.network.keras_model.variables]
        self._model = model

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        model, ids = self._model, self.token_ids(texts)
        rows = self._padded(ids) if model.vectorizer.options.gives_ids and not model.bag else self._bags(ids)
        # Layer by layer, since the network's own input would insist on the full length.
        outputs = walk(model.network.keras_model, lambda layer, *args, **kwargs: layer(*args, **kwargs), rows)
        return tf.cast(outputs, tf.float32)

    def _padded(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """With the padding that `Padding.width` keeps, so that no text's answer depends on its batch."""
        padding, length = self._model.network.padding, self._model.vectorizer.options.output_sequence_length
        width: Any = length
        if padding and not padding.blocker:
            width = tf.maximum(tf.reduce_max(ids.row_lengths()), 1) + padding.margin
            width += ((length or 0) - width) % padding.stride
            width = tf.minimum(width, length) if length else width
        if padding and padding.needs_token:
            is_empty = (ids.row_lengths() == 0)[:, None]
            stand_ins = tf.ragged.boolean_mask(tf.cast(is_empty, tf.int64) * UNKNOWN_ID, is_empty)
            ids = tf.concat([ids, stand_ins], 1)
        shape = tf.stack([ids.nrows(), width]) if tf.is_tensor(width) else [None, width]
        return tf.cast(ids.to_tensor(shape=shape), tf.int32 if padding else tf.float32)

    def _bags(self, ids: tf.RaggedTensor) -> tf.Tensor:
        vectorizer, bag = self._model.vectorizer, self._model.bag
        if bag and vectorizer.options.output_sequence_length:
            ids = tf.RaggedTensor.from_tensor(self._padded(ids))
        size, first = (bag.size, int(bag.drop_padding)) if bag else (vectorizer.size, UNKNOWN_ID)
        cells = tf.stack([ids.value_rowids(), tf.cast(ids.values, tf.int64)], 1)
        counts = tf.scatter_nd(cells, tf.ones_like(ids.values, tf.float32), [ids.nrows(), first + size])[
            :, first:
        ]
        if (bag or vectorizer.options).output_mode == "multi_hot":
            return tf.minimum(counts, 1)
        weights = vectorizer.idf_weights
        return counts if weights is None else counts * tf.pad(weights, [[0, size - len(weights)]])
