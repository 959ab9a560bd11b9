"""A dataset as a pandas frame or a `tf.data.Dataset`."""

from __future__ import annotations

import functools
from collections.abc import Container
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.environment import check_installed
from pykeras3r._core.ragged import Ragged
from pykeras3r._data.column_names import kept_name
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels
from pykeras3r._data.memory import DATASET, as_dataset
from pykeras3r._data.rows import Rows, is_sparse
from pykeras3r._pipe import Subject, verb

if TYPE_CHECKING:
    import pandas as pd


@verb(Subject("a Dataset or a History", lambda value: DATASET.accepts(value) or hasattr(value, "epoch")))
def to_pandas(dataset: Any) -> pd.DataFrame:
    """Read a whole dataset into a data frame, in the order that `predict` and `classify` use.

    Args:
        dataset: A Dataset. Or a History, for a row of scores an epoch.

    Returns:
        The columns `text`, `label` with the class names, and `weight`, as far as the dataset has them.
        Several columns of texts or features have their own names.
    """
    import pandas as pd

    if not DATASET.accepts(dataset):
        return dataset.to_pandas()
    parts = list(as_dataset(dataset).chunks())
    if all(part.has_texts and len(part.inputs) == 1 for part in parts):  # pandas can hold them in pieces
        columns = {"text": pa.chunked_array([part.x for part in parts]).to_pandas()}
        rows = Rows.concatenate([part.with_x(pa.nulls(len(part))) for part in parts])
    else:
        rows = Rows.concatenate(parts)
        columns = inputs_for_pandas(rows, ("label", "weight"))
    if rows.y is not None:
        columns["label"] = label_column(rows.y) if isinstance(rows.y, Labels) else rows.y.tolist()
    if rows.weights is not None:
        columns["weight"] = rows.weights
    return pd.DataFrame(columns)


def inputs_for_pandas(rows: Rows, results: Container[str]) -> dict[str, Any]:
    """A lone column is called `text`. Several keep their names, beside those of the `results`."""
    if len(rows.inputs) > 1:
        return {kept_name(name, results): x.to_pandas() for name, x in (rows.texts | rows.features).items()}
    return {"text": rows.x.to_pandas() if rows.has_texts else list(rows.arrays()[0])}


def label_column(labels: Labels) -> Any:
    """Labels as a frame shows them: a categorical, or lists of names."""
    import pandas as pd

    if labels.multi_label:
        return labels.values()
    return pd.Categorical.from_codes(labels.codes, dtype=_categories(*labels.names), validate=False)


@functools.lru_cache(32, typed=True)
def _categories(*names: Any) -> Any:
    import pandas as pd

    return pd.CategoricalDtype(names)


@verb(DATASET)
def as_tf_dataset(dataset: Dataset) -> Any:
    """Read a whole dataset into a `tf.data.Dataset`, for stock Keras or a training loop of your own.

    Args:
        dataset: A Dataset. If it is shuffled, the result is mixed anew at every pass.

    Returns:
        A `tf.data.Dataset` with the same batches and `class_names`.
    """
    check_installed("tensorflow", "as_tf_dataset()")
    import tensorflow as tf

    source = as_dataset(dataset)
    rows = source.collect()
    x, *rest = rows.arrays()
    ragged = isinstance(rows.x, Ragged)
    if ragged:
        x = tf.RaggedTensor.from_row_splits(rows.x.values, rows.x.offsets)
    elif is_sparse(x):
        x = x.tocoo()
        x = tf.sparse.reorder(tf.SparseTensor(np.column_stack([x.row, x.col]), x.data, x.shape))
    elif rows.has_texts:
        x = tf.constant(rows.x.fill_null("").to_pylist(), tf.string)
    result = tf.data.Dataset.from_tensor_slices((x, *rest) if rest else x)
    if source.shuffle_seed is not None:
        result = result.shuffle(max(len(rows), 1), source.shuffle_seed)
    if source.batch_size:
        result = result.batch(source.batch_size)
        if ragged and source.padded:
            result = result.map(lambda x, *rest: (x.to_tensor(), *rest) if rest else x.to_tensor())
    result.class_names = source.class_names
    return result
