"""The arguments and options that several subcommands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[Path, Argument(metavar="MODEL", help="A .keras model file.")]
Data = Annotated[
    Path, Argument(metavar="DATA", help="A table, or a folder with a folder of texts for each class.")
]
Text = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMNS",
        help="The column of texts, by name or by position from 0, or several, such as subject,body. "
        "By default the model's, or else one is inferred.",
    ),
]
Features = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMNS",
        help="Columns of numbers, logicals or categories, such as tier,age. By default the model's, or none.",
    ),
]
Label = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN",
        help="The column of labels; repeat it for several columns. By default it is inferred.",
    ),
]
LabelSep = Annotated[str | None, Option(metavar="MARK", help="What separates several labels in one cell.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Needed unless it is UTF-8, UTF-16 or Windows-1252.")
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether a row names the columns. By default it is inferred.",
        show_default=False,
    ),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an Excel workbook.")]
Quote = Annotated[str | None, Option(metavar="MARK", help="What quotes a cell. By default it is inferred.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def column(typed: str) -> str | int:
    """A column as typed: digits are a position."""
    return int(typed) if typed.isascii() and typed.isdigit() else typed


def columns(typed: list[str] | None) -> list[str | int] | None:
    """Names with commas between them are left to the table, since a name may hold one."""
    parts = (each.split(",") if re.fullmatch(r"\d+(,\d+)+", each) else [each] for each in typed or ())
    return [column(part) for each in parts for part in each] or None
