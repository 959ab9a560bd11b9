"""CSV, TSV and their kin, and files with one text on each line."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._io.formats import quoting
from pykeras3r._io.formats.quoting import Dialect, split_rows
from pykeras3r._io.formats.regular import Blocks
from pykeras3r._io.formats.separator import NO_SEPARATOR, find_dialect
from pykeras3r._io.grid import Grid, Tally, first_rows
from pykeras3r._io.header import Hints, Row, find_header
from pykeras3r._io.source import Source
from pykeras3r._io.table import Table, table_of_rows


def read_delimited(source: Source, hints: Hints) -> Table:
    is_table = hints.several_columns or source.suffix in (".csv", ".tsv", ".tab")
    dialect = find_dialect(source, hints, is_table)
    may_be_lines = dialect.separator == NO_SEPARATOR and not is_table
    if may_be_lines and find_header(first_rows(split_rows(source.lines(), dialect, Tally())), hints) is None:
        return _read_lines(source)

    reading = _Reading(source, dialect, hints)
    counts = reading.quotes.counts
    if counts[quoting.BACKSLASHED] and (counts[quoting.STRAY] or reading.error):
        backslashed = _Reading(source, replace(dialect, quoting="backslash"), hints)
        if not backslashed.quotes.counts[quoting.STRAY]:
            return backslashed.table()
    if _quotes_are_text(reading.quotes):
        unquoted = _Reading(source, replace(dialect, quoting="none"), hints)
        if not unquoted.error:
            return unquoted.table()
    return reading.table()


def _quotes_are_text(quotes: Tally) -> bool:
    """Weigh the signs that a file was written with no quoting at all against the signs of quoting."""
    counts = quotes.counts
    doubtful = counts[quoting.STRAY] + counts[quoting.SUSPECT]
    needed = counts[quoting.HOLDS_SEPARATOR] + counts[quoting.HOLDS_LINES]
    if quotes.first_lines.get(quoting.QUOTED) == 1 or counts[quoting.UNCLOSED]:
        return False
    quoted = counts[quoting.QUOTED]
    return doubtful + quoted > 0 and 4 * doubtful + counts[quoting.BARE] > quoted + 40 * needed


class _Reading:
    """One trial of a dialect on the whole file, since a stray quote can come on its last line."""

    def __init__(self, source: Source, dialect: Dialect, hints: Hints) -> None:
        self.source, self.dialect = source, dialect
        self.quotes = Tally()
        self.error: ValueError | None = None
        self.sample: list[list[str]] = []
        self.width = 0
        self.sample = [cells for _, cells in first_rows(self.rows())]
        separator = dialect.separator + " " * dialect.spaced
        grid = Grid(source.name, self.rows(), hints, separator)
        self.width = grid.width
        self.blocks = Blocks(source, dialect, grid.width, grid.last_line_above)
        try:
            self.result = grid.table(self.rows, self.blocks.noting(self.rows(self.quotes)))
        except ValueError as error:
            self.error = error

    def rows(self, tally: Tally | None = None) -> Iterator[Row]:
        rows = split_rows(self.source.lines(), self.dialect, tally or Tally(), self.sample, self.width)
        declares_separator = self.source.start.lstrip('"').startswith(f"sep={self.dialect.separator}")
        return islice(rows, int(declares_separator), None)

    def table(self) -> Table:
        counts = self.quotes.counts
        if counts[quoting.UNCLOSED]:
            raise InputError(
                f"{self.source.name}, line {self.quotes.first_lines[quoting.UNCLOSED]:,}: a quoted cell does "
                'not close properly. Close it, and write a quote inside a cell twice, as "".'
            )
        if self.error:
            raise self.error
        kinds = [quoting.STRAY] if counts[quoting.HOLDS_LINES] else [quoting.STRAY, quoting.SUSPECT]
        self.result.warnings += [self.quotes.note(kind) for kind in kinds if counts[kind]]
        if (
            self.blocks.are_regular(self.result.row_count)
            and not counts[quoting.STRAY] + counts[quoting.RETURN]
        ):
            self.result.read = partial(self.blocks.read, self.result.schema)
        return self.result


def _read_lines(source: Source) -> Table:
    """Read each line as a text, blank ones too, so that results line up with the file."""
    count = max((number for number, line in enumerate(source.lines(), 1) if line.strip()), default=0)

    def rows() -> Iterator[list[str]]:
        return ([line.rstrip("\r\n")] for line in islice(source.lines(), count))

    table = table_of_rows(source.name, pa.schema([("text", pa.string())]), count, rows)
    return replace(table, is_plain_lines=True)
