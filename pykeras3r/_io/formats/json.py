"""JSON Lines, and JSON in the shapes that pandas, R and web services write."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any

import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._data.cells import python_values
from pykeras3r._data.column_names import unnamed
from pykeras3r._io.input_file import InputFile
from pykeras3r._io.table import Batches, ReadOptions, Remarks, Table, check_width, table_of_rows

VALUE_START = re.compile(r"[^\s,\ufeff]")
TWO_LINES = re.compile(r"\s*(\{.*\}|\[.*\])\s*[\r\n][\[{]")
# A number that Python would spell differently (1.10, or 25 digits) stays the text that was typed.
DECODER = json.JSONDecoder(
    parse_float=lambda typed: float(typed) if repr(float(typed)) == typed else typed,
    parse_int=lambda typed: int(typed) if len(typed) < 21 and abs(int(typed)) < 2**63 else typed,
    parse_constant=lambda typed: None if typed == "NaN" else typed,
    strict=False,
)
as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def recognizes(file: InputFile) -> bool:
    return file.suffix not in (".csv", ".tsv") and bool(re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', file.start))


def read(file: InputFile, options: ReadOptions) -> Table:
    """JSON Lines is streamed. Any other JSON is held whole."""
    is_named_lines, whole = file.suffix in (".jsonl", ".ndjson"), None
    if not (TWO_LINES.match(file.start) or (is_named_lines and re.fullmatch(r"\{.*", file.start))):
        with file.text() as text:
            whole = list(_values(file, [text.read()]))
        if len(whole) == 1 and isinstance(whole[0], dict) and not is_named_lines:
            whole = _rows_of_document(whole[0], file.name)
        elif len(whole) == 1 and isinstance(whole[0], list):
            whole = whole[0]

    def records() -> Iterator[dict[str, object]]:
        for value in _values(file, file.lines()) if whole is None else whole:
            is_page = not is_named_lines and type(value) is list and all(type(item) is dict for item in value)
            yield from map(_record, value if is_page else [value])

    kinds: dict[str, set[type]] = {}
    for record in records():
        for name, value in record.items():
            is_strings = type(value) is list and all(type(item) is str for item in value)
            kinds.setdefault(name, set()).add(tuple if is_strings else type(value))
        check_width(len(kinds), file.name)
    names = sorted(kinds, key=lambda name: dict in kinds[name])  # An object comes after its fields.
    columns = [(name, *_column(kinds[name] - {type(None)})) for name in names]

    def row(record: dict[str, object]) -> list[object]:
        return [None if record.get(name) is None else spell(record[name]) for name, _, spell in columns]

    schema = pa.schema((_text(name), kind) for name, kind, _ in columns)
    return table_of_rows(file, schema, lambda: map(row, records()), Remarks())


def write(batches: Batches, file: IO[bytes]) -> None:
    for batch in batches:
        rows = zip(*map(python_values, batch.columns), strict=True)
        spelled = as_json([dict(zip(batch.schema.names, row, strict=True)) for row in rows])
        records = json.loads(spelled, parse_constant=lambda name: None)  # JSON has no NaN.
        file.write("".join(as_json(record) + "\n" for record in records).encode())
        file.flush()


def _column(kinds: set[type]) -> tuple[pa.DataType, Callable[[Any], object]]:
    """A column keeps its type where all values share it. Otherwise it is text, or JSON if some are nested."""
    if kinds in ({bool}, {int}, {float}):
        return pa.from_numpy_dtype(*kinds), kinds.pop()
    if kinds == {tuple}:
        return pa.list_(pa.string()), lambda items: list(map(_text, items))
    is_nested = kinds & {tuple, list, dict}
    return (pa.json_(), lambda value: _text(as_json(value))) if is_nested else (pa.string(), _text)


def _text(value: object) -> str:
    """JSON can spell half an emoji, as in a post that was cut at a length limit."""
    text = value if isinstance(value, str) else as_json(value)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _values(file: InputFile, texts: Iterable[str]) -> Iterator[Any]:
    """Decode the values in each line, or in one whole text."""
    for lines_above, text in enumerate(texts):
        end = 0
        while start := VALUE_START.search(text, end):
            try:
                value, end = DECODER.raw_decode(text, start.start())
            except (json.JSONDecodeError, RecursionError) as error:
                line, cause = lines_above + getattr(error, "lineno", 1), getattr(error, "msg", "too deep")
                raise InputError(f"{file.name}, line {line:,}: not valid JSON ({cause}).") from None
            yield value


def _record(value: object) -> dict[str, object]:
    """A row's cells by name. Each nested value is added under its path, as in "user.id"."""
    if isinstance(value, list):
        return {unnamed(position): item for position, item in enumerate(value)}
    if not isinstance(value, dict):
        return {"text": value}
    nested = {name: _record(item) for name, item in value.items() if isinstance(item, dict)}
    return value | {f"{name}.{key}": item for name in nested for key, item in nested[name].items()}


def _rows_of_document(document: dict[str, Any], source: str) -> list[Any]:
    """Find the rows in a file that is one object. One with a text of its own is a single record."""
    values = list(document.values())
    if isinstance(document.get("text"), str):
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) > 1:
        raise InputError(f"{source} holds several tables, under {list(document)}. Save one on its own.")
    if tables and not isinstance(document.get("text"), list):
        return tables[0]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(chain.from_iterable(values))
        if all(key.isdigit() for key in keys):  # {column: {row number: cell}}
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        return [{"key": key, **record} for key, record in document.items()]
    return [document]
