"""A table file as a Dataset."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import Position, counted, describe, listing, whole_or_none
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import ArgumentTypeError, InputError
from pykeras3r._core.origins import Files
from pykeras3r._data.cells import pandas_array
from pykeras3r._data.columns import Chosen, Column, Learned, as_columns, choose_text, find_columns
from pykeras3r._data.dataset import Dataset, Facts
from pykeras3r._data.label_columns import labelled_columns
from pykeras3r._data.labels import Labels
from pykeras3r._data.rows import Rows
from pykeras3r._io.files import open_table
from pykeras3r._io.input_file import PathLike
from pykeras3r._io.table import Note, ReadOptions, Table


def text_dataset_from_file(
    path: str | os.PathLike[str],
    text: str | Position | None = None,
    label: str | Position | Sequence[str | Position] | None = None,
    *,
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
        text: The name or position of the column of texts. By default it is inferred.
        label: The column of labels, several columns of labels or of 0s and 1s, or false for no labels. By
            default it is inferred.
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
    batch_size, say = whole_or_none("batch_size", batch_size), note if verbose else lambda message: None
    table = open_table(path, ReadOptions([text, *as_columns(label)], header, sheet, quote), encoding)
    _report(table, say)
    if not table.row_count:
        raise InputError(f"{table.source} has no rows.")
    position, names, labels = labelled_columns(table, text, label, label_sep, say)
    classes = labels.names if isinstance(labels, Labels) else None
    kind = f"{counted(len(classes), 'class')} ({listing(classes, 5)})" if classes else "numbers"
    say(
        f"Found {counted(table.row_count, 'row')} in {table.source}: texts in {table.names[position]!r}, "
        + (f"{kind} in {listing(names, 30)}." if names else "no labels.")
    )
    read, files = partial(_rows, table, position, labels), Files([file.path for file in table.files])
    return Dataset(read, Facts(table.row_count, classes), batch_size, origins=({files},))


def read_for_classifying(
    path: PathLike, text: Column | None, keep: Chosen, encoding: str | None, layout: ReadOptions
) -> tuple[Dataset, dict[str, object]]:
    """Return a file's texts, to be streamed, and the columns to keep, as pandas holds them."""
    table = open_table(path, layout._replace(columns=[text, *as_columns(keep)]), encoding)
    position, kept = choose_texts(table, text), find_columns(table.names, keep, table.source)
    schema = pa.schema([table.schema.field(at) for at in kept])
    carried = pa.Table.from_batches(table.batches(kept) if kept else [], schema)
    dataset = Dataset(partial(_rows, table, position, None), Facts(table.row_count, None))
    return dataset, dict(zip(schema.names, map(pandas_array, carried.columns), strict=True))


def choose_texts(table: Table, text: Column | None) -> int:
    """Find the column to classify, and say how the file was read."""
    _report(table, note)
    position = choose_text(table.names, table.sample, table.source, text) if table.names else 0
    if isinstance(text, Learned) and len(table.names) > 1 and table.names[position] != text:
        note(f"{table.source}: took the texts from {table.names[position]!r}.")
    return position


def _report(table: Table, say: Callable[[str], None]) -> None:
    for message in table.remarks.messages():
        (say if isinstance(message, Note) else warn)(f"{table.source}: {message}.")


def _rows(table: Table, position: int, labels: Labels | np.ndarray | None) -> Iterator[Rows]:
    end = 0
    for texts in table.texts(position):
        start, end = end, end + len(texts)
        yield Rows({table.names[position]: texts}, None if labels is None else labels[start:end])
