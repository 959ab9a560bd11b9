"""CSV, TSV and their kin, and files with one text on each line."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice, product
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._data.cells import python_values
from pykeras3r._data.column_names import is_familiar_name, repeated_share, word_count
from pykeras3r._io.formats.json import as_json
from pykeras3r._io.formats.quoting import Dialect, judge_quoting, split_rows
from pykeras3r._io.formats.regular import NeedsRepair, read_regular
from pykeras3r._io.grid import JUDGED_COLUMNS, MAX_TITLE_ROWS, Cells, Grid, extent, first_rows
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import Batches, Note, ReadOptions, Remarks, Table, in_groups, table_of_rows

NO_SEPARATOR = "\x1f"  # A control character, so that each line stays whole.
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
SIGNED_NUMBER = r"^[-+]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?$"
LONE_NAME = Note("took the first row for the column's name; `header=False` reads it as a text")
NAME_AS_TEXT = Note("took every line for a text; `header=True` takes the first for the column's name")


def read(file: InputFile, options: ReadOptions) -> Table:
    start = next(in_groups(file.lines(), lambda line: min(25 * len(line), 80_000), 4_000), [])
    has_positions = any(isinstance(column, int) and column > 0 for column in options.columns)
    table_expected = has_positions or file.suffix in (".csv", ".tsv", ".tab")
    dialect = _find_dialect(start, options, table_expected)
    if dialect.separator == NO_SEPARATOR and not table_expected and not _starts_with_name(start, options):
        return _read_lines(file)
    grid = _grid(file, dialect, options, Remarks())
    with suppress(NeedsRepair, ValueError, OSError):  # What Arrow refuses is repaired too, or named.
        return read_regular(file, dialect, grid, options.quote is None)
    dialect, remarks = judge_quoting(file, dialect, grid, options.quote is None)
    grid = _grid(file, dialect, options, remarks)
    return table_of_rows(file, grid.schema, lambda: grid.fit(split_rows(file.lines(), dialect)), remarks)


def write(batches: Batches, file: IO[bytes], separator: str = ",") -> None:
    first = next(batches)
    header = [pa.array([name]) for name in first.schema.names]
    for columns in chain([header, first.columns], (batch.columns for batch in batches)):
        lines = pc.binary_join_element_wise(*map(_spreadsheet_cells, columns), separator)
        file.write("".join((line or '""') + "\n" for line in lines.to_pylist()).encode())
        file.flush()


def _find_dialect(lines: Sequence[str], options: ReadOptions, table_expected: bool) -> Dialect:
    """Choose the separator and the quote that make the first lines look most like a table."""
    quote, start = '"' if options.quote is None else options.quote, "".join(lines)
    if declared := re.match(r'"?sep=([\t !#-~])"?[\r\n]', start):
        return Dialect(declared[1], quote)
    if re.match(r'"\w[^"\n]{0,60}"( "\w[^"\n]{0,60}")+[\r\n]', start):  # R's write.table
        return Dialect(" ", quote)
    ranks: dict[Dialect, tuple[float, ...]] = {Dialect(NO_SEPARATOR, quote): ()}
    may_be_single = options.quote is None and "'" in start and not re.search(r'(?m)(^|[\t,;|] ?)"', start)
    for mark, separator in product([quote, "'"] if may_be_single else [quote], "\t,;|"):
        if separator in start:
            sample = first_rows(split_rows(lines, Dialect(separator, mark)))
            rows = [row.cells[:-1][:JUDGED_COLUMNS] + row.cells[-1:] for row in sample]
            split = [cells for cells in rows if extent(cells) > 1]
            spaced = sum(cells[1][:1] == cells[extent(cells) - 1][:1] == " " for cells in split)
            dialect = Dialect(separator, mark, spaced=spaced > 0.7 * len(split))
            ranks[dialect] = _rank(rows, separator, options, table_expected)
    return max(ranks, key=ranks.__getitem__)


def _rank(rows: list[Cells], separator: str, options: ReadOptions, expected: bool) -> tuple[float, ...]:
    """Rank a separator by the rows that it gives. No rank means that it is only punctuation."""
    if not any(len(cells) > 1 for cells in rows):
        return ()
    names = [_count_names(cells, options) if len(cells) > 1 else 0 for cells in rows[:MAX_TITLE_ROWS]]
    if max(names) > 1:  # Below a header, the lines of its title do not count.
        rows = rows[names.index(max(names)) :] if len(rows) > names.index(max(names)) + 1 else rows
    split = [cells for cells in rows if len(cells) > 1]
    split_share = len(split) / len(rows)
    even_share = max(Counter(map(len, split)).values()) / len(rows)
    # In prose, a space follows a comma.
    tight_share = sum(not all(cell.startswith(" ") for cell in cells[1:]) for cells in split) / len(rows)
    has_labels = split_share > 0.6 and any(repeated_share([c[at] for c in split]) > 0.5 for at in (0, 1, -1))
    one_name = len(rows[0]) == 1 and _count_names(rows[0], options)
    is_table = (
        (max(names) > 1 and (split_share > 0.5 or expected))
        or (has_labels and tight_share > 0.5)
        or (not one_name and split_share > 0.6 and any(names) and (expected or tight_share > 0.5))
        or (not one_name and split_share > 0.5 and (separator == "\t" or (expected and has_labels)))
        or (not one_name and min(even_share, tight_share) > 0.6 and (expected or len(rows) > 4))
    )
    return (max(names), has_labels, even_share, tight_share) if is_table else ()


def _count_names(cells: Cells, options: ReadOptions) -> int:
    names = [cell.strip(' "') for cell in cells]
    short = all(word_count(name) <= 3 for name in names)
    return 2 * options.count_asked(names) + (sum(map(is_familiar_name, names)) if short else 0)


def _grid(file: InputFile, dialect: Dialect, options: ReadOptions, remarks: Remarks) -> Grid:
    declares_separator = int(file.start.lstrip('"').startswith(f"sep={dialect.separator}"))
    rows = islice(split_rows(file.lines(), dialect), declares_separator, None)
    grid = Grid(file.name, rows, options, remarks, dialect.separator + " " * dialect.spaced)
    grid.lines_above = max(grid.lines_above, declares_separator)
    if grid.width == 1 and grid.header and not _starts_with_name(grid.header, options):
        remarks.add(LONE_NAME)
    return grid


def _starts_with_name(lines: list[str], options: ReadOptions) -> bool:
    """Whether a lone column surely has a header. Most names, such as "feedback", can be texts too."""
    name = "".join(lines[:1]).strip().strip('"')
    is_name = name.lower() == "text" or options.count_asked([name]) > 0
    return is_name if options.header is None else options.header


def _read_lines(file: InputFile) -> Table:
    """Read each line as a text, blank ones too, so that results line up with the file."""
    count = max((number for number, line in enumerate(file.lines(), 1) if line.strip()), default=0)
    schema, remarks = pa.schema([("text", pa.string())]), Remarks()
    if is_familiar_name(file.start.partition("\n")[0]):
        remarks.add(NAME_AS_TEXT)
    table = table_of_rows(file, schema, lambda: zip(islice(file.stripped_lines(), count)), remarks)
    table.is_plain_lines = True
    return table


def _spreadsheet_cells(column: pa.Array) -> pa.Array:
    """Spell cells so that a spreadsheet shows them and runs nothing."""
    if pa.types.is_nested(column.type) or re.search("binary|extension", str(column.type)):
        column = pa.array(map(_as_text, python_values(column)), pa.string())
    cells = column.cast(pa.string()).fill_null("")
    harmless = pc.replace_substring_regex(cells, FORMULA, r"'\0")
    cells = pc.if_else(pc.match_substring_regex(cells, SIGNED_NUMBER), cells, harmless)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    # Some spreadsheets split at semicolons, whatever the file uses.
    return pc.if_else(pc.match_substring_regex(cells, r'[",;\t\r\n]|^ '), quoted, cells)


def _as_text(value: object) -> str | None:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(str, value))
    return as_json(value) if isinstance(value, list | dict) else None if value is None else str(value)
