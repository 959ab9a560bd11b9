"""fastText's format: a text on each line, with its labels as words that start with `__label__`."""

import re
from collections.abc import Iterator

import pyarrow as pa

from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import ReadOptions, Remarks, Table, table_of_rows

LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)[ \t]*")


def recognizes(file: InputFile) -> bool:
    lines = [line for line in file.start.splitlines()[:5] if line.strip()]
    if file.suffix in (".csv", ".tsv"):
        return bool(lines) and all(re.match(r"__label__[^\s,;]+ ", line) for line in lines)
    labelled = sum(bool(LABEL.search(line)) for line in lines)
    return 2 * labelled > len(lines) or file.start.startswith("__label__")


def read(file: InputFile, options: ReadOptions) -> Table:
    several = any(len(LABEL.findall(line)) > 1 for line in file.lines())

    def rows() -> Iterator[tuple[str, list[str] | str | None]]:
        for parts in (LABEL.split(line) for line in file.lines() if line.strip()):
            yield "".join(parts[::2]).strip(), parts[1::2] if several else "".join(parts[1:2]) or None

    label_type = pa.list_(pa.string()) if several else pa.string()
    return table_of_rows(file, pa.schema([("text", pa.string()), ("label", label_type)]), rows, Remarks())
