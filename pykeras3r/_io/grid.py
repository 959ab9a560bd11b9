"""Rows of cells as people lay them out, brought to one width with every row accounted for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode

import pyarrow as pa

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import InputError
from pykeras3r._data.column_names import is_id_name, unnamed, word_count
from pykeras3r._io.header import Cells, Row, column_of, extent, find_header
from pykeras3r._io.table import SAMPLE_ROWS, Note, ReadOptions, Remarks, check_width, in_groups

EMPTY = Note("skipped {rows} with nothing in them {where}")
REPEATED_HEADER = "skipped {rows} repeating the header {where}"
SHORT = "kept {rows} with too few cells {where}; the last cells are missing"
JOINED = "found {rows} spilling into unnamed columns {where}, and joined the pieces to the text"
LEFT_OUT = "found {rows} spilling into unnamed columns {where}, and left out the extra cells"


class Grid:
    """A table's layout, learned from its first rows. A text may have been split at `separator` by mistake."""

    def __init__(self, source: str, rows: Iterable[Row], options: ReadOptions, separator: str = "") -> None:
        self.source, self.separator, self.remarks = source, separator, Remarks()
        sample = first_rows(rows)
        self.header, start = find_header(sample, options, self.remarks)
        self.data = [row.cells for row in sample[start:]]
        self.lines_above = sample[start - 1].line + sample[start - 1].typed.count("\n") if start else 0
        names = [name.strip() for name in self.header]
        names = [""] * bool(separator and _has_row_names(names, self.data)) + names
        self.width = self._width(names)
        check_width(self.width, source)
        names = [name or unnamed(at) for at, name in enumerate((names + [""] * self.width)[: self.width])]
        self.schema = pa.schema([(name, pa.string()) for name in names])
        if self.data and not self.header:
            other = "; `header=True` takes the first row for one" * (options.header is None)
            self.remarks.add(Note(f"found no header, so named the columns {listing(names)}{other}"))
        regular = [cells for cells in self.data if extent(cells) <= self.width] or self.data
        words = [sum(map(word_count, column_of(regular[:100], place))) for place in range(self.width)]
        self.text_position = words.index(max(words)) if words else 0
        self.last_values = set(column_of(regular, self.width - 1))
        self.most_words = max(map(word_count, self.last_values), default=0)

    def fit(self, rows: Iterable[Row]) -> Iterator[Sequence[str | None]]:
        """Yield the rows of data, all of one width."""
        width = self.width
        for line, cells, _, _ in rows:
            if line <= self.lines_above:
                continue
            if _is_filler(cells) and not (width == 1 and cells == [""]):  # That is a quoted, empty text.
                self.remarks.add(EMPTY, line)
            elif width > 1 and [cells[0].removeprefix("\ufeff"), *cells[1:]] == self.header:
                self.remarks.add(REPEATED_HEADER, line)
            elif extent(cells) > width:
                yield self._narrow(line, cells[: extent(cells)])
            else:
                if len(cells) < width and self.separator:
                    self.remarks.add(SHORT, line)
                yield [*cells[:width], *[None if self.separator else ""] * (width - len(cells))]

    def _width(self, names: Cells) -> int:
        """Count the named columns, and the unnamed ones that most rows fill."""
        extents = sorted(map(extent, self.data)) or [0]
        if names:
            usual = extents[(len(extents) - 1) // 2]
            return max(extent(names), min(usual, len(names)) if self.separator else usual)
        lengths = sorted(map(len, self.data)) or [0]
        usual = mode(lengths)
        if lengths.count(usual) < 0.8 * len(lengths) and usual > 1:  # Texts with unquoted separators
            usual = next(length for length in lengths if length > 1)
        return min(usual, extents[-1]) if self.separator else extents[-1]

    def _narrow(self, line: int, cells: Cells) -> Cells:
        """Bring a row with too many cells to the table's width."""
        start, last = self.text_position, self.width - 1
        end = start + len(cells) - last
        if not self.separator or (start != last and cells[last].strip() in self.last_values):
            self.remarks.add(LEFT_OUT, line)
            return cells[: self.width]
        is_prose = word_count(cells[last]) > self.most_words >= word_count(cells[-1])
        if start == last or cells[end - 1][:1] == " " or cells[-1].strip() in self.last_values or is_prose:
            self.remarks.add(JOINED, line)
            return [*cells[:start], self.separator.join(cells[start:end]), *cells[end:]]
        raise InputError(
            f"{self.source}, line {line:,}: the row has {len(cells)} cells, not {self.width}. "
            f"Put double quotes round a cell that holds {self.separator!r}."
        )


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """Return the first rows that are not empty."""
    filled = (row for row in rows if not _is_filler(row.cells))
    return next(in_groups(filled, lambda row: min(100 * sum(map(len, row.cells)), 80_000), SAMPLE_ROWS), [])


def _is_filler(cells: Cells) -> bool:
    """Whether a row is blank, or the code fence that comes along with a pasted table."""
    return not extent(cells) or (len(cells) == 1 and bool(re.fullmatch(r"```\w*", cells[0])))


def _has_row_names(names: Cells, data: Sequence[Cells]) -> bool:
    """Whether each row starts with a number that the header has no name for, as R's write.table does."""
    return (
        bool(names and data)
        and not is_id_name(names[0])
        and all(len(cells) == len(names) + 1 and cells[0].isdigit() for cells in data)
        and len({cells[0] for cells in data}) == len(data)
        and any(cells[-1] and not cells[-1].startswith(" ") for cells in data)
    )
