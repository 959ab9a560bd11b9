"""Rows of cells as people lay them out: find the header, and bring each row below it to one width."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode
from typing import NamedTuple

import pyarrow as pa

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import InputError
from pykeras3r._data import column_names
from pykeras3r._data.column_names import is_coded, is_number, is_prose, names_text_and_more, shape, word_count
from pykeras3r._io.table import SAMPLE_ROWS, Note, ReadOptions, Remarks, check_width, in_groups

MAX_TITLE_ROWS = 20
JUDGED_COLUMNS = 200

TITLE = Note("skipped {rows} of title above the table")
WIDE_TITLE = "skipped {rows} above the header, as wide as the data {where}; `header=False` reads all as data"
LATE_HEADER = "kept {rows} that may name the columns {where} as data; `header=True` starts the table there"
GUESSED = Note("took a row unlike the others for the header {where}; `header=False` reads it as data")
SUBHEADER = Note("skipped {rows} describing the columns {where}")
EMPTY = Note("skipped {rows} with nothing in them {where}")
REPEATED_HEADER = "skipped {rows} repeating the header {where}"
SHORT = "kept {rows} with too few cells {where}; the last cells are missing"
JOINED = "found {rows} spilling into unnamed columns {where}, and joined the pieces to the text"
LEFT_OUT = "found {rows} spilling into unnamed columns {where}, and left out the extra cells"

Cells = list[str]


class Row(NamedTuple):
    """A row, with the number of its first line. A text file's row tells how it was quoted and typed."""

    line: int
    cells: Cells
    quoting: str = ""
    typed: str = ""


class Grid:
    """A table's layout, learned from its first rows. A text may have been split at `separator` by mistake."""

    def __init__(
        self, source: str, rows: Iterable[Row], options: ReadOptions, remarks: Remarks, separator: str = ""
    ) -> None:
        self.source, self.separator, self.remarks = source, separator, remarks
        sample = first_rows(rows)
        self.header, start = _find_header(sample, options, self.remarks)
        self.data = [row.cells for row in sample[start:]]
        self.lines_above = sample[start - 1].line + sample[start - 1].typed.count("\n") if start else 0
        names = [name.strip() for name in self.header]
        names = [""] * bool(separator and _has_row_names(names, sample[start:])) + names
        self.width = self._width(names)
        check_width(self.width, source)
        names = ["".join(names[at : at + 1]) or column_names.unnamed(at) for at in range(self.width)]
        self.schema = pa.schema([(name, pa.string()) for name in names])
        if self.data and not self.header:
            other = "; `header=True` takes the first row for one" * (options.header is None)
            self.remarks.add(Note(f"found no header, so named the columns {listing(names)}{other}"))
        regular = [cells for cells in self.data if extent(cells) <= self.width] or self.data
        words = [sum(map(word_count, _column_of(regular[:100], place))) for place in range(self.width)]
        self.text_position = words.index(max(words)) if words else 0
        self.last_values = set(_column_of(regular, self.width - 1))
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
    filled = (row for row in rows if not _is_filler(row.cells))
    return next(in_groups(filled, lambda row: min(100 * sum(map(len, row.cells)), 80_000), SAMPLE_ROWS), [])


def _is_filler(cells: Cells) -> bool:
    """Whether a row is blank, or the code fence that comes along with a pasted table."""
    return not extent(cells) or (len(cells) == 1 and bool(re.fullmatch(r"```\w*", cells[0])))


def _has_row_names(names: Cells, rows: Sequence[Row]) -> bool:
    """Whether each row starts with a name of its own that the header has no cell for, as in write.table."""
    key = r'"[^\s"]+"' + r"|\d+[\t,;|]|\d+ \W" * (not column_names.is_id_name("".join(names[:1])))
    keys = {row.cells[0] for row in rows if len(row.cells) == len(names) + 1 and re.match(key, row.typed)}
    return bool(names) and len(keys) == len(rows) and any(row.cells[-1][:1].strip() for row in rows)


def _find_header(rows: Sequence[Row], options: ReadOptions, remarks: Remarks) -> tuple[Cells, int]:
    """Return the header, which may be empty, and the position of the data among the first filled rows."""
    table = [row.cells[:JUDGED_COLUMNS] for row in rows]
    usual = mode([*map(_filled, reversed(table))] or [0])
    first = next((at for at, cells in enumerate(table[:MAX_TITLE_ROWS]) if _filled(cells) >= usual), 0)
    position = _position(rows, first, options, remarks) if rows and options.header is not False else None
    if position is None:  # Only lone cells are a title here, if they are set apart or marked as comments.
        is_title = all(_filled(cells) == 1 and "\n" not in "".join(cells) for cells in table[:first])
        is_marked = _is_apart(rows, first) or all(cells[0].startswith("# ") for cells in table[:first])
        header, above = [], rows[: first if is_title and is_marked else 0]
    else:
        header, above = rows[position].cells, rows[: position + 1 + _count_subheaders(table[position:])]
    for at, row in enumerate(above):
        if position is None or at < position:
            remarks.add(WIDE_TITLE if header and not _is_title(row.cells, header) else TITLE, row.line)
        elif at > position:
            remarks.add(SUBHEADER, row.line)
    return header, len(above)


def extent(cells: Cells) -> int:
    """Count the cells up to the last that is not blank."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _column_of(rows: Sequence[Cells], position: int) -> Cells:
    """Return the cells of one column that are not blank, without the spaces round them."""
    return [cell for row in rows if position < len(row) and (cell := row[position].strip())]


def _position(rows: Sequence[Row], first: int, options: ReadOptions, remarks: Remarks) -> int | None:
    """Names outweigh looks, and neither may cost a row that could be data unless the caller says so."""
    table = [row.cells[:JUDGED_COLUMNS] for row in rows]
    is_wide = mode(map(extent, reversed(table))) > 1
    asked = [options.count_asked(row.cells, at == first) for at, row in enumerate(rows[:MAX_TITLE_ROWS])]
    weights = {
        at: (asked[at], _count_names(cells, table[at + 1 :]), _filled(cells))
        for at, cells in enumerate(table[:MAX_TITLE_ROWS])
        if extent(cells) > 1 or at == 0 == first or (not is_wide and asked[at])
    }
    named = sorted((at for at in weights if any(weights[at][:2])), key=weights.__getitem__, reverse=True)
    for at in named:
        wide = [cells for cells in table[:at] if not _is_title(cells, table[at])]
        is_sure = names_text_and_more(table[at]) and not any(_is_like(row, table[at + 1 :]) for row in wide)
        if asked[at] or is_sure or not wide:
            return at
    below = [cells for cells in table[first + 1 :] if cells != table[first]]  # Joined files repeat a header.
    is_unlike = _is_unlike(table[first], below) and not any(_is_like(row, below) for row in table[:first])
    late = [at for at in named if _is_apart(rows, at) and weights[at][1] > 1]
    if options.header:
        return first if is_unlike or not late else late[0]
    if is_unlike or _count_subheaders(table[first:]):
        remarks.add(GUESSED, rows[first].line)
        return first
    if late:
        remarks.add(LATE_HEADER, rows[late[0]].line)
    return None


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_apart(rows: Sequence[Row], at: int) -> bool:
    return at == 0 or rows[at].line > rows[at - 1].line + 1


def _is_title(cells: Cells, header: Cells) -> bool:
    """A comment, or a row that is narrower than the header. A space after a comma continues a sentence."""
    pieces = sum(cell.startswith(" ") for cell in cells[1:] if cell.strip())
    return cells[0].startswith("# ") or _filled(cells) - pieces < _filled(header)


def _count_names(cells: Cells, below: Sequence[Cells]) -> int:
    """Count the familiar column names, unless they may be data: the class "question", the text "feedback"."""
    names = [column_names.plain_name(cell) for cell in cells if column_names.is_familiar_name(cell)]
    if not names or names_text_and_more(cells):
        return len(names)
    below = [row for row in below if row != cells]
    own = _column_of(below, [*map(column_names.plain_name, cells)].index(names[0]))
    is_class = not below or (names[0] in column_names.TEXT_NAMES and not is_prose(own))
    if len(names) == 1 and (any(map(is_number, cells)) or (is_class and max(map(word_count, cells)) > 3)):
        return 0
    recurs = any(cell.strip() in _column_of(below, place) for place, cell in enumerate(cells))
    return 0 if recurs and "text" not in names else len(names)


def _is_like(cells: Cells, data: Sequence[Cells]) -> bool:
    """Whether a row has a class, a number or a date where the data has it, or a sentence among sentences."""
    pairs = (
        ((cell.strip(), _column_of(data, at)) for at, cell in enumerate(cells)) if _filled(cells) > 1 else ()
    )
    return any(shape(c) in map(shape, below) or (word_count(c) > 3 and is_prose(below)) for c, below in pairs)


def _is_unlike(cells: Cells, data: Sequence[Cells]) -> bool:
    """Whether a row of unfamiliar words differs from the data as a header does."""
    pairs = [(cell.strip(), _column_of(data, place)) for place, cell in enumerate(cells) if cell.strip()]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:  # pandas' own names
        return any(values and not any(map(is_number, values)) for _, values in pairs)
    if len(cells) < 2 or any(is_number(name) or shape(name) in map(shape, values) for name, values in pairs):
        return False
    for name, values in pairs:
        body = values[:-1] if len(values) > 2 else values  # The last row may be a total.
        if body and (all(map(is_number, body)) or (all(map(is_coded, body)) and not is_coded(name))):
            return True
    new_class = any(len(values) > 3 and column_names.repeated_share(values) > 0.9 for _, values in pairs)
    if any(word_count(name) > 3 for name, _ in pairs):  # Only a survey's questions make such long names.
        return new_class and pairs[-1][0].endswith("?")
    return new_class or any(word_count(name) < 2 and is_prose(values) for name, values in pairs)


def _count_subheaders(table: Sequence[Cells]) -> int:
    """A survey's export goes on describing its columns, down to a lone row of JSON."""
    objects = [at for at, cells in enumerate(table) if all(map(column_names.is_json, cells[: extent(cells)]))]
    return objects[0] if len(objects) == 1 and objects[0] < 4 and extent(table[objects[0]]) > 1 else 0
