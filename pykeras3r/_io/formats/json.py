"""JSON Lines, and JSON in the shapes that pandas, R and web services write."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._data.column_names import unnamed
from pykeras3r._io.source import BLOCK_BYTES, MAX_ROW_CHARACTERS, Source
from pykeras3r._io.table import Table, check_width, table_of_rows

NOT_SPACE = re.compile(r"[^\s,]")


def is_json(source: Source) -> bool:
    return source.suffix in (".json", ".jsonl", ".ndjson") or (
        source.suffix not in (".csv", ".tsv") and bool(re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', source.start))
    )


def read_json(source: Source) -> Table:
    kinds: dict[str, set[type]] = {}
    row_count = 0
    for record in _records(source):
        row_count += 1
        for name, value in record.items():
            kinds.setdefault(name, set()).add(type(value))
        check_width(len(kinds), source.name)
    types = {name: _column_type(found - {type(None)}) for name, found in kinds.items()}
    converters = {
        name: _as_texts
        if pa.types.is_list(kind)
        else _as_text
        if kind == pa.string()
        else lambda value: value
        for name, kind in types.items()
    }

    def rows() -> Iterator[list[Any]]:
        for record in _records(source):
            yield [convert(record.get(name)) for name, convert in converters.items()]

    return table_of_rows(source.name, pa.schema(types.items()), row_count, rows)


def _column_type(kinds: set[type]) -> pa.DataType:
    """A column keeps its type where all values share it; otherwise each is text, as it was typed."""
    if list in kinds:
        return pa.list_(pa.string())
    simple: dict[type, pa.DataType] = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
    return simple.get(kinds.pop(), pa.string()) if len(kinds) == 1 else pa.string()


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_texts(value: Any) -> list[str | None] | None:
    return (
        None
        if value is None
        else [_as_text(item) for item in (value if isinstance(value, list) else [value])]
    )


def _records(source: Source) -> Iterator[dict[str, Any]]:
    # JSON Lines may hold an array on each line; otherwise an opening bracket starts the list of rows.
    first_line = source.start.strip().partition("\n")
    array_on_each_line = bool(re.fullmatch(r"\[[^{].*\]\s*", first_line[0])) and first_line[2].startswith("[")
    in_array = source.start.lstrip().startswith("[") and not array_on_each_line
    with source.text() as text:
        values = _Values(source, text).read(in_array)
        first = list(islice(values, 2))
        if len(first) == 1 and isinstance(first[0], dict) and not in_array and source.suffix != ".jsonl":
            first = _rows_of_document(first[0])
        for value in chain(first, values):
            if isinstance(value, list):
                value = {unnamed(position): item for position, item in enumerate(value)}
            yield _flattened(value) if isinstance(value, dict) else {"text": value}


def _rows_of_document(document: dict[str, Any]) -> list[Any]:
    """Find the rows in a file that is one object."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(chain.from_iterable(values))
        if all(key.isdigit() for key in keys):  # {column: {row number: cell}}
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        return [{"key": key, **record} for key, record in document.items()]
    if tables:
        raise InputError(f"This JSON file holds several tables, under {list(document)}. Save one on its own.")
    return [document]


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Name a nested value by its path, as in "user.id"."""
    if dict not in map(type, record.values()):
        return record
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{inner}": item for inner, item in _flattened(value).items()})
        else:
            flat[name] = value
    return flat


class _Values:
    """Decodes one JSON value after another, holding little more than one of them in memory."""

    # A number that Python would spell differently (1.10, or 25 digits) stays the text that was typed.
    decoder = json.JSONDecoder(
        parse_float=lambda typed: float(typed) if repr(float(typed)) == typed else typed,
        parse_int=lambda typed: int(typed) if len(typed) < 20 and abs(int(typed)) < 2**63 else typed,
        parse_constant=lambda typed: None if typed == "NaN" else typed,
        strict=False,
    )

    def __init__(self, source: Source, text: IO[str]) -> None:
        self.source, self.text = source, text
        self.buffer, self.position, self.lines_passed = "", 0, 0

    def read(self, in_array: bool) -> Iterator[Any]:
        is_open = False
        while character := self._peek():
            if in_array and character == ("]" if is_open else "["):
                is_open = not is_open
                self.position += 1
            else:
                yield self._decode()
        if is_open:
            raise InputError(f"{self.source.name} is cut short: its list of rows has no closing bracket.")

    def _peek(self) -> str:
        while not (found := NOT_SPACE.search(self.buffer, self.position)):
            self.position = len(self.buffer)
            if not self._read_more():
                return ""
        self.position = found.start()
        return found[0]

    def _decode(self) -> Any:
        while True:
            try:
                value, end = self.decoder.raw_decode(self.buffer, self.position)
            except json.JSONDecodeError as error:
                line = self.lines_passed + error.lineno
                may_continue = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - 20
                if not (may_continue and self._read_more()):
                    raise InputError(
                        f"{self.source.name}, line {line:,}: not valid JSON ({error.msg})."
                    ) from None
            except RecursionError:
                raise InputError(f"{self.source.name} is nested too deeply to be a table.") from None
            else:
                if end < len(self.buffer) or not self._read_more():  # A number may go on in the next block.
                    self.position = end
                    return value

    def _read_more(self) -> bool:
        held = len(self.buffer) - self.position
        if held > 4 * MAX_ROW_CHARACTERS:
            raise InputError(
                f"{self.source.name} has one JSON value of over {4 * MAX_ROW_CHARACTERS:,} characters, "
                "which is the limit. Save it as JSON Lines."
            )
        if more := self.text.read(max(BLOCK_BYTES, held)):
            self.lines_passed += self.buffer.count("\n", 0, self.position)
            self.buffer, self.position = self.buffer[self.position :] + more, 0
        return bool(more)
