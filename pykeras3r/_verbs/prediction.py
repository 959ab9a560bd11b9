"""`predict` and `classify`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pykeras3r._core.checks import Data, Position, describe, is_instance, whole_or_none
from pykeras3r._core.console import silenced
from pykeras3r._core.errors import ArgumentTypeError
from pykeras3r._core.texts import is_frame, native
from pykeras3r._data.file_names import warn_if_file_name
from pykeras3r._data.frames import Frame
from pykeras3r._data.memory import as_dataset
from pykeras3r._data.rows import concatenate_columns
from pykeras3r._io.datasets import read_for_classifying
from pykeras3r._io.table import ReadOptions
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.decisions import Decisions, kept_name
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
def predict(
    object: TextModel, x: Data, *, batch_size: int | None = None, verbose: str | int = "auto"
) -> np.ndarray:
    """Compute the network's outputs.

    Args:
        object: A model.
        x: Texts or a Dataset, or for a model without a vectorizer rows of numbers.
        batch_size: The most texts in a step. It does not change the result.
        verbose: 0 hides the progress that a terminal shows.

    Returns:
        A matrix with a row for each text, in order, and a column for each output unit. A missing text gives
        a missing row.
    """
    dataset = as_dataset(x)
    with silenced(not verbose):
        return as_model(object).core_for(dataset).predict(dataset, whole_or_none("batch_size", batch_size))


@verb(MODEL)
def classify(
    object: TextModel,
    x: Data,
    *,
    text: str | Position | None = None,
    keep: str | Position | Sequence[str | Position] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    quote: str | None = None,
) -> pd.DataFrame:
    """Give each text its class name.

    Args:
        object: A model.
        x: Texts, a Dataset, a data frame, a Spark frame or a table file. A string is a text, unless an
            argument says how to read a table: then it is the path of a file.
        text: The name or position of the column of texts. By default, the one that the model learned from,
            or else the only one that can hold texts.
        keep: Columns to carry along, such as an id.
        encoding: A file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        header: Whether a row of a file names the columns. By default it is inferred.
        sheet: The name of a workbook's sheet. By default, the first that holds a table.
        quote: The character that quotes a file's cells, or `""` for none. By default it is inferred.

    Returns:
        A data frame with a row for each text: its `label` (a list of them for a multi-label model), that
        answer's `probability`, and `review`, which is true if the text is missing, has no known token, or
        falls below the model's threshold.
    """
    import pandas as pd

    model, x = as_model(object), native(x)
    layout = ReadOptions((), header, sheet, quote)
    names_columns = text is not None or keep is not None
    text = model.text_column if text is None else text
    if is_instance(x, "pyspark.sql", "DataFrame"):
        from pykeras3r._spark.classifying import classify_on_spark

        return classify_on_spark(model, x, text, keep)
    kept: dict[str, Any] = {}
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else None
    if isinstance(x, os.PathLike) or (isinstance(x, str) and (names_columns or layout != ReadOptions())):
        x, kept = read_for_classifying(x, text, keep, encoding, layout)
    elif is_frame(x) and model.vectorizer:
        frame = Frame(x)
        x, kept = frame.column(frame.text_position(text)), frame.kept(keep)
    elif names_columns:
        raise ArgumentTypeError(
            "text", f"and `keep` name columns, so `x` must be a table. Received: {describe(x)}."
        )
    is_doubtful = warn_if_file_name(x)
    dataset = as_dataset([x] if is_doubtful else x)
    parts = model.core_for(dataset).decisions(dataset)
    result = Decisions(*map(concatenate_columns, zip(*parts, strict=True)))
    result.review[:] |= is_doubtful
    columns = {kept_name(name): column for name, column in kept.items()} | result.for_pandas()
    return pd.DataFrame(columns, index, copy=False)
