"""The one door of the model verbs: texts, a Dataset, a data frame, a Spark frame or a file, as a Dataset."""

from __future__ import annotations

import os
from collections.abc import Mapping

import numpy as np

from pykeras3r._core.checks import Data, Targets, describe, invalid, is_instance, listing
from pykeras3r._core.errors import ArgumentTypeError, InputError, InputTypeError
from pykeras3r._core.texts import is_frame, native
from pykeras3r._data.columns import Chosen
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.memory import DATASET, as_dataset, frame_rows
from pykeras3r._io.datasets import read_labelled


def is_spark_frame(x: Data) -> bool:
    return is_instance(x, "pyspark.sql", "DataFrame")


def is_file(x: Data, names_columns: bool) -> bool:
    """A string is a text, unless an argument says how to read a table."""
    return isinstance(x, os.PathLike) or (isinstance(x, str) and names_columns)


def as_frame(x: Data, wanted: Wanted) -> Data:
    """A model of several columns also takes them as a dict, as Keras does, or one row as a dict of values."""
    if len(wanted.learned) < 2:
        return native(x)
    if not isinstance(x, Mapping):
        x = native(x)
        if wanted.is_open or DATASET.accepts(x) or is_table(x, wanted, True):
            return x
        raise InputTypeError(
            f"The model learned from the columns {listing(wanted.learned, 30)}, so it takes a data frame or "
            f"a file that has them. Received: {describe(x)}."
        )
    import pandas as pd

    columns = {name: np.asarray(native(values), object).reshape(-1) for name, values in x.items()}
    if len(set(lengths := [len(values) for values in columns.values()])) > 1:
        raise InputError(f"The columns {listing(columns)} have {listing(lengths)} values. Give each as many.")
    return pd.DataFrame(columns)


def is_table(x: Data, wanted: Wanted, names_columns: bool) -> bool:
    """Whether columns are to be chosen of `x`. A model that takes numbers takes all of a frame."""
    has_choice = is_frame(x) and wanted.takes_texts and (names_columns or len(x.columns) > 1)
    return has_choice or is_spark_frame(x) or is_file(x, names_columns)


def read_source(
    x: Data, wanted: Wanted, y: Targets = None, label: Chosen = None, weights: Data = None
) -> Dataset:
    """A table's labels are `y`, or the column `label`, or inferred. With `label=False` it has none."""
    x, has_label = as_frame(x, wanted), label is not None and label is not False
    if has_label and y is not None:
        raise invalid("y", "left out, since `label` names the column of labels", y)
    if not is_table(x, wanted, has_label or wanted.names_columns):
        if has_label or wanted.names_columns:
            raise not_a_table("label" if has_label else "features" if wanted.text is None else "text", x)
        return as_dataset(x, y, weights)
    label = label if y is None else False
    if is_file(x, True):
        return as_dataset(read_labelled(x, wanted, label), y, weights)
    rows = frame_rows(x.toArrow() if is_spark_frame(x) else x, wanted, label, None)
    return as_dataset(Dataset.of(rows), y, weights)


def not_a_table(argument: str, x: Data) -> ArgumentTypeError:
    if is_frame(x):
        return ArgumentTypeError(argument, "must be left out, since this model takes numbers and no texts.")
    return ArgumentTypeError(
        argument, f"names columns, so the data must be a table. Received: {describe(x)}."
    )
