"""The table of file formats, and the two functions that read and write through it."""

import gzip
import os
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple, cast

import pyarrow as pa

from pykeras3r._core.checks import invalid, one_of
from pykeras3r._core.errors import InputError
from pykeras3r._core.saving import replacing
from pykeras3r._io.formats import delimited, excel, fasttext, json, parquet, statistical
from pykeras3r._io.input_file import InputFile, PathLike, format_suffix
from pykeras3r._io.table import Batches, Note, ReadOptions, Table


class Format(NamedTuple):
    """A binary format shows in its first bytes, `magic`. Any may show in its suffix, or be recognized."""

    read: Callable[[InputFile, ReadOptions], Table]
    suffixes: tuple[str, ...] = ()
    magic: bytes = b""
    recognizes: Callable[[InputFile], bool] = lambda file: False
    write: Callable[[Batches, IO[bytes]], None] | None = None


FORMATS = {  # The first that fits a file reads it.
    "xlsx": Format(excel.read, (".xlsx",), rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "parquet": Format(parquet.read, (".parquet",), rb"PAR1[\0-\x1f]", write=parquet.write),
    "rds": Format(statistical.read_rds, (".rds",), rb"X\n\0\0\0|RD[AX]\d\n"),
    "sav": Format(statistical.read_spss_or_stata, (".sav", ".zsav", ".dta"), rb"\$FL[23]@|<stata_dta>"),
    "jsonl": Format(json.read, (".jsonl", ".ndjson"), recognizes=json.recognizes, write=json.write),
    "json": Format(json.read, (".json",)),
    "fasttext": Format(fasttext.read, recognizes=fasttext.recognizes),
    "tsv": Format(delimited.read, (".tsv",), write=lambda rows, file: delimited.write(rows, file, "\t")),
    "csv": Format(delimited.read, (".csv", ".txt", ""), recognizes=lambda file: True, write=delimited.write),
}
WRITERS = {name: kind.write for name, kind in FORMATS.items() if kind.write}


def open_table(file: PathLike | InputFile, options: ReadOptions, encoding: str | None = None) -> Table:
    """Check a whole file, or a folder of Parquet files, and return its Table."""
    one_of("quote", options.quote, (None, '"', "'", ""))
    if not isinstance(file, InputFile) and (parts := parquet.parts_in(Path(file).expanduser())):
        return parquet.read_parts(os.fspath(file), parts)
    file = file if isinstance(file, InputFile) else InputFile(file, encoding)
    with file.binary() as binary:
        start = binary.read(16)
    kind = next((kind for kind in FORMATS.values() if kind.magic and re.match(kind.magic, start)), None)
    kind = kind or next(k for k in FORMATS.values() if file.suffix in k.suffixes or k.recognizes(file))
    if options.sheet is not None and kind.read is not excel.read:
        raise invalid("sheet", f"left out, since {file.name} is not an Excel workbook", options.sheet)
    table = kind.read(file, options)
    if not (kind.magic or file.given_encoding) and file.encoding == "cp1252":
        table.remarks.add(Note("not UTF-8, so read as Windows-1252; `encoding` names another"))
    return table


def write_table(
    batches: Iterable[pa.RecordBatch], output: PathLike | IO[bytes], format: str | None = None
) -> None:
    """Write one or more batches with the same columns. A file is replaced only once it is complete."""
    with ExitStack() as stack:
        if isinstance(output, str | os.PathLike):
            path, format = Path(output).expanduser(), format or output_format(output)
            is_stream = path.exists() and not path.is_file()  # A pipe is written to, never replaced.
            output = stack.enter_context(path.open("wb") if is_stream else replacing(path))
            if path.suffix.lower() == ".gz":
                output = cast(IO[bytes], stack.enter_context(gzip.open(output, "wb", 6)))
        WRITERS[format or "csv"](iter(batches), output)


def output_format(path: PathLike) -> str:
    """Name the format that a file's extension stands for."""
    for name in WRITERS:
        if format_suffix(path) in FORMATS[name].suffixes and Path(path).suffix.lower() not in (".bz2", ".xz"):
            return name
    raise InputError(f"The output must end in .csv, .tsv, .jsonl or .parquet. Received: {os.fspath(path)}.")
