"""What every file format is read into."""

import re
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from pykeras3r._core.errors import InputError

BATCH_BYTES = 4_000_000
BATCH_ROWS = 16_384
SAMPLE_ROWS = 1_000
MAX_COLUMNS = 20_000


@dataclass
class Table:
    """A file's rows, checked once when it was opened and read again for each pass.

    `notes` say what was skipped or chosen, and `warnings` which rows were repaired.
    """

    source: str
    schema: pa.Schema
    row_count: int
    read: Callable[[Sequence[int]], Iterator[pa.RecordBatch]]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_plain_lines: bool = False

    def batches(self, columns: Sequence[int] | None = None) -> Iterator[pa.RecordBatch]:
        """Yield the columns at the given positions, or all, a few megabytes at a time."""
        return self.read(range(len(self.schema)) if columns is None else columns)

    @cached_property
    def sample(self) -> pa.RecordBatch:
        """The first rows."""
        empty = pa.RecordBatch.from_pylist([], schema=self.schema)
        return next(self.batches(), empty).slice(0, SAMPLE_ROWS)


def table_of_rows(
    source: str,
    schema: pa.Schema,
    row_count: int,
    rows: Callable[[], Iterable[Sequence[Any]]],
) -> Table:
    """Make a Table from a function that yields rows of Python values, each as wide as `schema`."""

    def read(columns: Sequence[int]) -> Iterator[pa.RecordBatch]:
        fields = [schema.field(position) for position in columns]
        for group in in_groups(rows(), weigh=lambda row: sum(map(_weight, row))):
            arrays = [
                arrow_array([row[position] for row in group], column.type)
                for position, column in zip(columns, fields, strict=True)
            ]
            yield pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))

    return Table(source, schema, row_count, read)


def staged(table: Table) -> Table:
    """Copy a table that is slow to read into a temporary file, which is quick."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with pa.ipc.new_file(file, table.schema) as writer:
        for batch in table.batches():
            writer.write_batch(batch)
    reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))

    def read(columns: Sequence[int]) -> Iterator[pa.RecordBatch]:
        return (reader.get_batch(index).select(columns) for index in range(reader.num_record_batches))

    weakref.finalize(read, file.close)
    return replace(table, read=read)


def in_groups(
    items: Iterable[Any], weigh: Callable[[Any], int], most: int = BATCH_ROWS
) -> Iterator[list[Any]]:
    """Gather items into lists of one batch's size."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += weigh(item)
        if size >= BATCH_BYTES or len(group) == most:
            yield group
            group, size = [], 0
    if group:
        yield group


def arrow_array(values: list[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:  # JSON can spell half an emoji, as in a post cut at a length limit.
        return pa.array([_without_surrogates(value) for value in values], kind)


def check_width(width: int, source: str) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{source} has more than {MAX_COLUMNS:,} columns, which is the limit.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _weight(value: Any) -> int:
    return 50 + len(value) if value.__class__ is str else 50  # Python's own cost for each cell


def _without_surrogates(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    return re.sub("[\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value
