"""Split lines into cells, so that a stray quote never swallows the rows after it.

Python's `csv` cannot step back from a stray quote, and its limit on a cell is a setting of the whole process.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pykeras3r._data.column_names import shape
from pykeras3r._io.grid import Grid
from pykeras3r._io.header import JUDGED_COLUMNS, Cells, Row
from pykeras3r._io.input_file import MAX_ROW_CHARACTERS
from pykeras3r._io.table import MAX_COLUMNS

STRAY = "found {rows} with stray quotes {where}, and kept those as text"
PAIRED = "read {rows} {where} as several, between stray quotes; `quote='\"'` reads the lines as one cell"
SUSPECT = 'read several lines as one quoted cell in {rows} {where}; `quote=""` reads each line as a row'
NEEDED = "sound quotes round a separator or a line break"
QUOTED = "other sound quotes"
BARE = "quotes inside a cell that is not quoted"


class Dialect(NamedTuple):
    """How a file writes its cells. `spaced` means that a space follows each separator."""

    separator: str
    quote: str = '"'
    backslashed: bool = False
    spaced: bool = False


def split_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Yield each row. A cell may take several lines only if its quotes are sound."""
    separator, quote, backslashed, spaced = dialect
    q, s = quote or '"', re.escape(separator)
    body = rf"(?:[^{q}\\]++|\\[\\{q}]?|{q}{q})*+" if backslashed else rf"[^{q}]*+(?:{q}{q}[^{q}]*+)*+"
    # Quotes that were not doubled: they come in pairs, or the next cell is quoted too.
    loose = rf"(?:[^{q}]*+{q}[^{q}]*+{q})*?[^{q}]*+|.*?(?={q}{s} ?{q})"
    sound, stray = (re.compile(rf"{q}({inner}){q} *(?={s}|[\r\n]*\Z)") for inner in (body, loose))
    inside, escape = re.compile(body), re.compile(rf"[\\{q}]({q})|\\(\\)")
    bare, gap = re.compile(rf"[^{s}\n]*"), re.compile(s + " ?" * spaced)
    waiting, following, number = deque[str](), iter(lines), 1

    def next_line() -> str:
        return waiting.popleft() if waiting else next(following, "")

    while text := next_line():
        cells, at, found = Cells(), 0, {BARE if quote and quote in text else ""}
        while text.strip("\r\n") if at == 0 else len(cells) <= MAX_COLUMNS:
            match = None
            if quote and text.startswith(quote, at):
                more, size, is_open = [], 0, inside.fullmatch(text, at + 1)
                while is_open and size < MAX_ROW_CHARACTERS and (line := next_line()):
                    more.append(line)
                    size, is_open = size + len(line), inside.fullmatch(line)
                if match := sound.match(text + "".join(more), at):
                    text = match.string
                    found.add(NEEDED if more or separator in match[1] else QUOTED)
                else:
                    waiting.extendleft(reversed(more))
                    match = stray.match(text, at)
                    found.add(STRAY)
            if match:
                cells.append(escape.sub(r"\1\2", match[1]) if backslashed else match[1].replace(2 * q, q))
            elif match := bare.match(text, at):
                cells.append(match[0].rstrip("\r"))
            if not (match and (after := gap.match(text, match.end()))):
                break
            at = after.end()
        text = text.rstrip("\r\n")
        yield Row(number, cells, min(found, key=[STRAY, NEEDED, QUOTED, BARE, ""].index), text)
        number += 1 + text.count("\n")


def line_judge(grid: Grid, dialect: Dialect) -> Callable[[str], str | None]:
    """Make the test for a row of several lines: would each of them make a row of its own?"""
    width, places = grid.width, [*range(min(grid.width, JUDGED_COLUMNS)), -1]
    known = {(at, shape(row[at])) for row in grid.data if len(row) >= width for at in places if row[at]}

    def judge(row: str) -> str | None:
        lines = [line.rstrip("\r").split(dialect.separator) for line in row.split("\n") if line.strip()]
        if len(lines) < 2 or min(map(len, lines)) < max(width, 2) or 2 * dialect.quote in row:
            return None
        if any(2 * sum((at, shape(cells[at])) in known for cells in lines) > len(lines) for at in places):
            return PAIRED  # Most have a class, a number or a date where one belongs.
        return SUSPECT if all(len(cells) == width and cells[-1][:1] != " " for cells in lines) else None

    return judge
