"""Find where a table's data begins, and the row that names its columns."""

from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from pykeras3r._data import column_names as clues
from pykeras3r._data.column_names import is_coded, is_json, is_number, is_prose, shape, word_count
from pykeras3r._io.table import Note, ReadOptions, Remarks

MAX_TITLE_ROWS = 20
JUDGED_COLUMNS = 200

TITLE = Note("skipped {rows} of title above the table")
WIDE_TITLE = "skipped {rows} above the header, as wide as the data {where}; `header=False` reads all as data"
LATE_HEADER = "kept {rows} that may name the columns {where} as data; `header=True` starts the table there"
GUESSED = Note("took a row unlike the others for the header {where}; `header=False` reads it as data")
SUBHEADER = Note("skipped {rows} describing the columns {where}")

Cells = list[str]


class Row(NamedTuple):
    """A row, with the number of its first line. A text file's row tells how it was quoted and typed."""

    line: int
    cells: Cells
    quoting: str = ""
    typed: str = ""


def find_header(rows: Sequence[Row], options: ReadOptions, remarks: Remarks) -> tuple[Cells, int]:
    """Return the header, which may be empty, and the position of the data among the first filled rows."""
    table = [row.cells[:JUDGED_COLUMNS] for row in rows]
    usual = mode([*map(_filled, reversed(table))] or [0])
    first = next((at for at, cells in enumerate(table[:MAX_TITLE_ROWS]) if _filled(cells) >= usual), 0)
    position = (
        _position(rows, table, first, options, remarks) if rows and options.header is not False else None
    )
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


def column_of(rows: Sequence[Cells], position: int) -> Cells:
    """Return the cells of one column that are not blank, without the spaces round them."""
    return [cell for row in rows if position < len(row) and (cell := row[position].strip())]


def _position(
    rows: Sequence[Row], table: list[Cells], first: int, options: ReadOptions, remarks: Remarks
) -> int | None:
    """Names outweigh looks, and neither may cost a row that could be data unless the caller says so."""
    is_wide = mode(map(extent, reversed(table))) > 1
    weights = {
        at: (options.count_asked(rows[at].cells), _count_names(cells, table[at + 1 :]), _filled(cells))
        for at, cells in enumerate(table[:MAX_TITLE_ROWS])
        if extent(cells) > 1 or at == 0 == first or (not is_wide and options.count_asked(cells))
    }
    named = sorted((at for at in weights if any(weights[at][:2])), key=weights.__getitem__, reverse=True)
    for at in named:
        wide = [cells for cells in table[:at] if not _is_title(cells, table[at])]
        is_sure = _names_text_and_more(table[at]) and not any(_is_like(row, table[at + 1 :]) for row in wide)
        if weights[at][0] or is_sure or not wide:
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


def _names_text_and_more(cells: Cells) -> bool:
    names = set(map(clues.last_word, filter(clues.is_familiar_name, cells)))
    return bool(names & clues.TEXT_NAMES and (names & clues.LABEL_NAMES or any(map(clues.is_id_name, cells))))


def _count_names(cells: Cells, below: Sequence[Cells]) -> int:
    """Count the familiar column names, unless they may be data: the class "question", the text "feedback"."""
    names = [clues.plain_name(cell) for cell in cells if clues.is_familiar_name(cell)]
    if not names or _names_text_and_more(cells):
        return len(names)
    below = [row for row in below if row != cells]
    if len(names) == 1 and (any(map(is_number, cells)) or (not below and max(map(word_count, cells)) > 3)):
        return 0
    recurs = any(cell.strip() in column_of(below, place) for place, cell in enumerate(cells))
    return 0 if recurs and "text" not in names else len(names)


def _is_like(cells: Cells, data: Sequence[Cells]) -> bool:
    """Whether a row has a class, a number or a date where the data has it, or a sentence among sentences."""
    columns = ((cell.strip(), column_of(data, place)) for place, cell in enumerate(cells))
    return _filled(cells) > 1 and any(
        shape(cell) in map(shape, values) or (word_count(cell) > 3 and is_prose(values))
        for cell, values in columns
    )


def _is_unlike(cells: Cells, data: Sequence[Cells]) -> bool:
    """Whether a row of unfamiliar words differs from the data as a header does."""
    pairs = [(cell.strip(), column_of(data, place)) for place, cell in enumerate(cells) if cell.strip()]
    if len(cells) > 1 and cells == [str(number) for number in range(len(cells))]:  # pandas' own names
        return any(values and not any(map(is_number, values)) for _, values in pairs)
    if len(cells) < 2 or any(is_number(name) or shape(name) in map(shape, values) for name, values in pairs):
        return False
    for name, values in pairs:
        if values and (all(map(is_number, values)) or (all(map(is_coded, values)) and not is_coded(name))):
            return True
    new_class = any(len(values) > 3 and clues.repeated_share(values) > 0.9 for _, values in pairs)
    if any(word_count(name) > 3 for name, _ in pairs):  # Only a survey's questions make such long names.
        return new_class and pairs[-1][0].endswith("?")
    return new_class or any(word_count(name) < 2 and is_prose(values) for name, values in pairs)


def _count_subheaders(table: Sequence[Cells]) -> int:
    """A survey's export goes on describing its columns, down to a lone row of JSON."""
    objects = [at for at, cells in enumerate(table) if all(map(is_json, filter(None, cells)))]
    return objects[0] if len(objects) == 1 and objects[0] < 4 and len(table[objects[0]]) > 1 else 0
