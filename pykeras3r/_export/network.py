"""A vectorizer and a Keras network, from texts to outputs, in stock TensorFlow ops."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from pykeras3r._core.texts import Texts
from pykeras3r._export.tokens import TokenIds, bags
from pykeras3r._keras.network.graph import walk
from pykeras3r._keras.predictor import KerasPredictor
from pykeras3r._model.encoders import TokenEncoder
from pykeras3r._text.vocabulary import UNKNOWN_ID


class Network(tf.Module):
    def __init__(self, encoder: TokenEncoder, predictor: KerasPredictor) -> None:
        super().__init__()
        self.token_ids = TokenIds(encoder.vectorizer)
        self.weights = [variable.value for variable in predictor.keras_model.variables]
        self._encoder, self._network = encoder, predictor.network

    def tokens(self) -> Texts:
        return self._encoder.vectorizer.vocabulary.tokens

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        ids = self.token_ids(texts)
        rows = self._padded(ids) if self._encoder.space.ids else self._bags(ids)
        # Layer by layer, since the network's own input would insist on the full length.
        outputs = walk(self._network.keras_model, lambda layer, *args, **kwargs: layer(*args, **kwargs), rows)
        return tf.cast(outputs, tf.float32)

    def _padded(self, ids: tf.RaggedTensor) -> tf.Tensor:
        """With the padding that `Padding.width` keeps, so that no text's answer depends on its batch."""
        padding, length = self._network.padding, self._encoder.vectorizer.options.output_sequence_length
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
        vectorizer, bag = self._encoder.vectorizer, self._encoder.bag
        if bag and vectorizer.options.output_sequence_length:
            ids = tf.RaggedTensor.from_tensor(self._padded(ids))
        return bags(ids, vectorizer, bag)
