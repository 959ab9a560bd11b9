"""A vectorizer that is called inside a TensorFlow graph, as in the `map` of a `tf.data.Dataset`."""

from __future__ import annotations

import tensorflow as tf

from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError, InputTypeError
from pykeras3r._export.tokens import TokenIds, bags
from pykeras3r._text.vectorizer import Vectorizer


@tf.autograph.experimental.do_not_convert
def vectorize(vectorizer: Vectorizer, texts: tf.Tensor) -> tf.Tensor | tf.RaggedTensor | tf.SparseTensor:
    """As Keras's layer does: a batch gives rows, and one text gives one row without a batch."""
    options = vectorizer.options
    if options.split == "subword":
        raise InputError("TensorFlow has no op for subwords. Use `dataset_map(dataset, function)` instead.")
    shape = texts.shape
    if texts.dtype != tf.string or (shape.rank and list(shape[1:]) not in ([], [1])):
        raise InputTypeError(f"A vectorizer takes a text or a batch of texts. Received: {describe(texts)}.")
    with tf.init_scope():  # the table is filled once, outside the graph
        token_ids = TokenIds(vectorizer)
    rows = token_ids(tf.reshape(texts, [-1]))
    if not options.gives_ids:
        rows = tf.cast(bags(rows, vectorizer), tf.int64 if vectorizer.idf_weights is None else tf.float32)
    elif not options.ragged:
        rows = rows.to_tensor(shape=[None, options.output_sequence_length])
    rows = rows[0] if shape.rank == 0 else rows
    return tf.sparse.from_dense(rows) if options.sparse and not options.gives_ids else rows
