"""Open a file as a Table, in whichever format it is."""

from collections.abc import Sequence
from typing import IO

from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._io.formats.delimited import read_delimited
from pykeras3r._io.formats.excel import read_excel
from pykeras3r._io.formats.fasttext import is_fasttext, read_fasttext
from pykeras3r._io.formats.json import is_json, read_json
from pykeras3r._io.formats.rds import read_rds
from pykeras3r._io.header import Hints
from pykeras3r._io.source import PathLike, Source
from pykeras3r._io.table import Table


def open_table(
    file: PathLike | IO[bytes] | Source,
    *,
    columns: Sequence[str | int | None] = (),
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Table:
    """Check a whole file and return its Table. The `columns` to be asked for help to find the header."""
    source = file if isinstance(file, Source) else Source(file, encoding)
    names = tuple(column for column in columns if isinstance(column, str))
    hints = Hints(
        names, header, several_columns=any(isinstance(column, int) and column > 0 for column in columns)
    )
    with source.binary() as binary:
        magic = binary.read(4)
    if magic == b"PK\x03\x04" or (magic == b"" and source.suffix == ".xlsx"):
        return read_excel(source, hints, sheet)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(
            f"{source.name} is an old or password-protected Excel file. Save it as .xlsx or CSV."
        )
    if sheet is not None:
        raise ArgumentError(
            "sheet", f"is for Excel workbooks, and {source.name} is not one. Received: {sheet!r}."
        )
    if magic == b"PAR1" or source.suffix == ".parquet":
        from pykeras3r._io.formats.parquet import read_parquet

        return read_parquet(source)
    if source.suffix == ".rds":
        return read_rds(source)
    if is_json(source):
        table = read_json(source)
    else:
        table = read_fasttext(source) if is_fasttext(source) else read_delimited(source, hints)
    if not source.given_encoding and source.encoding == "cp1252":
        table.notes.insert(0, "not UTF-8, so read as Windows-1252; `encoding` names another")
    return table
