"""Find what separates and quotes a file's cells, or that it has one text on each line."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

from pykeras3r._data.column_names import is_familiar_name, repeated_share, word_count
from pykeras3r._io.formats.quoting import Dialect, split_rows
from pykeras3r._io.grid import first_rows
from pykeras3r._io.header import JUDGED_COLUMNS, MAX_TITLE_ROWS, Cells, extent
from pykeras3r._io.table import ReadOptions

NO_SEPARATOR = "\x1f"  # A control character, so that each line stays whole.


def find_dialect(lines: Sequence[str], options: ReadOptions, table_expected: bool) -> Dialect:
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
