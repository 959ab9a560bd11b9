"""What every file format is read into."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import pyarrow as pa

from pykeras3r._core.checks import counted
from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._data.column_names import plain_name
from pykeras3r._data.columns import Learned
from pykeras3r._io.input_file import InputFile

BATCH_BYTES = 4_000_000
BATCH_ROWS = 16_384
HELD_BYTES = 1 << 27
SAMPLE_ROWS = 1_000
MAX_COLUMNS = 20_000

T = TypeVar("T")
Batches = Iterator[pa.RecordBatch]
BatchReader = Callable[[], Iterable[pa.RecordBatch]]
RowReader = Callable[[], Iterable[Sequence[object]]]


class ReadOptions(NamedTuple):
    """What the caller knows of a table. The `columns` that it will ask for help to find the header."""

    columns: Sequence[str | int | None] = ()
    header: bool | None = None
    sheet: str | None = None
    quote: str | None = None

    def count_asked(self, cells: Sequence[str], is_first: bool = True) -> int:
        """Below the first row, a name that only a model has learned may well be data."""
        columns = (column for column in self.columns if is_first or not isinstance(column, Learned))
        asked = {plain_name(column) for column in columns if isinstance(column, str) and column}
        return len(asked and asked & {plain_name(cell[:1000]) for cell in cells})


class Note(str):
    """A remark on something harmless, which is printed. Any other is a warning."""


class Remarks(Counter[str]):
    """Counts the rows of each odd kind, and keeps the line of the first. A kind is its message."""

    def __init__(self) -> None:
        self.first_line: dict[str, int] = {}

    def add(self, kind: str, line: int = 1) -> None:
        self[kind] += 1
        self.first_line.setdefault(kind, line)

    def messages(self) -> Iterator[str]:
        for kind, count in self.items():
            where = f"({'first at ' * (count > 1)}line {self.first_line[kind]:,})"
            yield type(kind)(kind.replace("{rows}", counted(count, "row")).replace("{where}", where))


@dataclass
class Table:
    """The rows of a file, or of a folder's files, checked once when it was opened."""

    source: str
    files: Sequence[InputFile]
    schema: pa.Schema
    row_count: int
    read: Callable[[Sequence[int]], Batches]
    remarks: Remarks
    has_types: bool = False
    is_plain_lines: bool = False

    def __post_init__(self) -> None:
        self.names: list[str] = self.schema.names

    def batches(self, positions: Sequence[int]) -> Batches:
        """Yield the columns at the given positions, a few megabytes at a time."""
        for file in self.files:
            file.check_unchanged()
        return self.read(positions)

    def texts(self, position: int) -> Iterator[Texts]:
        return (texts_of(batch[0]) for batch in self.batches([position]))

    def sample(self) -> pa.RecordBatch:
        """The first rows. To read no positions is to read all, unchecked."""
        return next(self.read(()), pa.RecordBatch.from_pylist([], self.schema))[:SAMPLE_ROWS]


def texts_of(column: pa.Array, name: str = "text") -> Texts:
    """A column as texts. In a file, a number among the texts is one of them."""
    is_scalar = not pa.types.is_nested(column.type) and "binary" not in str(column.type)
    return as_texts(column.cast(pa.large_utf8()) if is_scalar else column, name)


def table_of_batches(file: InputFile, schema: pa.Schema, read: BatchReader, remarks: Remarks) -> Table:
    """Go through all the batches once. They are kept if they are few, and otherwise read anew each time."""
    held, size, row_count = list[pa.RecordBatch](), 0, 0
    for batch in read():
        size, row_count = size + batch.get_total_buffer_size(), row_count + len(batch)
        held = [*held, batch] if size <= HELD_BYTES else []

    def select(positions: Sequence[int]) -> Batches:
        return (batch.select(positions) if positions else batch for batch in held or read())

    return Table(file.name, [file], schema, row_count, select, remarks)


def table_of_rows(file: InputFile, schema: pa.Schema, rows: RowReader, remarks: Remarks) -> Table:
    """Make a Table from a function that yields rows of Python values, each as wide as `schema`."""

    def read() -> Batches:
        for group in in_groups(rows(), lambda row: sum(50 + len(c) if type(c) is str else 50 for c in row)):
            yield pa.record_batch(list(map(pa.array, zip(*group, strict=True), schema.types)), schema=schema)

    return table_of_batches(file, schema, read, remarks)


def in_groups(items: Iterable[T], weigh: Callable[[T], int], most: int = BATCH_ROWS) -> Iterator[list[T]]:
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


def check_width(width: int, source: str) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{source} has more than {MAX_COLUMNS:,} columns, which is the limit.")
