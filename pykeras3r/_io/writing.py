"""Write a stream of rows as CSV, TSV, JSON Lines or Parquet."""

import gzip
import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.errors import InputError
from pykeras3r._core.saving import replacing
from pykeras3r._io.source import PathLike, format_suffix

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
SIGNED_NUMBER = r"^[-+]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?$"


def write_table(
    batches: Iterable[pa.RecordBatch], output: PathLike | IO[bytes], format: str | None = None
) -> None:
    """Write one or more batches with the same columns. A file is replaced only once it is complete."""
    if not isinstance(output, str | os.PathLike):
        WRITERS[format or "csv"](iter(batches), output)
        return
    write = WRITERS[format or output_format(output)]
    path = Path(output).expanduser()
    is_stream = path.exists() and not path.is_file()  # A pipe or a device is written to, never replaced.
    with path.open("wb") if is_stream else replacing(path) as file, ExitStack() as stack:
        compressed = os.fspath(output).lower().endswith(".gz")
        write(iter(batches), stack.enter_context(gzip.open(file, "wb", 6)) if compressed else file)  # type: ignore[arg-type]


def output_format(path: PathLike) -> str:
    """Name the format that a file's extension stands for."""
    suffix = format_suffix(path).removeprefix(".")
    name = {"": "csv", "txt": "csv", "ndjson": "jsonl"}.get(suffix, suffix)
    if name not in WRITERS or os.fspath(path).lower().endswith((".bz2", ".xz")):
        raise InputError(
            f"The output must end in .csv, .tsv, .jsonl or .parquet. Received: {os.fspath(path)}."
        )
    return name


def _write_delimited(separator: str, batches: Iterator[pa.RecordBatch], file: IO[bytes]) -> None:
    first = next(batches)
    header = [pa.array([name]) for name in first.schema.names]
    for columns in chain([header, first.columns], (batch.columns for batch in batches)):
        lines = pc.binary_join_element_wise(*map(_spreadsheet_cells, columns), separator)
        file.write("".join((line or '""') + "\n" for line in lines.to_pylist()).encode())
        file.flush()


def _spreadsheet_cells(column: pa.Array) -> pa.Array:
    """Spell cells so that a spreadsheet shows them and runs nothing."""
    if pa.types.is_nested(column.type) or "binary" in str(column.type):
        column = pa.array(map(_nested_as_text, column.to_pylist()), pa.string())
    cells = column.cast(pa.string()).fill_null("")
    is_formula = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, SIGNED_NUMBER)
    )
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    # Some spreadsheets split at semicolons, whatever the file uses.
    needs_quotes = pc.match_substring_regex(cells, r'[",;\t\r\n]|^ ')
    return pc.if_else(
        needs_quotes, pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', ""), cells
    )


def _nested_as_text(value: Any) -> str | None:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(str, value))
    return None if value is None else _as_json(value)


def _write_json_lines(batches: Iterator[pa.RecordBatch], file: IO[bytes]) -> None:
    for batch in batches:
        file.write("".join(_as_json(_finite(row)) + "\n" for row in batch.to_pylist()).encode())
        file.flush()


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_parquet(batches: Iterator[pa.RecordBatch], file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    first = next(batches)
    with pq.ParquetWriter(file, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode

WRITERS: dict[str, Callable[[Iterator[pa.RecordBatch], IO[bytes]], None]] = {
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "jsonl": _write_json_lines,
    "parquet": _write_parquet,
}
