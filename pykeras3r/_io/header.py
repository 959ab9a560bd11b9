"""Find the row that names the columns, below any title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from pykeras3r._data.column_names import (
    is_familiar_name,
    is_number,
    is_prose,
    plain_name,
    repeated_share,
    word_count,
)

MAX_TITLE_ROWS = 20

Cells = list[str]
Row = tuple[int, Cells]  # The number of its first line, and its cells.


@dataclass(frozen=True)
class Hints:
    """What the caller knows of a table: the names that it will ask for, and a little of the layout."""

    names: tuple[str, ...] = ()
    header: bool | None = None
    several_columns: bool = False

    def asks_for(self, cell: str) -> bool:
        return len(cell) < 1000 and plain_name(cell) in map(plain_name, self.names)


def find_header(rows: Sequence[Row], hints: Hints) -> int | None:
    """Return the header's position among the first rows that are not empty, or None."""
    if hints.header is False or not rows:
        return None
    table = [cells for _, cells in rows]
    usual_extent = mode(map(extent, reversed(table)))
    best, best_rank = None, (0, 0)
    for position, (line, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        above, below = table[:position], table[position + 1 :]
        under_title = all(extent(row) < usual_extent for row in above) and extent(cells) >= usual_extent
        set_apart = (
            all(_filled(row) < _filled(cells) or row[0].startswith("#") for row in above)
            or line > rows[position - 1][0] + 1
        )
        if not (under_title or set_apart) or (position and below and extent(cells) > max(map(len, below))):
            continue
        below = [row for row in below if row != cells]  # Files joined end to end repeat their header.
        evidence = _evidence_of_names(cells, below, hints)
        if not evidence and (under_title or (position == 0 and extent(cells) > 1)):
            evidence = int(hints.header or _differs_from_data(cells, below))
        if evidence and (evidence, _filled(cells)) > best_rank:
            best, best_rank = position, (evidence, _filled(cells))
    return 0 if best is None and hints.header else best


def count_title_rows(rows: Sequence[Row]) -> int:
    """Count the rows of a title above a table with no header: lone cells, set apart or marked with "# "."""
    count = next((position for position, (_, cells) in enumerate(rows) if _filled(cells) > 1), 0)
    if not 0 < count <= MAX_TITLE_ROWS or any(
        _filled(cells) < 2 for _, cells in rows[count : 2 * MAX_TITLE_ROWS]
    ):
        return 0
    set_apart = rows[count][0] > rows[count - 1][0] + 1 and not any(
        "\n" in cell for cell in rows[count - 1][1]
    )
    return count if set_apart or all(cells[0].startswith("# ") for _, cells in rows[:count]) else 0


def is_filler(cells: Cells) -> bool:
    """Tell whether a row is blank, or the code fence that comes along with a pasted table."""
    return not extent(cells) or (len(cells) == 1 and bool(re.fullmatch(r"```\w*", cells[0])))


def extent(cells: Cells) -> int:
    """Count the cells up to the last that is not blank."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def column_of(rows: Sequence[Cells], position: int) -> Cells:
    """Return the cells of one column that are not blank, without the spaces round them."""
    return [cell for row in rows if position < len(row) and (cell := row[position].strip())]


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _evidence_of_names(cells: Cells, below: Sequence[Cells], hints: Hints) -> int:
    """Weigh the names asked for and the familiar ones: 0, or more than any evidence from values."""
    asked = sum(map(hints.asks_for, cells))
    familiar = [position for position, cell in enumerate(cells) if is_familiar_name(cell)]
    if asked or len(familiar) > 1:
        return 1 + 10 * asked + len(familiar)
    if not familiar or any(map(is_number, cells)):
        return 0
    # One familiar word can be data too: the class "question", or the text "feedback".
    recurring = [
        position for position, cell in enumerate(cells) if cell.strip() in column_of(below, position)
    ]
    is_data = familiar[0] in recurring or (recurring and plain_name(cells[familiar[0]]) != "text")
    return 0 if is_data or (not below and word_count(max(cells, key=len)) > 3) else 2


def _differs_from_data(cells: Cells, below: Sequence[Cells]) -> bool:
    """Tell whether a row of unfamiliar words is unlike the rows below it."""
    pairs = [
        (cell.strip(), column_of(below, position)) for position, cell in enumerate(cells) if cell.strip()
    ]
    if len(cells) < 2 or not below:
        return False
    if [name for name, _ in pairs] == [str(number) for number in range(len(pairs))]:  # pandas' own names
        return any(values and not any(map(is_number, values)) for _, values in pairs)
    if any(is_number(name) or name in values for name, values in pairs):
        return False
    if any(values and all(map(is_number, values)) for _, values in pairs):
        return True
    new_class = any(len(values) > 3 and repeated_share(values) > 0.9 for _, values in pairs)
    if any(word_count(name) > 3 for name, _ in pairs):  # Only a survey's questions make such long names.
        return new_class and any(name.endswith("?") for name, _ in pairs) and cells[-1].strip().endswith("?")
    return new_class or any(word_count(name) < 2 and is_prose(values) for name, values in pairs)
