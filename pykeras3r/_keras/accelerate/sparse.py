"""A Dense layer on a bag of words reads only the rows of its kernel whose words occur."""

from __future__ import annotations

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._keras.network.graph import input_readers, readers

# The share of entries that are not zero, below which skipping the zeros beats a dense product.
WORTH_IT_BELOW = {"predict": 0.05, "test": 0.05, "train": 0.005, "compiled": 0.02}


def first_layers(network: Any) -> list[Any]:
    """The layers that read the input, if all of them are plain Dense ones."""
    first = readers(network)
    is_plain = all(
        type(layer) is keras.layers.Dense and layer.dtype_policy.name == "float32" for layer in first
    )
    return first if is_plain and first == input_readers(network) and len(network.inputs[0].shape) == 2 else []


def entries(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the column and the value of each entry of a CSR matrix."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    return rows, matrix.indices.astype(np.int32, copy=False), matrix.data.astype(np.float32, copy=False)


def as_tensor(rows: Any, columns: Any, values: Any, height: Any, width: int) -> Any:
    places, shape = tf.stack([rows, columns], 1), tf.stack([tf.cast(height, tf.int64), width])
    return tf.SparseTensor(tf.cast(places, tf.int64), values, shape)


def dense_call(compiled: bool, layer: Any, inputs: Any, training: bool = False) -> Any:
    # The usual gradient is sparse, and Keras's optimizers would square each use of a word apart.
    @tf.custom_gradient
    def times(kernel: Any) -> Any:
        sums = _scattered_product(inputs, kernel, False) if compiled else _csr_product(inputs, kernel)
        return sums, lambda d_sums: _scattered_product(inputs, d_sums, True)

    sums = times(tf.convert_to_tensor(layer.kernel))
    return layer.activation(sums + layer.bias if layer.use_bias else sums)


def _csr_product(matrix: Any, factor: Any) -> Any:
    """The quickest, but XLA lacks it, and its transposed form adds up in another order at each run."""
    csr = tf.raw_ops.SparseTensorToCSRSparseMatrix(
        indices=matrix.indices, values=matrix.values, dense_shape=matrix.dense_shape
    )
    return tf.ensure_shape(tf.raw_ops.SparseMatrixMatMul(a=csr, b=factor), [None, factor.shape[1]])


def _scattered_product(matrix: Any, factor: Any, transposed: bool) -> Any:
    places = tf.cast(matrix.indices, tf.int32)
    terms = tf.gather(factor, places[:, 1 - transposed]) * matrix.values[:, None]
    return tf.math.unsorted_segment_sum(terms, places[:, int(transposed)], matrix.shape[transposed])
