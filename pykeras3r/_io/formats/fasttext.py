"""fastText's format: a text on each line, with its labels as words that start with `__label__`."""

import re
from collections.abc import Iterator

import pyarrow as pa

from pykeras3r._io.source import Source
from pykeras3r._io.table import Table, table_of_rows

LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)[ \t]*")


def is_fasttext(source: Source) -> bool:
    lines = [line for line in source.start.splitlines()[:5] if line.strip()]
    if source.suffix in (".csv", ".tsv"):
        return bool(lines) and all(re.match(r"__label__[^\s,;]+ ", line) for line in lines)
    return 2 * sum(bool(LABEL.search(line)) for line in lines) > len(lines) or source.start.startswith(
        "__label__"
    )


def read_fasttext(source: Source) -> Table:
    def records() -> Iterator[tuple[str, list[str]]]:
        for line in source.lines():
            if line.strip():
                parts = LABEL.split(line)
                yield "".join(parts[::2]).strip(), parts[1::2]

    row_count = most_labels = 0
    for _, labels in records():
        row_count += 1
        most_labels = max(most_labels, len(labels))

    def rows() -> Iterator[tuple[str, list[str] | str | None]]:
        for text, labels in records():
            yield text, labels if most_labels > 1 else labels[0] if labels else None

    label_type = pa.list_(pa.string()) if most_labels > 1 else pa.string()
    schema = pa.schema([("text", pa.string()), ("label", label_type)])
    return table_of_rows(source.name, schema, row_count, rows)
