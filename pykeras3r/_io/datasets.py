"""A table file as a Dataset."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import TableColumns, counted, describe, listing, whole_or_none
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import ArgumentTypeError, InputError
from pykeras3r._core.origins import Files
from pykeras3r._data.cells import pandas_array
from pykeras3r._data.columns import Chosen, as_columns, find_columns
from pykeras3r._data.dataset import Dataset, Facts
from pykeras3r._data.inputs import Input, Wanted, input_columns
from pykeras3r._data.label_columns import labelled_columns
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows
from pykeras3r._io.files import open_table
from pykeras3r._io.input_file import PathLike
from pykeras3r._io.table import Note, ReadOptions, Table, texts_of

_INFERRED = ReadOptions()


def text_dataset_from_file(
    path: str | os.PathLike[str],
    text: TableColumns = None,
    label: TableColumns = None,
    *,
    features: TableColumns = None,
    label_sep: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    quote: str | None = None,
    batch_size: int | None = 32,
    verbose: bool = True,
) -> Dataset:
    """Read texts and labels from a CSV, TSV, JSON, Parquet, Excel, fastText, R, SPSS or Stata file.

    The file is checked now, and streamed each time that the dataset is used. Cells stay as they were typed,
    and any row that is skipped or repaired is reported.

    Args:
        path: A local file, which may be compressed, or a folder of Parquet files.
        text: The name or position of the column of texts, or of several. By default one is inferred.
        label: The column of labels, several columns of labels or of 0s and 1s, or false for no labels. By
            default it is inferred.
        features: Columns of numbers, logicals or categories to learn from beside the texts.
        label_sep: What separates several labels in one cell, such as `","`, or `""` for nothing. By default a
            comma, semicolon, bar or hash does, if the labels that it joins also stand alone.
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        header: Whether a row names the columns. By default it is inferred.
        sheet: The name of a workbook's sheet. By default, the first that holds a table.
        quote: The character that quotes a cell, or `""` for none. By default it is inferred.
        batch_size: The texts in a batch, or `None` for no batches.
        verbose: Whether to say what was found.

    Returns:
        A Dataset, in the order of the file.
    """
    if not isinstance(path, str | os.PathLike):
        fix = "text_dataset() takes data frames, and dataset_concatenate() joins files."
        raise ArgumentTypeError("path", f"must be the path of one file. Received: {describe(path)}. {fix}")
    batch_size, layout = whole_or_none("batch_size", batch_size), ReadOptions((), header, sheet, quote)
    dataset = read_labelled(path, Wanted(text, features), label, label_sep, encoding, layout, verbose)
    return replace(dataset, batch_size=batch_size)


def read_labelled(
    path: PathLike,
    wanted: Wanted,
    label: Chosen,
    label_sep: str | None = None,
    encoding: str | None = None,
    layout: ReadOptions = _INFERRED,
    verbose: bool = False,
) -> Dataset:
    say = note if verbose else lambda message: None
    table = open_table(path, layout._replace(columns=[*wanted.asked, *as_columns(label)]), encoding)
    _report(table, say)
    if not table.row_count:
        raise InputError(f"{table.source} has no rows.")
    inputs, names, labels = labelled_columns(table, wanted, label, label_sep, say)
    classes = labels.names if isinstance(labels, Labels) else None
    kind = f"{counted(len(classes), 'class')} ({listing(classes, 5)})" if classes else "numbers"
    texts, features = (
        [table.names[i.position] for i in inputs if i.is_text == is_text] for is_text in (1, 0)
    )
    say(
        f"Found {counted(table.row_count, 'row')} in {table.source}: texts in {listing(texts, 30)}, "
        + f"features in {listing(features, 30)}, " * bool(features)
        + (f"{kind} in {listing(names, 30)}." if names else "no labels.")
    )
    read, files = partial(_rows, table, inputs, labels), Files([file.path for file in table.files])
    return Dataset(read, Facts(table.row_count, classes), origins=({files},))


def read_for_classifying(
    path: PathLike, wanted: Wanted, keep: Chosen, encoding: str | None, layout: ReadOptions
) -> tuple[Dataset, dict[str, object]]:
    """Return a file's rows, to be streamed, and the columns to keep, as pandas holds them."""
    table = open_table(path, layout._replace(columns=[*wanted.asked, *as_columns(keep)]), encoding)
    inputs, kept = choose_inputs(table, wanted), find_columns(table.names, keep, table.source)
    schema = pa.schema([table.schema.field(at) for at in kept])
    carried = pa.Table.from_batches(table.batches(kept) if kept else [], schema)
    dataset = Dataset(partial(_rows, table, inputs, None), Facts(table.row_count, None))
    return dataset, dict(zip(schema.names, map(pandas_array, carried.columns), strict=True))


def choose_inputs(table: Table, wanted: Wanted) -> list[Input]:
    """Find the columns to classify, and say how the file was read."""
    _report(table, note)
    inputs = wanted.find(table.names, table.sample, table.source) if table.names else []
    if wanted.text is None and len(table.names) > 1 and inputs[0].name not in wanted.learned:
        note(f"{table.source}: took the texts from {inputs[0].name!r}.")
    return inputs


def _report(table: Table, say: Callable[[str], None]) -> None:
    for message in table.remarks.messages():
        (say if isinstance(message, Note) else warn)(f"{table.source}: {message}.")


def _rows(table: Table, inputs: Sequence[Input], labels: Labels | np.ndarray | None) -> Iterator[Rows]:
    end = 0
    for batch in table.batches([each.position for each in inputs]):
        start, end = end, end + len(batch)
        yield Rows(
            input_columns(inputs, batch.columns, texts_of), None if labels is None else labels[start:end]
        )
