"""Find what separates a file's cells, or that it has one text on each line."""

import re
from collections import Counter
from collections.abc import Sequence

from pykeras3r._data.column_names import is_familiar_name, repeated_share, word_count
from pykeras3r._io.formats.quoting import Dialect, split_rows
from pykeras3r._io.grid import Tally, first_rows
from pykeras3r._io.header import MAX_TITLE_ROWS, Cells, Hints, extent
from pykeras3r._io.source import Source

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\uffff"  # Not a character, so that each line stays whole.


def find_dialect(source: Source, hints: Hints, table_expected: bool) -> Dialect:
    """Choose the separator that makes the first lines look most like a table."""
    first_line = next(source.lines(), "")
    if declared := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', first_line):
        return Dialect(declared[1])
    if re.fullmatch(r'"\w[^"]{0,60}"( "\w[^"]{0,60}")+\s*', first_line):  # R's write.table
        return Dialect(" ")
    best, best_rank = Dialect(NO_SEPARATOR), None
    for separator in SEPARATORS:
        rows = [cells for _, cells in first_rows(split_rows(source.lines(), Dialect(separator), Tally()))]
        rows = [
            cells if len(cells) < 200 else cells[:199] + cells[-1:] for cells in rows
        ]  # Enough to judge by.
        rank = _rank(rows, separator, hints, table_expected)
        if rank and (best_rank is None or rank > best_rank):
            best, best_rank = Dialect(separator, spaced=_is_spaced(rows)), rank
    return best


def _rank(
    rows: Sequence[Cells], separator: str, hints: Hints, table_expected: bool
) -> tuple[float, ...] | None:
    """Rank a separator by the rows that it gives. None means that it is only punctuation."""
    split = [cells for cells in rows if len(cells) > 1]
    if not split:
        return None
    split_share = len(split) / len(rows)
    even_share = max(Counter(map(len, split)).values()) / len(rows)
    names = max((_name_count(cells, hints) for cells in split[:MAX_TITLE_ROWS]), default=0)
    has_labels = split_share > 0.6 and any(
        repeated_share([cells[place] for cells in split]) > 0.5 for place in (0, 1, -1)
    )
    # In prose, a space follows a comma.
    tight_share = sum(not all(cell.startswith(" ") for cell in cells[1:]) for cells in split) / len(rows)
    one_name = len(rows[0]) == 1 and (is_familiar_name(rows[0][0]) or hints.asks_for(rows[0][0]))
    is_table = (
        names > 1
        or (names and ((split_share > 0.6 and not one_name and _name_count(split[0], hints)) or has_labels))
        or (has_labels and (tight_share > 0.5 or (table_expected and not one_name)))
        or (not one_name and separator == "\t" and split_share > 0.5)
        or (not one_name and min(even_share, tight_share) > 0.6 and (table_expected or len(rows) > 4))
    )  # fmt: skip
    return (names, has_labels, even_share, tight_share) if is_table else None


def _name_count(cells: Cells, hints: Hints) -> int:
    """Count the column names in what could be a header."""
    asked = sum(map(hints.asks_for, cells))
    short = all(word_count(cell) <= 3 for cell in cells)
    return 2 * asked + (sum(map(is_familiar_name, cells)) if short else 0)


def _is_spaced(rows: Sequence[Cells]) -> bool:
    split = [cells for cells in rows if extent(cells) > 1]
    spaced = sum(cells[1].startswith(" ") and cells[extent(cells) - 1].startswith(" ") for cells in split)
    return spaced > 0.7 * len(split)
