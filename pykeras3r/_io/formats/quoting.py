"""Split lines into cells, so that a stray quote never swallows the rows after it.

Python's `csv` cannot step back from a stray quote, and its limit on a cell is a setting of the whole process.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pykeras3r._core.errors import InputError
from pykeras3r._data.column_names import shape
from pykeras3r._io.grid import JUDGED_COLUMNS, Cells, Grid, Row
from pykeras3r._io.input_file import MAX_ROW_CHARACTERS, InputFile
from pykeras3r._io.table import MAX_COLUMNS, Remarks

STRAY = "found {rows} with stray quotes {where}, and kept those as text"
PAIRED = "read {rows} {where} as several, between stray quotes; `quote='\"'` reads the lines as one cell"
SUSPECT = 'read several lines as one quoted cell in {rows} {where}; `quote=""` reads each line as a row'
NEEDED = "sound quotes round a separator or a line break"
QUOTED = "other sound quotes"
BARE = "quotes inside a cell that is not quoted"
UNCLOSED = 'a quoted cell does not close properly. Close it, and write a quote inside a cell twice, as ""'
FAULTS = {STRAY, UNCLOSED}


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
        cells, at, found = Cells(), 0, {BARE} if quote and quote in text else set()
        while found and len(cells) <= MAX_COLUMNS:
            match = None
            if text.startswith(quote, at):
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
        quoting = min(found, key=[STRAY, NEEDED, QUOTED, BARE].index) if found else ""
        yield Row(number, cells if found or not text else gap.split(text), quoting, text)
        number += 1 + text.count("\n")


def judge_quoting(file: InputFile, dialect: Dialect, grid: Grid, is_guessed: bool) -> tuple[Dialect, Remarks]:
    """Go by the whole file, since a stray quote can come on its last line."""
    signs, escaped = _signs(file, dialect, grid, is_guessed), dialect._replace(backslashed=True)
    if FAULTS & signs.keys() and not FAULTS & (other := _signs(file, escaped, grid, is_guessed)).keys():
        dialect, signs = escaped, other
    against = 4 * (signs[STRAY] + signs[PAIRED]) + signs[BARE] - 40 * (signs[NEEDED] + signs[SUSPECT])
    are_text = is_guessed and against > signs[QUOTED] and signs.first_line.get(QUOTED) != 1
    if signs[UNCLOSED]:
        raise InputError(f"{file.name}, line {signs.first_line[UNCLOSED]:,}: {UNCLOSED}.")
    if signs[PAIRED] and not are_text:
        raise InputError(
            f"{file.name}, line {signs.first_line[PAIRED]:,}: the lines of a quoted cell look like rows. If "
            "they are, remove the stray quotes at its ends. If they are one text, say so with `quote='\"'`."
        )
    for kind in signs.keys() - ([PAIRED] * (not signs[STRAY]) if are_text else [STRAY, SUSPECT]):
        del signs[kind]
    return dialect._replace(quote="") if are_text else dialect, signs


def line_judge(grid: Grid, dialect: Dialect) -> Callable[[str], str | None]:
    """Make the test for a row of several lines: would each of them make a row of its own?"""
    width, places = grid.width, [*range(min(grid.width, JUDGED_COLUMNS)), -1]

    def form(cells: Cells, at: int) -> tuple[int, str, int]:  # Only ids grow: the 200 of "1,200" is no class.
        return at, shape(cells[at]), len(cells[at].strip()) if at else 0

    known = {form(row, at) for row in grid.data if len(row) >= width for at in places if row[at]}

    def judge(row: str) -> str | None:
        lines = [line.rstrip("\r").split(dialect.separator) for line in row.split("\n") if line.strip()]
        if len(lines) < 2 or min(map(len, lines)) < max(width, 2) or 2 * dialect.quote in row:
            return None
        if any(2 * sum(form(cells, at) in known for cells in lines) > len(lines) for at in places):
            return PAIRED  # Most have a class, a number or a date where one belongs.
        is_prose = lines[-1][-1] and not lines[0][-1]  # as after "Hello,"
        return None if is_prose or any(len(c) != width or c[-1][:1] == " " for c in lines) else SUSPECT

    return judge


def _signs(file: InputFile, dialect: Dialect, grid: Grid, is_guessed: bool) -> Remarks:
    """Count the rows by how they are quoted."""
    signs, judge = Remarks(), line_judge(grid, dialect)
    for line, cells, quoting, typed in split_rows(file.lines(), dialect):
        doubt = is_guessed and quoting == NEEDED and judge(typed)
        signs.add(UNCLOSED if quoting == STRAY and len(cells) < grid.width else doubt or quoting, line)
    return signs
