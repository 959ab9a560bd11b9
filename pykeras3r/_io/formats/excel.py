"""Excel workbooks (.xlsx)."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.errors import InputError
from pykeras3r._io.grid import Grid, first_rows
from pykeras3r._io.header import Hints, Row, extent
from pykeras3r._io.source import Source
from pykeras3r._io.table import Table, staged

MAX_UNPACKED_BYTES = 4_000_000_000
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, TypeError, OSError)


def read_excel(source: Source, hints: Hints, sheet: str | None) -> Table:
    with _opened(source) as workbook:
        titles = [page.title for page in workbook.worksheets]
        if sheet is not None and sheet not in titles:
            raise invalid("sheet", f"one of {listing(titles, 30)} for {source.name}", sheet)
        shown = [page for page in workbook.worksheets if page.sheet_state == "visible"] or workbook.worksheets
        samples = {page.title: first_rows(_rows(page)) for page in ([workbook[sheet]] if sheet else shown)}
        grids = {title: Grid(source.name, iter(sample), hints) for title, sample in samples.items()}

        def likelihood(title: str) -> tuple[int, bool]:
            """The first sheet with the columns asked for, else the first with a table rather than notes."""
            is_table = len(samples[title]) > 1 and max(extent(cells) for _, cells in samples[title]) > 1
            return sum(map(hints.asks_for, grids[title].header)), is_table and bool(grids[title].header)

        title = max([title for title in grids if samples[title]] or grids, key=likelihood)
        table = staged(grids[title].table(lambda: _rows(workbook[title]), _rows(workbook[title])))
    if sum(map(bool, samples.values())) > 1:
        table.notes.insert(0, f"read the sheet {title!r} of {listing(samples)}; `sheet` picks another")
    return table


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    import openpyxl

    with source.binary() as binary:
        try:
            members = zipfile.ZipFile(binary).infolist()
            if not any(member.filename.startswith("xl/workbook") for member in members):
                raise InputError(
                    f"{source.name} is a zip archive, not a workbook. Unpack it, or save it as .xlsx."
                )
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"{source.name} unpacks to more than 4 GB, the limit. Save it as CSV.")
            with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
                workbook = openpyxl.load_workbook(binary, read_only=True, data_only=True, keep_links=False)
            with closing(workbook):
                yield workbook
        except DAMAGE as error:
            raise InputError(f"{source.name} is damaged or not an Excel workbook: {error}") from None


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with warnings.catch_warnings(action="ignore"):
            group = [(number, [_as_typed(cell) for cell in row]) for number, row in islice(rows, 100)]
        if not group:
            return
        yield from ((number, cells[: extent(cells)]) for number, cells in group)


def _as_typed(cell: Any) -> str:
    """Return a cell's value as text, with the leading zeros that an id shows."""
    match cell.value:
        case None:
            return ""
        case str(text):  # Excel spells a carriage return as _x000D_.
            return re.sub("_x(00[01][0-9A-F]|005F)_", lambda code: chr(int(code[1], 16)), text)
        case bool(flag):
            return str(flag).upper()
        case int(number) | float(number) if float(number).is_integer() and abs(number) < 1e20:
            return str(int(number)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case other:
            return str(other)
