"""Read a delimited file with Arrow, checking that it needs no repair."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv

from pykeras3r._io.formats.quoting import Dialect, line_judge
from pykeras3r._io.grid import Grid
from pykeras3r._io.input_file import InputFile, blocks_of
from pykeras3r._io.table import Batches, Table, table_of_batches

LINE_FEED = ord("\n")


class NeedsRepair(Exception):
    """The file is not as RFC 4180 has it, or has a row that is no data."""


def read_regular(file: InputFile, dialect: Dialect, grid: Grid, is_guessed: bool) -> Table:
    """Read the rows below the header, or raise. Quotes that are guessed may be stray ones."""
    if dialect.spaced or not grid.data or re.search("\r[^\n]", file.start):
        raise NeedsRepair
    # Arrow would transcode in Python on a thread of its own, which can hang the process at its exit.
    utf8 = file if file.encoding == "utf-8" else InputFile(map(str.encode, file.lines()), "utf-8")
    judge, separator, quote = line_judge(grid, dialect), dialect.separator, dialect.quote or False
    reading = csv.ReadOptions(skip_rows=grid.lines_above, column_names=grid.schema.names)
    parsing = csv.ParseOptions(
        delimiter=separator, quote_char=quote, newlines_in_values=True, ignore_empty_lines=False
    )

    def read() -> Batches:
        lines = 0
        for batch in csv.open_csv(utf8.path, reading, parsing, csv.ConvertOptions(column_types=grid.schema)):
            buffers = (np.frombuffer(column.buffers()[2], np.uint8) for column in batch)
            breaks = sum(np.count_nonzero(codes == LINE_FEED) for codes in buffers)
            rows = pc.binary_join_element_wise(*batch, separator).to_pylist() if breaks and is_guessed else ()
            if _may_be_no_data(batch, grid) or any(judge(row) for row in rows if "\n" in row):
                raise NeedsRepair
            lines += len(batch) + int(breaks)
            yield batch
        if lines != line_count.result():
            raise NeedsRepair

    with ThreadPoolExecutor(1) as pool:
        line_count = pool.submit(_count_lines, utf8, dialect, grid)
        return table_of_batches(file, grid.schema, read, grid.remarks)


def _count_lines(file: InputFile, dialect: Dialect, grid: Grid) -> int:
    """Arrow forgives stray quotes. So check that each opens a cell, closes one, or is doubled."""
    lines, is_open, borders = 0, 0, f"{dialect.quote}{dialect.separator}\r\n".encode()
    with file.binary() as binary:
        list(islice(binary, grid.lines_above))
        for block in blocks_of(binary):
            codes = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
            quotes = np.flatnonzero(codes == ord(dialect.quote)) if dialect.quote else np.zeros(0, int)
            beside = codes[np.append(quotes[is_open::2] - 1, quotes[1 - is_open :: 2] + 1)]
            if beside.tobytes().strip(borders):
                raise NeedsRepair
            lines, is_open = lines + int(np.count_nonzero(codes == LINE_FEED)), (is_open + len(quotes)) % 2
    return -1 if is_open else lines


def _may_be_no_data(batch: pa.RecordBatch, grid: Grid) -> bool:
    """Whether a row's outer cells are blank, or are their columns' names."""
    for at in (-1, 0) if grid.text_position == 0 else (0, -1):
        no_data = ["", "```", *(mark + grid.schema.field(at).name for mark in ("", "\ufeff"))]
        if not len(batch := batch.filter(pc.is_in(pc.utf8_trim_whitespace(batch[at]), pa.array(no_data)))):
            return False
    return True
