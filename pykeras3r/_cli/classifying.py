"""The rows that `pykeras3r classify` writes, made a batch at a time."""

import io
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

import pykeras3r as k
from pykeras3r._cli.options import column
from pykeras3r._core.console import printable, progress
from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.texts import as_texts
from pykeras3r._data.column_names import kept_name, plain_name
from pykeras3r._data.columns import find_columns
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.inputs import Wanted, input_columns
from pykeras3r._data.rows import UNNAMED, Rows
from pykeras3r._io.datasets import choose_inputs
from pykeras3r._io.files import open_table
from pykeras3r._io.input_file import BLOCK_BYTES, InputFile, blocks_of
from pykeras3r._io.lines import arriving_lines
from pykeras3r._io.table import ReadOptions, texts_of
from pykeras3r._model.results import Answerer, joined, to_arrow

Work = Iterator[tuple[Rows, dict[str, pa.Array]]]  # Rows, with the columns to keep beside them.


def answers(model: k.TextModel, answer: Answerer, work: Work) -> Iterator[pa.RecordBatch]:
    for rows, kept in work:
        table = to_arrow(joined(answer(model.core, Dataset.of(rows))))
        results = dict(zip(table.schema.names, map(_rounded, table.columns), strict=True))
        if len(carried := {kept_name(name, results): cells for name, cells in kept.items()}) < len(kept):
            raise ArgumentError("keep", "asks for two columns of one name. Rename one in the table.")
        yield pa.record_batch(carried | results)


def _rounded(cells: pa.Array) -> pa.Array:
    return pa.array(cells.to_numpy(False).round(6), from_pandas=True) if cells.type == pa.float64() else cells


def work_in_table(
    file: Path | InputFile, wanted: Wanted, keep: list[str], encoding: str | None, **layout: Any
) -> Work:
    named = [column(part) for typed in keep for part in (typed, *typed.split(","))]
    table = open_table(file, ReadOptions([*wanted.asked, *named], **layout), encoding)
    names = table.names
    whole = {plain_name(name) for name in names}
    parts = [part for typed in keep for part in ([typed] if plain_name(typed) in whole else typed.split(","))]
    kept = find_columns(names, [column(part) for part in parts if part], table.source)
    inputs = choose_inputs(table, wanted)
    if not table.row_count:
        yield Rows.of([]), {names[at]: table.sample().column(at) for at in kept}
    with progress("Classifying", table.row_count) as advance:
        for batch in table.batches([*(each.position for each in inputs), *kept]) if table.row_count else ():
            carried = dict(zip((names[at] for at in kept), batch.columns[len(inputs) :], strict=True))
            yield Rows(input_columns(inputs, batch.columns, texts_of)), carried
            advance(len(batch))


def work_in_lines(path: Path | None, encoding: str | None, keep: list[str], start: bytes = b"") -> Work:
    if set(keep) - {"text", "0"}:
        raise ArgumentError("keep", f"can only be text, since lines have no columns. Received: {keep}.")
    stream: Any = sys.stdin.buffer
    groups = (
        k.text_line_dataset(path, encoding=encoding).text_chunks()
        if path
        else arriving_lines(stream, encoding, start)
    )
    for texts in map(as_texts, groups):
        yield Rows({UNNAMED: texts}), {"text": texts} if keep else {}


def work_in(path: Path | None, wanted: Wanted, keep: list[str], encoding: str | None, **layout: Any) -> Work:
    """Piped lines flow straight through. A piped table waits in a temporary file, to be checked whole."""
    if path:
        return work_in_table(path, wanted, keep, encoding, **layout)
    start = sys.stdin.buffer.read(BLOCK_BYTES)
    if len(start) == BLOCK_BYTES and not wanted.names_columns and _are_plain_lines(start, encoding, layout):
        return work_in_lines(None, encoding, keep, start)
    piped = InputFile(chain([start], blocks_of(sys.stdin.buffer)), encoding)
    return work_in_table(piped, wanted, keep, encoding, **layout)


def _are_plain_lines(start: bytes, encoding: str | None, layout: dict[str, Any]) -> bool:
    try:
        table = open_table(InputFile([start.rpartition(b"\n")[0]], encoding), ReadOptions(**layout))
    except ValueError:  # Half of a Parquet file, say, is no table.
        return False
    return table.is_plain_lines and table.row_count > 0


class Terminal(io.RawIOBase):
    """Standard output for a person: a cell's control characters are shown, not obeyed."""

    def __init__(self) -> None:
        self.screen = sys.stdout

    def write(self, data: Any) -> int:
        lines = bytes(data).decode().split("\n")
        self.screen.write("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
        return len(data)
