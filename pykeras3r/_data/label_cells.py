"""The labels in a table's cells, however they are spelled: lists, objects, joined names or 0s and 1s."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import describe, listing, row_numbers
from pykeras3r._core.console import warn
from pykeras3r._core.errors import ArgumentError
from pykeras3r._data.column_names import LABEL_NAMES, is_json, is_number
from pykeras3r._data.columns import with_repeats
from pykeras3r._data.label_input import GROUPS, as_labels, is_absent
from pykeras3r._data.labels import MISSING, Labels

QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
QUOTED_LIST = re.compile(rf"(?:c\(|[\[({{])\s*(?:(?:np\.str_\()?(?:{QUOTED})\)?[\s,]*)+[\])}}]")
WHOLE_NUMBER = re.compile(r"\s*(0|-?[1-9][0-9]{0,17})(?:\.0+)?\s*")
TRUTHS = {"true": True, "false": False}
FLAGS = TRUTHS | {"yes": True, "no": False, "y": True, "n": False, "x": True}
# Where annotation tools keep labels
KEYS = ("choices", "label", "labels", "name", *sorted(LABEL_NAMES), "result.value", "value")

Cells = list[Any]  # A data frame's column may hold anything.


def strings_in(cells: Iterable[object]) -> set[str]:
    with suppress(TypeError):  # Lists cannot be hashed.
        cells = set(cells)
    return {cell for cell in cells if type(cell) is str}


def unpacked(cells: Cells, path: Sequence[str], separator: str | None) -> Cells:
    """Turn each list or object, real or spelled out, into a label or a tuple of labels."""
    strings = {cell: cell.strip() for cell in strings_in(cells) if cell.strip() and separator != ""}
    # "[spam]" is a name, unless some cell shows that the brackets are those of lists.
    are_lists = all(cell[0] + cell[-1] in ("[]", "{}") for cell in strings.values())
    are_lists &= any(re.fullmatch(r".(.*,.*|[\d ]*).", cell) for cell in strings.values())
    literals = {cell: value for cell in strings if (value := _literal(strings[cell], are_lists)) is not None}
    if not (literals or path or any(issubclass(kind, (dict, *GROUPS)) for kind in set(map(type, cells)))):
        return cells
    literals |= {empty: [] for empty in ("[]", "()", "set()", "character(0)")}
    values = [literals.get(cell, cell) if type(cell) is str else cell for cell in cells]
    labels = [_labels_at(value, path) for value in values]
    if any(isinstance(item, dict) for value in values if isinstance(value, GROUPS) for item in value):
        labels = [None if label == () else label for label in labels]  # Nobody has annotated such a row.
    if path and all(map(is_absent, labels)):
        raise ArgumentError("label", f"names a path, {'.'.join(path)!r}, that no cell of its column has.")
    for row, label in enumerate(labels):
        if isinstance(label, dict) and not isinstance(cells[row], str):
            fix = "Give the path to the labels, with dots between the column and the keys."
            raise ArgumentError("label", f"holds {describe(label)} in {row_numbers([row])}. {fix}")
    return [cell if isinstance(label, dict) else label for cell, label in zip(cells, labels, strict=True)]


def from_column(
    cells: Cells, levels: Cells, separator: str | None, has_types: bool, say: Callable[[str], None]
) -> Labels | np.ndarray:
    """The labels of one column. Without `has_types`, its numbers and booleans are spelled as text."""
    if separator is None and (separator := _plain_separator(strings_in(cells))):
        say(f'Took {separator!r} to separate several labels; `label_sep=""` keeps them whole.')
    if separator:
        split = {cell: tuple(map(str.strip, cell.split(separator))) for cell in strings_in(cells)}
        if blank := sum(map(_is_blank, cells)):
            say(f"Took an empty cell for none of the labels, in {blank:,} of {len(cells):,} rows.")
        cells = [() if _is_blank(cell) else split.get(cell, cell) for cell in cells]
    return as_labels(cells if has_types and not separator else _typed(cells), "label", separator, levels)


def from_columns(columns: list[Cells], names: list[str], has_types: bool) -> Labels | np.ndarray:
    """The labels of several columns: one of 0s and 1s for each class, or else a label in each cell."""
    number = cache(_number)
    numbers = [[np.nan if _is_blank(cell) else number(cell) for cell in cells] for cells in columns]
    if len(with_repeats(names, 0)) == len(names) or any(None in column for column in numbers):
        rows = [_flat(filterfalse(_is_blank, row)) or None for row in zip(*columns, strict=True)]
        return as_labels(rows if has_types else _typed(rows), "label", ",")
    matrix = np.array(numbers, float).T
    matrix = matrix if (matrix == 0).any() else np.nan_to_num(matrix)  # Some mark only what applies.
    odd = ~np.isin(matrix, (0, 1)) & ~np.isnan(matrix)
    if (matrix[odd] % 1).any():
        return as_labels(pa.table(list(matrix.T), names), "label")
    if odd.any():
        found = f"{listing(map(int, np.unique(matrix[odd])))} in {row_numbers(np.flatnonzero(odd.any(1)))}"
        raise ArgumentError("label", f"must be columns of 0 and 1, but holds {found}. Drop such rows.")
    matrix[np.isnan(matrix).any(1)] = MISSING
    return Labels(matrix.astype(np.int8), tuple(names), ordered=True)


def _literal(cell: str, is_list: bool) -> object:
    """The list or object that a cell spells, as JSON, Python, NumPy or R prints it, or None."""
    if is_json(cell) or QUOTED_LIST.fullmatch(cell):
        spelled = cell if is_json(cell) else f"[{','.join(re.findall(QUOTED, cell))}]"  # NumPy has no commas.
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError):
                return parse(spelled)
    elif is_list:
        items = map(str.strip, cell[1:-1].split(None if re.fullmatch(r".[\d\s]*.", cell) else ","))
        return [int(match[1]) if (match := WHOLE_NUMBER.fullmatch(item)) else item for item in items if item]
    return None


def _labels_at(value: object, path: Sequence[str]) -> object:
    """Follow the path, and then the keys that labels are usually under. An object that is left holds none."""
    if isinstance(value, GROUPS):
        items = [item for item in (_labels_at(item, path) for item in value) if not is_absent(item)]
        unknown = next((item for item in items if isinstance(item, dict)), None)
        return unknown or (_flat(items) if items or not (path or len(value)) else None)
    if not isinstance(value, dict):
        return None if path else value
    are_flags = all(np.isscalar(item) and item in (0, 1) for item in value.values() if item is not None)
    if are_flags and not path and "label" not in value:
        return tuple(name for name in value if value[name])
    keys = path or next((keys for key in KEYS if (keys := key.split("."))[0] in value), ())
    return _labels_at(value.get(keys[0]), keys[1:]) if keys else value


def _flat(items: Iterable[object]) -> tuple[object, ...]:
    return tuple(label for item in items for label in (item if isinstance(item, tuple) else [item]))


def _is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else is_absent(cell)


def _number(cell: object) -> float | None:
    spelled = str(cell).strip().lower()
    return FLAGS.get(spelled, float(spelled.replace(",", ".")) if is_number(spelled) else None)


def _plain_separator(cells: set[str]) -> str | None:
    """Find a mark that joins labels which also stand alone, as in "joy", "fear" and "joy,fear"."""
    for mark in ",;|#":
        alone = {cell.strip() for cell in cells if mark not in cell.strip(mark)}
        joined = [cell for cell in cells if mark in cell.strip(mark) and not re.fullmatch(r"\d,5", cell)]
        parts = [part.strip() for cell in joined for part in cell.split(mark) if part.strip()]
        if (known := sum(part in alone for part in parts)) > 0.7 * len(parts):
            return mark
        if known:
            fix = f'`label_sep="{mark}"` splits them, and `label_sep=""` says that they are whole'
            warn(f"Labels such as {min(joined)!r} are each taken as one class. {fix}.")
    return None


def _typed(cells: Sequence[object]) -> Sequence[object]:
    """Turn the labels into integers or booleans if every one is plainly spelled so: "007" is a name."""
    strings = list(filter(str.strip, strings_in(_flat(distinct := set(cells)))))
    typed: dict[Any, Any] = {item: int(m[1]) for item in strings if (m := WHOLE_NUMBER.fullmatch(item))}
    typed = typed or {item: TRUTHS[item.lower()] for item in strings if item.lower() in TRUTHS}
    if len(typed) < len(strings) or not typed:
        return cells
    typed |= {cell: tuple(map(typed.get, cell, cell)) for cell in distinct if isinstance(cell, tuple)}
    return [typed.get(cell, cell) for cell in cells]
