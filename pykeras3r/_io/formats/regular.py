"""Reading a delimited file again with Arrow, once the first pass has found that no row needs repair."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import pyarrow as pa
import pyarrow.csv

from pykeras3r._io.formats.quoting import Dialect
from pykeras3r._io.header import Row
from pykeras3r._io.source import Source
from pykeras3r._io.table import in_groups


class Blocks:
    """The rows below line `last_line_above`, in blocks of whole lines."""

    def __init__(self, source: Source, dialect: Dialect, width: int, last_line_above: int) -> None:
        self.source, self.dialect, self.width, self.last_line_above = source, dialect, width, last_line_above
        self.first_lines: list[int] = []
        self.rows = self.full_rows = 0

    def noting(self, rows: Iterator[Row]) -> Iterator[Row]:
        filled = (row for row in rows if row[0] > self.last_line_above)
        for block in in_groups(filled, lambda row: sum(map(len, row[1])) + 50 * len(row[1])):
            lengths = [len(cells) for _, cells in block]
            self.rows += len(lengths) - lengths.count(0)
            self.full_rows += lengths.count(self.width)
            self.first_lines += [block[0][0]] * any(lengths)
            yield from block

    def are_regular(self, row_count: int) -> bool:
        """Whether each line that is not empty is, or is part of, a row of the table as it stands."""
        separator, quoting = self.dialect.separator, self.dialect.quoting
        is_plain = separator.isascii() and quoting != "backslash" and not self.dialect.spaced
        return is_plain and self.width > 1 and self.rows == self.full_rows == row_count > 0

    def read(self, schema: pa.Schema, columns: Sequence[int]) -> Iterator[pa.RecordBatch]:
        names = [str(position) for position in range(self.width)]
        quote = '"' if self.dialect.quoting == "standard" else False
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.dialect.separator, quote_char=quote, newlines_in_values=True
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[position] for position in sorted(set(columns))],
            check_utf8=False,
        )
        chosen = pa.schema([schema.field(position) for position in columns])
        for data in self._blocks():
            reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=names)
            found = pyarrow.csv.read_csv(pa.BufferReader(data), reading, parsing, converting)
            yield pa.record_batch(
                [found[names[position]].combine_chunks() for position in columns], schema=chosen
            )

    def _blocks(self) -> Iterator[bytes]:
        with self.source.by_lines() as lines:
            next(islice(lines, self.first_lines[0] - 1, self.first_lines[0] - 1), None)
            for count in [*(stop - start for start, stop in pairwise(self.first_lines)), None]:
                # After an empty line, Arrow does not take a cell's first character for a byte-order mark.
                yield b"".join([b"\n", *map(str.encode, islice(lines, count))])
