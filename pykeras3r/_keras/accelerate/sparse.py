"""A Dense layer on a bag of words reads only the rows of its kernel whose words occur."""

from __future__ import annotations

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from pykeras3r._keras.accelerate.matching import on_input, readers
from pykeras3r._keras.accelerate.overriding import Overrides, with_gradient
from pykeras3r._keras.network.graph import INPUT

# The share of entries that are not zero, below which skipping the zeros beats a dense product.
WORTH_IT_BELOW = {"predict": 0.05, "test": 0.05, "train": 0.005, "compiled": 0.02}


def overrides(network: keras.Model, compiled: bool = False) -> Overrides:
    """For the layers that read the input, if all of them are plain Dense ones."""
    first = on_input(network, keras.layers.Dense)
    is_possible = first == readers(network, INPUT) and len(network.inputs[0].shape) == 2
    return {layer: {"call": partial(_call, compiled)} for layer in first if is_possible}


def entries(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, the column and the value of each entry of a CSR matrix."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    return rows, matrix.indices.astype(np.int32, copy=False), matrix.data.astype(np.float32, copy=False)


def as_tensor(rows: Any, columns: Any, values: Any, height: Any, width: int) -> Any:
    places, shape = tf.stack([rows, columns], 1), tf.stack([tf.cast(height, tf.int64), width])
    return tf.SparseTensor(tf.cast(places, tf.int64), values, shape)


def _call(compiled: bool, layer: keras.Layer, inputs: tf.SparseTensor, training: bool = False) -> tf.Tensor:
    product = partial(_scattered_product, inputs, False) if compiled else partial(_csr_product, inputs)
    sums = with_gradient(
        product, lambda d_sums: [_scattered_product(inputs, True, d_sums)], tf.convert_to_tensor(layer.kernel)
    )
    return layer.activation(sums + layer.bias if layer.use_bias else sums)


def _csr_product(matrix: Any, factor: Any) -> Any:
    """The fastest, but XLA lacks it, and its transposed form adds up in another order at each run."""
    csr = tf.raw_ops.SparseTensorToCSRSparseMatrix(
        indices=matrix.indices, values=matrix.values, dense_shape=matrix.dense_shape
    )
    return tf.ensure_shape(tf.raw_ops.SparseMatrixMatMul(a=csr, b=factor), [None, factor.shape[1]])


def _scattered_product(matrix: Any, transposed: bool, factor: Any) -> Any:
    places = tf.cast(matrix.indices, tf.int32)
    terms = tf.gather(factor, places[:, 1 - transposed]) * matrix.values[:, None]
    return tf.math.unsorted_segment_sum(terms, places[:, int(transposed)], matrix.shape[transposed])
