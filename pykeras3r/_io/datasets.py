"""A table file as a Dataset."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from pykeras3r._core.checks import Position, describe, invalid, listing, whole_or_none
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import ArgumentTypeError, InputError
from pykeras3r._core.origins import Files
from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._data.columns import Column, as_columns, choose_text, find_column, infer_label, infer_text
from pykeras3r._data.dataset import Dataset, Facts
from pykeras3r._data.labels import Labels
from pykeras3r._data.pandas_columns import pandas_array
from pykeras3r._data.rows import Rows
from pykeras3r._io.label_column import read_labels
from pykeras3r._io.reading import open_table
from pykeras3r._io.source import Source
from pykeras3r._io.table import Table, counted


def text_dataset_from_file(
    path: str | os.PathLike[str],
    text: str | Position | None = None,
    label: str | Position | Sequence[str | Position] | None = None,
    *,
    label_sep: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    batch_size: int | None = 32,
    verbose: bool = True,
) -> Dataset:
    """Read texts and labels from a CSV, TSV, JSON Lines, JSON, Parquet, Excel, fastText or `.rds` file.

    The file is checked now, and streamed each time that the dataset is used. Cells stay as they were typed,
    and any row that is skipped or repaired is reported.

    Args:
        path: A local file, which may be compressed.
        text: The name or position of the column of texts. By default it is inferred.
        label: The column of labels, several columns of 0s and 1s, or false for no labels. By default it is
            inferred.
        label_sep: What separates several labels in one cell, such as `","`, or `""` for nothing. By default a
            comma, semicolon or bar does, if the labels that it joins also stand alone.
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        header: Whether a row names the columns. By default it is inferred.
        sheet: The name of a workbook's sheet. By default, the first that holds a table.
        batch_size: The texts in a batch, or `None` for no batches.
        verbose: Whether to say what was found.

    Returns:
        A Dataset, in the order of the file.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(
            "path",
            f"must be the path of one file. Received: {describe(path)}. "
            "text_dataset() takes data frames, and dataset_concatenate() joins files.",
        )
    if label_sep is not None and not isinstance(label_sep, str):
        raise invalid("label_sep", 'a string, such as ","', label_sep)
    batch_size = whole_or_none("batch_size", batch_size)
    wanted = [] if label is False else as_columns(label)
    source = Source(path, encoding)
    table = open_table(source, columns=[text, *wanted], header=header, sheet=sheet)
    if not table.row_count:
        raise InputError(f"{table.source} has no rows.")
    names = table.schema.names
    label_columns = [find_column(names, column, "label", table.source) for column in wanted]
    if text is None:
        text_column = infer_text(table.sample, table.source, next(iter(label_columns), None))
    else:
        text_column = find_column(names, text, "text", table.source)
    if label is None and (inferred := infer_label(table.sample, table.source, text_column)) is not None:
        label_columns = [inferred]
    if text_column in label_columns:
        raise invalid("label", f"another column than that of the texts, {names[text_column]!r}", label)
    labels = read_labels(table, label_columns, label_sep) if label_columns else None

    found = f"Found {counted(table.row_count, 'row')} in {table.source}: texts in {names[text_column]!r}, "
    if isinstance(labels, Labels):
        found += (
            f"{len(labels.names):,} class{'es' * (len(labels.names) != 1)} ({listing(labels.names, 5)}) in "
        )
    elif labels is not None:
        found += "numbers in "
    found += ", ".join(repr(names[position]) for position in label_columns) or "no labels"
    if verbose:
        note(found + ".")
    report(table, verbose)
    facts = Facts(table.row_count, getattr(labels, "names", None))
    return Dataset(
        lambda: _rows(table, text_column, labels), facts, batch_size, origins=({Files([source.path])},)
    )


def read_for_classifying(
    path: str | os.PathLike[str], text: Column | None, keep: Any, encoding: str | None, learned: str
) -> tuple[Dataset, dict[str, Any]]:
    """Return a file's texts, to be streamed, and the columns to keep, as pandas holds them."""
    table = open_table(path, columns=[text, *as_columns(keep)], encoding=encoding)
    column, kept = choose_texts(table, text, learned), choose_kept(table, keep)
    report(table)
    schema = pa.schema([table.schema.field(position) for position in kept])
    carried = pa.Table.from_batches(table.batches(kept) if kept else [], schema)
    dataset = Dataset(lambda: _rows(table, column, None), Facts(table.row_count, None))
    return dataset, dict(zip(schema.names, map(pandas_array, carried.columns), strict=True))


def choose_texts(table: Table, text: Column | None, learned: str) -> int:
    """Find the column to classify, and note it if it is another than was asked for or learned from."""
    names = table.schema.names
    position = choose_text(names, lambda: table.sample, table.source, text, learned)
    if text is None and len(names) > 1 and names[position] != learned:
        table.notes.append(f"took the texts from {names[position]!r}")
    return position


def choose_kept(table: Table, keep: Any) -> list[int]:
    names = table.schema.names
    return list(
        dict.fromkeys(find_column(names, column, "keep", table.source) for column in as_columns(keep))
    )


def texts_of(column: pa.Array) -> Texts:
    """A column as texts. In a file, a number among the texts is one of them."""
    is_scalar = not pa.types.is_nested(column.type) and "binary" not in str(column.type)
    return as_texts(column.cast(pa.large_utf8()) if is_scalar else column, "text")


def report(table: Table, verbose: bool = True) -> None:
    """Tell the user of all that was skipped or repaired."""
    for message in table.notes if verbose else ():
        note(f"{table.source}: {message}.")
    for message in table.warnings:
        warn(f"{table.source}: {message}.")


def _rows(table: Table, text_column: int, labels: Any) -> Iterator[Rows]:
    start = 0
    for batch in table.batches([text_column]):
        yield Rows(
            {batch.schema.names[0]: texts_of(batch.column(0))},
            None if labels is None else labels[start : start + len(batch)],
        )
        start += len(batch)
