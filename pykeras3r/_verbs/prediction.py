"""`predict` and `classify`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from pykeras3r._core.checks import Data, TableColumns, invalid, one_of, whole_or_none
from pykeras3r._core.console import silenced
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._data.column_names import kept_name
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.file_names import warn_if_file_name
from pykeras3r._data.frames import Frame
from pykeras3r._data.inputs import Wanted
from pykeras3r._data.memory import as_dataset
from pykeras3r._data.rows import Rows
from pykeras3r._io.datasets import read_for_classifying
from pykeras3r._io.sources import as_frame, is_file, is_spark_frame, is_table, not_a_table, read_source
from pykeras3r._io.table import ReadOptions
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.results import Answerer, class_probabilities, for_pandas, joined, likeliest_classes
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

if TYPE_CHECKING:
    import pandas as pd


@verb(MODEL)
@with_spare("steps", "callbacks")
def predict(
    object: TextModel,
    x: Data,
    *,
    type: Literal["raw", "prob"] = "raw",
    text: TableColumns = None,
    features: TableColumns = None,
    keep: TableColumns = None,
    batch_size: int | None = None,
    verbose: str | int = "auto",
) -> np.ndarray | pd.DataFrame:
    """Compute the network's outputs, or each class's probability.

    Args:
        object: A model.
        x: Texts, a Dataset or a table, or for a model without a vectorizer rows of numbers.
        type: `"raw"` for the outputs, or `"prob"` for the probabilities. For labels, use `classify`.
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        features: For a table, the columns that stand for the model's features, if they have other names.
        keep: With `type="prob"`, columns of a table to carry along, such as an id.
        batch_size: The most texts in a step. It does not change the result.
        verbose: 0 hides the progress that a terminal shows.

    Returns:
        A matrix with a row for each text, in order, and a column for each output unit. With `type="prob"`, a
        data frame, or for a Spark frame another, with a named column for every class, both of two included.
        A missing text gives a missing row.
    """
    model, batch_size = as_model(object), whole_or_none("batch_size", batch_size)
    wanted = model.wanted(text, features)
    with silenced(not verbose):
        if one_of("type", type, ("raw", "prob")) == "prob":
            answer = partial(class_probabilities, batch_size=batch_size)
            return _answers(model, x, answer, wanted, keep, None, ReadOptions())
        if keep is not None:
            raise invalid("keep", 'left out, unless `type="prob"` makes the result a table', keep)
        dataset = read_source(x, wanted, label=False)
        return model.core_for(dataset).predict(dataset, batch_size)


@verb(MODEL)
def classify(
    object: TextModel,
    x: Data,
    *,
    text: TableColumns = None,
    features: TableColumns = None,
    keep: TableColumns = None,
    top: int = 1,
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
        text: For a table, the name or position of the column of texts, or of several. By default, those that
            the model learned from, or else the only one that can hold texts.
        features: For a table, the columns that stand for the model's features, if they have other names.
        keep: Columns to carry along, such as an id.
        top: How many of the likeliest classes to give. 2 adds `label_2` and `probability_2`, and so on.
        encoding: A file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        header: Whether a row of a file names the columns. By default it is inferred.
        sheet: The name of a workbook's sheet. By default, the first that holds a table.
        quote: The character that quotes a file's cells, or `""` for none. By default it is inferred.

    Returns:
        A data frame with a row for each text: its `label` (a list of them for a multi-label model), that
        answer's `probability`, and `review`, which is true if the text is missing, has no known token, or
        falls below the model's threshold.
    """
    model, layout = as_model(object), ReadOptions((), header, sheet, quote)
    return _answers(model, x, likeliest_classes(top), model.wanted(text, features), keep, encoding, layout)


def _answers(
    model: TextModel,
    x: Data,
    answer: Answerer,
    wanted: Wanted,
    keep: TableColumns,
    encoding: str | None,
    layout: ReadOptions,
) -> pd.DataFrame:
    import pandas as pd

    if is_spark_frame(x := as_frame(x, wanted)):
        from pykeras3r._spark.classifying import answer_on_spark

        return answer_on_spark(model, x, answer, wanted, keep)
    kept: dict[str, object] = {}
    names_columns, is_doubtful = wanted.names_columns or keep is not None, False
    if is_file(x, names_columns or layout != ReadOptions()):
        dataset, kept = read_for_classifying(x, wanted, keep, encoding, layout)
    elif is_table(x, wanted, names_columns):
        frame = Frame(x)
        dataset = Dataset.of(Rows(frame.inputs(wanted.find(frame.names, frame.sample, frame.source))))
        kept = frame.kept(keep)
    elif names_columns:
        raise not_a_table("keep" if keep is not None else "features" if wanted.text is None else "text", x)
    else:
        dataset = as_dataset([x] if (is_doubtful := warn_if_file_name(x)) else x)
    results = for_pandas(joined(answer(model.core_for(dataset), dataset)))
    if is_doubtful and np.asarray(results.get("review")).dtype == bool:  # and not a class of that name
        results["review"] = [True]
    columns = {kept_name(name, [*map(str, results)]): column for name, column in kept.items()} | results
    return pd.DataFrame(columns, x.index if isinstance(x, pd.Series | pd.DataFrame) else None, copy=False)
