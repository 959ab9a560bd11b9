"""CSV, TSV and their kin, and files with one text on each line."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.errors import InputError
from pykeras3r._data.cells import python_values
from pykeras3r._data.column_names import is_familiar_name
from pykeras3r._io import table
from pykeras3r._io.formats.dialect import NO_SEPARATOR, find_dialect
from pykeras3r._io.formats.json import as_json
from pykeras3r._io.formats.quoting import (
    BARE,
    NEEDED,
    PAIRED,
    QUOTED,
    STRAY,
    SUSPECT,
    Dialect,
    line_judge,
    split_rows,
)
from pykeras3r._io.formats.regular import NeedsRepair, read_regular
from pykeras3r._io.grid import Grid
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import Batches, Note, ReadOptions, Remarks, Table

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
SIGNED_NUMBER = r"^[-+]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?$"
LONE_NAME = Note("took the first row for the column's name; `header=False` reads it as a text")
NAME_AS_TEXT = Note("took every line for a text; `header=True` takes the first for the column's name")
UNCLOSED = 'a quoted cell does not close properly. Close it, and write a quote inside a cell twice, as ""'


def read(file: InputFile, options: ReadOptions) -> Table:
    start = next(table.in_groups(file.lines(), lambda line: min(25 * len(line), 80_000), 4_000), [])
    has_positions = any(isinstance(column, int) and column > 0 for column in options.columns)
    table_expected = has_positions or file.suffix in (".csv", ".tsv", ".tab")
    dialect = find_dialect(start, options, table_expected)
    if dialect.separator == NO_SEPARATOR and not table_expected and not _starts_with_name(start, options):
        return _read_lines(file)
    grid = _grid(file, dialect, options)
    with suppress(NeedsRepair):
        return read_regular(file, dialect, grid, options.quote is None)
    return _read_repairing(file, dialect, grid, options)


def write(batches: Batches, file: IO[bytes], separator: str = ",") -> None:
    first = next(batches)
    header = [pa.array([name]) for name in first.schema.names]
    for columns in chain([header, first.columns], (batch.columns for batch in batches)):
        lines = pc.binary_join_element_wise(*map(_spreadsheet_cells, columns), separator)
        file.write("".join((line or '""') + "\n" for line in lines.to_pylist()).encode())
        file.flush()


def _read_repairing(file: InputFile, dialect: Dialect, grid: Grid, options: ReadOptions) -> Table:
    """Judge the quoting by the whole file, since a stray quote can come on its last line."""
    signs = _quoting_signs(file, dialect, grid, options)
    if (
        signs[STRAY]
        and not (other := _quoting_signs(file, dialect._replace(backslashed=True), grid, options))[STRAY]
    ):
        dialect, signs = dialect._replace(backslashed=True), other
    if signs[UNCLOSED]:
        raise InputError(f"{file.name}, line {signs.first_line[UNCLOSED]:,}: {UNCLOSED}.")
    against = 4 * (signs[STRAY] + signs[PAIRED]) + signs[BARE]
    reported = [STRAY, SUSPECT]
    if (
        options.quote is None
        and signs.first_line.get(QUOTED) != 1
        and against > signs[QUOTED] + 40 * (signs[NEEDED] + signs[SUSPECT])
    ):
        dialect, reported = dialect._replace(quote=""), [PAIRED] * (not signs[STRAY])
    elif signs[PAIRED]:
        raise InputError(
            f"{file.name}, line {signs.first_line[PAIRED]:,}: the lines of a quoted cell look like rows. If "
            "they are, remove the stray quotes at its ends. If they are one text, say so with `quote='\"'`."
        )
    grid = _grid(file, dialect, options)
    grid.remarks.update({kind: signs[kind] for kind in reported if signs[kind]})
    grid.remarks.first_line |= signs.first_line
    found = table.table_of_rows(file, grid.schema, lambda: grid.fit(split_rows(file.lines(), dialect)))
    return replace(found, remarks=grid.remarks)


def _quoting_signs(file: InputFile, dialect: Dialect, grid: Grid, options: ReadOptions) -> Remarks:
    """Count the rows by how they are quoted."""
    signs, judge = Remarks(), line_judge(grid, dialect)
    for line, cells, quoting, typed in split_rows(file.lines(), dialect):
        signs.add((quoting == NEEDED and options.quote is None and judge(typed)) or quoting, line)
        if quoting == STRAY and len(cells) < grid.width:
            signs.add(UNCLOSED, line)
    return signs


def _grid(file: InputFile, dialect: Dialect, options: ReadOptions) -> Grid:
    declares_separator = int(file.start.lstrip('"').startswith(f"sep={dialect.separator}"))
    rows = islice(split_rows(file.lines(), dialect), declares_separator, None)
    grid = Grid(file.name, rows, options, dialect.separator + " " * dialect.spaced)
    grid.lines_above = max(grid.lines_above, declares_separator)
    if grid.width == 1 and grid.header and not _starts_with_name(grid.header, options):
        grid.remarks.add(LONE_NAME)
    return grid


def _starts_with_name(lines: list[str], options: ReadOptions) -> bool:
    """Whether a lone column surely has a header. Most names, such as "feedback", can be texts too."""
    name = "".join(lines[:1]).strip().strip('"')
    is_name = name.lower() == "text" or options.count_asked([name]) > 0
    return is_name if options.header is None else options.header


def _read_lines(file: InputFile) -> Table:
    """Read each line as a text, blank ones too, so that results line up with the file."""
    count = max((number for number, line in enumerate(file.lines(), 1) if line.strip()), default=0)
    schema = pa.schema([("text", pa.string())])
    found = table.table_of_rows(
        file, schema, lambda: ([line.rstrip("\r\n")] for line in islice(file.lines(), count))
    )
    if is_familiar_name(file.start.partition("\n")[0]):
        found.remarks.add(NAME_AS_TEXT)
    return replace(found, is_plain_lines=True)


def _spreadsheet_cells(column: pa.Array) -> pa.Array:
    """Spell cells so that a spreadsheet shows them and runs nothing."""
    if pa.types.is_nested(column.type) or re.search("binary|extension", str(column.type)):
        column = pa.array(map(_as_text, python_values(column)), pa.string())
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


def _as_text(value: object) -> str | None:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(str, value))
    return as_json(value) if isinstance(value, list | dict) else None if value is None else str(value)
