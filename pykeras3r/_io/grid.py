"""Rows of cells as people lay them out, made into a Table with every row accounted for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import mode

import pyarrow as pa

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import InputError
from pykeras3r._data.column_names import is_id_name, unnamed, word_count
from pykeras3r._io.header import (
    Cells,
    Hints,
    Row,
    column_of,
    count_title_rows,
    extent,
    find_header,
    is_filler,
)
from pykeras3r._io.table import (
    SAMPLE_ROWS,
    Table,
    check_width,
    counted,
    in_groups,
    table_of_rows,
)

SKIPPED_EMPTY = "skipped {rows} with nothing in them"
SKIPPED_HEADER = "skipped {rows} repeating the header"
SHORT = "kept {rows} with too few cells; the last cells are missing"
JOINED = "found {rows} spilling into unnamed columns, and joined the pieces to the text"
LEFT_OUT = "found {rows} spilling into unnamed columns, and left out the extra cells"


class Tally:
    """Counts each kind of odd row, and keeps the first line of each kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.first_lines: dict[str, int] = {}

    def add(self, kind: str, line: int) -> None:
        self.counts[kind] += 1
        self.first_lines.setdefault(kind, line)

    def note(self, kind: str) -> str:
        what = kind.format(rows=counted(self.counts[kind], "row"))
        return f"{what} (first at line {self.first_lines[kind]:,})"


class Grid:
    """A table's layout, learned from its first rows.

    `separator` is what stood between the cells, where a text can have been split at it by mistake.
    """

    def __init__(self, source: str, rows: Iterator[Row], hints: Hints, separator: str | None = None) -> None:
        self.source, self.separator = source, separator
        sample = first_rows(rows)
        check_width(min((len(cells) for _, cells in sample), default=0), source)
        position = find_header(sample, hints)
        self.title_rows = count_title_rows(sample) if position is None else position
        self.header = [] if position is None else sample[position][1]
        rows_above = self.title_rows + bool(self.header)
        self.last_line_above = sample[rows_above - 1][0] if rows_above else 0
        data = [cells for _, cells in sample[rows_above:]]
        names = [name.strip() for name in self.header]
        if separator and _has_row_names(names, data):
            names.insert(0, "")
        self.width = self._width(names, data)
        check_width(self.width, source)
        names += [""] * self.width
        self.names = [name or unnamed(place) for place, name in enumerate(names[: self.width])]
        regular = [cells for cells in data if extent(cells) <= self.width] or data
        columns = [column_of(regular, place) for place in range(self.width)]
        words = [sum(map(word_count, column[:100])) for column in columns]
        self.text_position = words.index(max(words)) if words else 0
        self.last_values = set(columns[-1]) if columns else set()
        self.most_last_words = max(map(word_count, self.last_values), default=0)

    def table(self, rows: Callable[[], Iterator[Row]], first_pass: Iterator[Row]) -> Table:
        """Go through all the rows once, to count them and to find the odd ones."""
        tally = Tally()
        row_count = sum(1 for _ in self.fit(first_pass, tally))
        schema = pa.schema([(name, pa.string()) for name in self.names])
        table = table_of_rows(self.source, schema, row_count, lambda: self.fit(rows(), Tally()))
        if self.title_rows:
            table.notes.append(f"skipped {counted(self.title_rows, 'title row')} above the table")
        if row_count and not self.header:
            table.notes.append(f"found no header, so named the columns {listing(self.names)}")
        for kind in tally.counts:
            (table.notes if kind == SKIPPED_EMPTY else table.warnings).append(tally.note(kind))
        return table

    def fit(self, rows: Iterator[Row], tally: Tally) -> Iterator[Sequence[str | None]]:
        """Yield the rows of data, all of one width."""
        width, last_name = self.width, self.header[-1] if self.header else None
        for line, cells in rows:
            if line <= self.last_line_above:
                continue
            if width > 1 and len(cells) == width and cells[-1].strip() and cells[-1] != last_name:
                yield cells
            elif is_filler(cells) and not (width == 1 and cells == [""]):  # That is a quoted, empty text.
                tally.add(SKIPPED_EMPTY, line)
            elif width > 1 and [cells[0].removeprefix("\ufeff"), *cells[1:]] == self.header:
                tally.add(SKIPPED_HEADER, line)
            elif extent(cells) > width:
                yield self._narrow(line, cells[: extent(cells)], tally)
            elif len(cells) < width and self.separator:
                tally.add(SHORT, line)
                yield [*cells, *[None] * (width - len(cells))]
            else:
                yield cells[:width] + [""] * (width - len(cells))

    def _width(self, names: Cells, data: Sequence[Cells]) -> int:
        """Count the named columns, and the unnamed ones that most rows fill."""
        extents = sorted(map(extent, data))
        if not names and not self.separator:
            return max(extents, default=0)
        if not names:
            lengths = sorted(map(len, data)) or [0]
            usual = mode(lengths)
            if lengths.count(usual) < 0.8 * len(lengths) and usual > 1:  # Texts with unquoted separators
                usual = next(length for length in lengths if length > 1)
            return min(usual, max(extents, default=0))
        usual_extent = extents[(len(extents) - 1) // 2] if extents else 0
        return max(extent(names), min(usual_extent, len(names)) if self.separator else usual_extent)

    def _narrow(self, line: int, cells: Cells, tally: Tally) -> Cells:
        """Bring a row with too many cells to the table's width."""
        start = self.text_position
        end = start + len(cells) - self.width + 1
        text_is_last = start == self.width - 1
        if not self.separator or (not text_is_last and cells[self.width - 1].strip() in self.last_values):
            tally.add(LEFT_OUT, line)
            return cells[: self.width]
        split_words = cells[end - 1].startswith(" ") or word_count(
            cells[self.width - 1]
        ) > self.most_last_words >= word_count(cells[-1])
        if text_is_last or split_words or cells[-1].strip() in self.last_values:
            tally.add(JOINED, line)
            return [*cells[:start], self.separator.join(cells[start:end]), *cells[end:]]
        raise InputError(
            f"{self.source}, line {line:,}: the row has {len(cells)} cells, not {self.width}. "
            f"Put double quotes round a cell that holds {self.separator!r}."
        )


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Return the first rows that are not empty."""
    filled = (row for row in rows if not is_filler(row[1]))
    return next(in_groups(filled, lambda row: min(sum(map(len, row[1])), 100_000), SAMPLE_ROWS), [])


def _has_row_names(names: Cells, data: Sequence[Cells]) -> bool:
    """Tell whether each row starts with a number that the header has no name for, as R's write.table does."""
    return (
        bool(names and data)
        and not is_id_name(names[0])
        and all(len(cells) == len(names) + 1 and cells[0].isdigit() for cells in data)
        and len({cells[0] for cells in data}) == len(data)
        and any(cells[-1] and not cells[-1].startswith(" ") for cells in data)
    )
