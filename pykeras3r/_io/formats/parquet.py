"""Parquet files, alone or as the parts of a folder."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, chain
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from pykeras3r._core.checks import row_numbers
from pykeras3r._core.errors import InputError
from pykeras3r._io.input_file import BLOCK_BYTES, InputFile
from pykeras3r._io.table import BATCH_BYTES, SAMPLE_ROWS, Batches, ReadOptions, Remarks, Table

Parts = dict[InputFile, dict[str, str | None]]  # Each with the values that folders like `label=spam` give it.


def read(file: InputFile, options: ReadOptions) -> Table:
    return read_parts(file.name, {file: {}})


def parts_in(folder: Path) -> Parts:
    """A folder's Parquet files, in the order of their numbers."""
    parts: Parts = {}
    paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*.parquet") if path.is_file())
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(20), path)):
        if not re.search("(^|/)[._]", path):
            pairs = re.findall("([^/=]+)=(?:__HIVE_DEFAULT_PARTITION__|([^/]*))/", path)
            parts[InputFile(folder / path)] = {name: unquote(value) or None for name, value in pairs}
    return parts


def read_parts(source: str, parts: Parts) -> Table:
    worded = {k for p in parts.values() for k in p if not re.fullmatch("0|-?[1-9][0-9]{,17}", p[k] or "0")}
    schemas, row_count, size = [], 0, 1
    for file, partition in parts.items():
        with _opened(file) as parquet:
            stored, groups = parquet.schema_arrow, parquet.metadata
        keys = [(key, "string" if key in worded else "int64") for key in partition if key not in stored.names]
        schemas += [stored, pa.schema(keys)]
        row_count += groups.num_rows
        size += sum(groups.row_group(group).total_byte_size for group in range(groups.num_row_groups))
    try:
        whole = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The columns of {source} do not make one table: {error}.") from None
    empty = _with_fields({field.name: pa.nulls(0, field.type) for field in whole})
    schema = pa.record_batch(empty).schema
    # Repeated values are stored once, so the stored size only bounds the rows in a batch from above.
    batch_rows = min(max(BATCH_BYTES * row_count // size, 1), 4 * SAMPLE_ROWS)

    def read(positions: Sequence[int]) -> Batches:
        names, start = [schema.field(at).name for at in positions] or schema.names, 0
        outer = {part for name in names for part in accumulate(name.split("."), "{}.{}".format)}
        needed = {top.name: top.type for top in whole if top.name in outer}
        for file, partition in parts.items():
            with _opened(file) as parquet:
                for batch in parquet.iter_batches(batch_rows, columns=list(needed), use_threads=False):
                    found = {name: pa.repeat(partition.get(name), len(batch)) for name in needed}
                    found |= zip(batch.schema.names, batch.columns, strict=True)
                    found = _with_fields({name: found[name].cast(kind) for name, kind in needed.items()})
                    for name in names if positions else ():
                        _check_unicode(found[name], f"The column {name!r} of {source}", start)
                    yield pa.record_batch([found[name] for name in names], names)
                    start += len(batch)

    return Table(source, list(parts), schema, row_count, read, Remarks(), has_types=True)


def write(batches: Batches, file: IO[bytes]) -> None:
    first = next(batches)
    with pq.ParquetWriter(file, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def _with_fields(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """A struct's fields are columns too, named by their path."""
    for name, column in list(columns.items()):
        if pa.types.is_struct(column.type):
            paths = (f"{name}.{field.name}" for field in column.type)
            columns |= _with_fields(dict(zip(paths, column.flatten(), strict=True)))
    return columns


def _check_unicode(column: pa.Array, name: str, start: int) -> None:
    with suppress(pa.ArrowInvalid):
        return column.validate(full=True)
    for row, cell in enumerate(column.dictionary_decode() if hasattr(column, "indices") else column, start):
        try:
            cell.validate(full=True)
        except pa.ArrowInvalid:
            raise InputError(f"{name}, {row_numbers([row])}, is not valid UTF-8. Mend or drop it.") from None


@contextmanager
def _opened(file: InputFile) -> Iterator[pq.ParquetFile]:
    # Arrow gets an open file: given a name, it would take one like "s3://..." for an address.
    with file.binary() as binary:
        try:  # In nanoseconds, the old INT96 timestamps overflow after the year 2262.
            yield pq.ParquetFile(
                binary, buffer_size=BLOCK_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file.name} is damaged or not a Parquet file: {error}") from None
