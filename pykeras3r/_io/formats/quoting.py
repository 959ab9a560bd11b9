"""Split lines into cells, so that a stray quote never swallows the rows after it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pykeras3r._io.grid import Tally
from pykeras3r._io.header import Cells, Row
from pykeras3r._io.source import MAX_ROW_CHARACTERS

STRAY = "found {rows} with stray quotes, and kept those as text"
SUSPECT = "found {rows} with a quoted cell whose lines look like rows; check for a stray quote"
UNCLOSED = "a quote that never closes"
RETURN = "a carriage return inside a line"
BACKSLASHED = "a quote after a backslash"
BARE = "quotes inside a cell that is not quoted"
QUOTED = "sound quotes"
HOLDS_SEPARATOR = "sound quotes round a separator"
HOLDS_LINES = "sound quotes round a line break"


@dataclass(frozen=True)
class Dialect:
    """How a file writes its cells. `spaced` means that a space follows each separator."""

    separator: str
    quoting: Literal["standard", "backslash", "none"] = "standard"
    spaced: bool = False


def split_rows(
    lines: Iterable[str], dialect: Dialect, tally: Tally, sample: Sequence[Cells] = (), width: int = 0
) -> Iterator[Row]:
    """Yield each row, and count in `tally` how it was quoted. `sample` shows what rows look like."""
    separator = dialect.separator
    feed = _Feed(_split_at_carriage_returns(lines, separator, tally), dialect.quoting == "backslash")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=dialect.spaced, strict=True)
    short_values = {
        (place, cell) for cells in sample for place, cell in _placed(cells[:200]) if 0 < len(cell) < 60
    }
    number, read_again, longest = 1, 0, 1000
    while line := feed.waiting.popleft() if feed.waiting else next(feed.lines, ""):
        if '"' not in line or dialect.quoting == "none":
            cells = line.rstrip("\r\n").split(separator)
            if dialect.spaced:
                cells[1:] = [cell.removeprefix(" ") for cell in cells[1:]]
            yield number, cells if line.strip("\r\n") else []
            number += 1
            continue
        feed.restart(line)
        try:
            cells = next(reader)
        except csv.Error:
            read_again, longest = read_again + len(feed.taken) - 1, max(longest, len(feed.taken))
            if read_again > 10 * (number + longest):  # Going on would take quadratic time.
                tally.add(UNCLOSED, tally.first_lines[STRAY])
                return
            feed.keep_first_line_only()
            cells = _split_leniently(line, dialect)
            tally.add(STRAY, number)
            if len(cells) < width:
                tally.add(UNCLOSED, number)
        else:
            if len(feed.taken) > 1:
                swallowed = _look_like_rows(feed.taken, cells, separator, short_values)
                tally.add(SUSPECT if swallowed else HOLDS_LINES, number)
            elif line.count(separator) >= len(cells):
                tally.add(HOLDS_SEPARATOR, number)
            else:
                opens_a_cell = line.startswith('"') or f'{separator}{" " * dialect.spaced}"' in line
                tally.add(QUOTED if opens_a_cell else BARE, number)
        if '\\"' in line or (len(feed.taken) > 1 and '\\"' in feed.taken[-1]):
            tally.add(BACKSLASHED, number)
        yield number, cells
        number += len(feed.taken)


class _Feed:
    """Hands lines to the csv module, and takes back those that a stray quote made it read."""

    def __init__(self, lines: Iterator[str], backslashed: bool) -> None:
        self.lines, self.backslashed = lines, backslashed
        self.waiting: deque[str] = deque()
        self.taken: list[str] = []

    def restart(self, line: str) -> None:
        self.waiting.appendleft(line)
        self.taken.clear()

    def keep_first_line_only(self) -> None:
        while len(self.taken) > 1:
            self.waiting.appendleft(self.taken.pop())

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self.waiting.popleft() if self.waiting else next(self.lines)
        self.taken.append(line)
        return line.replace('\\"', '""') if self.backslashed else line


def _split_at_carriage_returns(lines: Iterable[str], separator: str, tally: Tally) -> Iterator[str]:
    """A lone carriage return ends a row only where there is a row on each side of it."""
    for number, line in enumerate(lines, 1):
        if line.find("\r", 0, -2 if line.endswith("\n") else -1) < 0:
            yield line
        else:
            tally.add(RETURN, number)
            pieces = re.split(r"(?<=\r)(?=[^\r\n])", line)
            counts = {piece.count(separator) for piece in pieces}
            yield from pieces if len(counts) == 1 and 0 not in counts else [line]


def _split_leniently(line: str, dialect: Dialect) -> Cells:
    """Split one line, where only quotes at both ends of a cell count as quoting."""
    pieces = line.rstrip("\r\n").split(dialect.separator)
    cells: Cells = []
    opened, quotes = None, 0
    for piece, following in zip(pieces, [*pieces[1:], '"'], strict=True):
        piece = piece.removeprefix(" ") if dialect.spaced and opened is None else piece
        if opened is None and piece.startswith('"'):
            opened = len(cells)
        cells.append(piece)
        quotes = piece.count('"') + (quotes if opened is not None and opened < len(cells) - 1 else 0)
        closes = (
            piece.rstrip().endswith('"') and quotes > 1 and (quotes % 2 == 0 or following.startswith('"'))
        )
        if opened is not None and closes:
            cells[opened:] = [dialect.separator.join(cells[opened:]).rstrip()[1:-1].replace('""', '"')]
            opened = None
    return cells


def _placed(cells: Cells) -> set[tuple[int, str]]:
    """Pair each cell with its position, counted from either end."""
    return {*enumerate(cells), *enumerate(cells, -len(cells))}


def _look_like_rows(
    lines: list[str], cells: Cells, separator: str, short_values: set[tuple[int, str]]
) -> bool:
    """Tell whether the lines of one quoted row would each make a row of their own."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    if len(cells) < 2 or any(len(row) < len(cells) for row in rows):
        return False
    if separator == "\t":
        return True
    return any(  # Each has a label where a label belongs.
        all((place, row[place]) in short_values or row[place] == cells[place] != "" for row in rows)
        for place in range(-len(cells), len(cells))
    )
