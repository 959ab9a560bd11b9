"""JSON Lines, and JSON in the shapes that pandas, R and web services write."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from pykeras3r._core.errors import InputError
from pykeras3r._data.cells import python_values
from pykeras3r._data.column_names import unnamed
from pykeras3r._io.input_file import BLOCK_BYTES, MAX_ROW_CHARACTERS, InputFile
from pykeras3r._io.table import Batches, ReadOptions, Table, check_width, table_of_rows

GAP = re.compile(r"[\s,\ufeff]*")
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
    kinds: dict[str, set[type]] = {}
    try:
        for record in _records(file):
            for name, value in record.items():
                is_strings = type(value) is list and all(type(item) is str for item in value)
                kinds.setdefault(name, set()).add(tuple if is_strings else type(value))
            check_width(len(kinds), file.name)
    except RecursionError:
        raise InputError(f"{file.name} is nested too deeply to be a table.") from None
    names = sorted(kinds, key=lambda name: dict in kinds[name])  # An object comes after its fields.
    columns = {name: _column(kinds[name] - {type(None)}) for name in names}

    def rows() -> Iterator[list[object]]:
        for record in _records(file):
            yield [
                None if record.get(name) is None else spell(record[name])
                for name, (_, spell) in columns.items()
            ]

    return table_of_rows(file, pa.schema((name, kind) for name, (kind, _) in columns.items()), rows)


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
    return (
        (pa.json_(), lambda value: _text(as_json(value)))
        if kinds & {tuple, list, dict}
        else (pa.string(), _text)
    )


def _text(value: object) -> str:
    """JSON can spell half an emoji, as in a post that was cut at a length limit."""
    text = value if isinstance(value, str) else as_json(value)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def _records(file: InputFile) -> Iterator[dict[str, Any]]:
    is_lines = file.suffix in (".jsonl", ".ndjson")
    # JSON Lines may hold a list on each line; otherwise an opening bracket starts the list of rows.
    list_on_each_line = re.match(r"\s*\[[^{\n].*\]\s*\n\[", file.start)
    in_list = file.start.lstrip().startswith("[") and not list_on_each_line
    values = _values(file, in_list)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict) and not (in_list or is_lines):
        first = _rows_of_document(first[0], file.name)
    for value in chain(first, values):
        if isinstance(value, list):
            value = {unnamed(position): item for position, item in enumerate(value)}
        yield _with_paths(value) if isinstance(value, dict) else {"text": value}


def _values(file: InputFile, in_list: bool) -> Iterator[Any]:
    """Have `json` decode one value after another, holding little more than one of them in memory."""
    held, at, lines_passed, is_open, has_more = "", 0, 0, False, True
    with file.text() as text:
        while (at := GAP.match(held, at).end()) < len(held) or has_more:  # type: ignore[union-attr]
            if in_list and held.startswith("]" if is_open else "[", at):
                is_open, at = not is_open, at + 1
                continue
            try:
                value, end = DECODER.raw_decode(held, at)
                if end < len(held) - 2 or not has_more:  # A number may go on in the next block.
                    at = end
                    yield value
                    continue
            except json.JSONDecodeError as error:
                if not (has_more and (error.msg.startswith("Unterminated") or error.pos > len(held) - 20)):
                    line = lines_passed + error.lineno
                    raise InputError(f"{file.name}, line {line:,}: not valid JSON ({error.msg}).") from None
            if len(held) - at > 4 * MAX_ROW_CHARACTERS:
                limit = f"{4 * MAX_ROW_CHARACTERS:,} characters, which is the limit"
                raise InputError(f"{file.name} has one JSON value of over {limit}. Save it as JSON Lines.")
            more = text.read(max(BLOCK_BYTES, len(held) - at))
            lines_passed += held.count("\n", 0, at)
            held, at, has_more = held[at:] + more, 0, bool(more)
    if is_open:
        raise InputError(f"{file.name} is cut short: its list of rows has no closing bracket.")


def _rows_of_document(document: dict[str, Any], source: str) -> list[Any]:
    """Find the rows in a file that is one object. One with a text of its own is a single record."""
    values = list(document.values())
    if isinstance(document.get("text"), str):
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1 and not isinstance(document.get("text"), list):
        return tables[0]
    if len(tables) > 1:
        raise InputError(f"{source} holds several tables, under {list(document)}. Save one on its own.")
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(chain.from_iterable(values))
        if all(key.isdigit() for key in keys):  # {column: {row number: cell}}
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
        return [{"key": key, **record} for key, record in document.items()]
    return [document]


def _with_paths(record: dict[str, Any]) -> dict[str, Any]:
    """Add each nested value under its path, as in "user.id"."""
    flat = {}
    for name, value in record.items():
        flat[name] = value
        if isinstance(value, dict):
            flat.update({f"{name}.{inner}": item for inner, item in _with_paths(value).items()})
    return flat
