"""Excel workbooks (.xlsx)."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from xml.etree import ElementTree

from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.errors import InputError
from pykeras3r._core.warning_filters import filtered
from pykeras3r._io.grid import Grid, Row, extent
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import Note, ReadOptions, Remarks, Table, table_of_rows

MAX_UNPACKED_BYTES = 4_000_000_000
ERROR_VALUE = "found {rows} with an error value such as #N/A {where}, and left those cells empty"
UNSAVED = "found {rows} with a formula that has no saved value {where}; save the workbook in Excel to fill it"
MERGED = Note("gave {rows} the value of a merged cell above {where}")


def read(file: InputFile, options: ReadOptions) -> Table:
    from openpyxl.reader.excel import ExcelReader

    with file.binary() as binary, filtered("ignore", module="openpyxl"):  # They are about styles.
        try:
            reader = ExcelReader(binary, read_only=True, data_only=True, keep_links=False)
            if sum(member.file_size for member in reader.archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{file.name} unpacks to more than 4 GB, the limit. Save it as CSV.")
            reader.read()
            return _read_sheet(file, reader, options)
        except InputError:
            raise
        except Exception as error:  # The library has no error of its own.
            kinds = "damaged, an old or password-protected workbook, or another zip archive"
            raise InputError(f"{file.name} is {kinds} ({error}). Save it as .xlsx or CSV.") from None


def _read_sheet(file: InputFile, reader: Any, options: ReadOptions) -> Table:
    """Take the first sheet with the columns asked for, else the first with a table rather than notes."""
    book, sheet = reader.wb, options.sheet
    if not book.worksheets:
        raise InputError(f"{file.name} has no sheet, or is Strict Open XML. Save it as an Excel Workbook.")
    if sheet not in (None, *(titles := [each.title for each in book.worksheets])):
        raise invalid("sheet", f"one of {listing(titles, 30)} for {file.name}", sheet)
    shown = [each for each in book.worksheets if each.sheet_state == "visible"] or book.worksheets
    sheets = [book[sheet]] if sheet else shown
    grids = {each.title: Grid(file.name, _rows(each, Remarks()), options, Remarks()) for each in sheets}
    filled = [title for title, grid in grids.items() if grid.width]
    tables = [title for title, grid in grids.items() if grid.header and grid.data and grid.width > 1]
    title = max([*tables, *filled, *grids], key=lambda title: options.count_asked(grids[title].header))
    grid = grids[title]
    if len(filled) > 1:
        grid.remarks.add(Note(f"read the sheet {title!r} of {listing(filled)}; `sheet` picks another"))
    rows = list(_rows(book[title], grid.remarks))
    for column, top, bottom in sorted(_merged_cells(reader, title, grid.remarks), key=lambda span: span[1]):
        for line, cells, _, _ in rows[top:bottom] if top > grid.lines_above else ():
            if cells and column < len(rows[top - 1].cells):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = rows[top - 1].cells[column]
                grid.remarks.add(MERGED, line)
    return table_of_rows(file, grid.schema, lambda: grid.fit(rows), grid.remarks)


def _merged_cells(reader: Any, title: str, remarks: Remarks) -> Iterator[tuple[int, int, int]]:
    """Find what a streaming openpyxl hides: each merge's column, top and bottom, and unsaved formulas."""
    from openpyxl.utils import range_boundaries

    path = next(link.target for sheet, link in reader.parser.find_sheets() if sheet.name == title)
    with reader.archive.open(path) as sheet:
        for _, element in ElementTree.iterparse(sheet):
            if element.tag.endswith("}mergeCell"):
                column, top, _, bottom = range_boundaries(element.attrib["ref"])
                yield column - 1, top, bottom
            elif element.tag.endswith("}row"):
                if any(not c.findtext("{*}v") and c.get("t") != "str" for c in element.iterfind("*/{*}f/..")):
                    remarks.add(UNSAVED, int(element.get("r", 1)))
                element.clear()


def _rows(sheet: Any, remarks: Remarks) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    for line, row in enumerate(sheet.iter_rows(), 1):
        if any(cell.data_type == "e" for cell in row):
            remarks.add(ERROR_VALUE, line)
        cells = list(map(_as_typed, row))
        yield Row(line, cells[: extent(cells)])


def _as_typed(cell: Any) -> str:
    """Return a cell's value as text, with the leading zeros that an id shows."""
    match None if cell.data_type == "e" else cell.value:
        case None:
            return ""
        case str(text):  # Excel spells a carriage return as _x000D_.
            return re.sub("_x(00[01][0-9A-F]|005F)_", lambda code: chr(int(code[1], 16)), text)
        case bool(flag):
            return str(flag).upper()
        case int(number) | float(number) if number % 1 == 0 and abs(number) < 1e30:
            digits = str(int(Decimal(repr(number))))  # As written: a float's exact value has other digits.
            return digits.zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
        case datetime.datetime() as moment:
            return str(moment).removesuffix(" 00:00:00")
        case other:
            return str(other)
