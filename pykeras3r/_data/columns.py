"""Choose the text and label columns of a file or a frame: by name, by position, or where it is plain."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Real

import pyarrow as pa

from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.errors import InputError
from pykeras3r._data.column_names import (
    LABEL_NAMES,
    TEXT_NAMES,
    is_id_name,
    is_number,
    is_prose,
    plain_name,
    repeated_share,
    unnamed,
)

Column = str | int
MAX_LISTED = 30


def find_column(names: Sequence[str], column: Column, argument: str, source: str) -> int:
    """Return the position of the column that `argument` names or numbers."""
    if isinstance(column, str):
        found = [position for position, name in enumerate(names) if name == column] or [
            position for position, name in enumerate(names) if plain_name(name) == plain_name(column)
        ]
        if len(found) > 1:
            raise InputError(
                f"{source} has {len(found)} columns named {column!r}. Give `{argument}` as a position."
            )
        if found:
            return found[0]
    elif (
        isinstance(column, Real) and not isinstance(column, bool) and column in range(-len(names), len(names))
    ):
        return int(column) % len(names)
    raise invalid(argument, f"the name or position of a column of {source}: {listed(names)}", column)


def as_columns(columns: Column | Iterable[Column] | None) -> list[Column]:
    """Return one column, several or none as a list."""
    if columns is None:
        return []
    return list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]


def choose_text(
    names: Sequence[str],
    sample: Callable[[], pa.RecordBatch],
    source: str,
    text: Column | None,
    learned: str | None,
) -> int:
    """Return the column that the user names, or else the one that a model has `learned` from."""
    if text is not None:
        return find_column(names, text, "text", source)
    if len(names) == 1:
        return 0
    if learned is None:
        return infer_text(sample(), source)
    # A name such as V2 is only a position, which means nothing in another table.
    if plain_name(learned) in map(plain_name, names) and learned not in map(unnamed, range(len(names))):
        return find_column(names, learned, "text", source)
    values = _values(sample())
    worded = [
        at for at, name in enumerate(names) if not (is_id_name(name) or _last_word(name) in LABEL_NAMES)
    ]
    worded = [
        at for at in worded if _last_word(names[at]) in TEXT_NAMES or not all(map(is_number, values[at]))
    ]
    return _only_one(
        [at for at in worded if is_prose(values[at]) or _last_word(names[at]) in TEXT_NAMES],
        worded,
        failure=f"The model learned from the column {learned!r}, which {source} lacks. "
        f"Give `text`, one of: {listed(names)}.",
    )


def infer_text(sample: pa.RecordBatch, source: str, label: int | None = None) -> int:
    """Return the position of the only column that plainly holds the texts."""
    names, values = sample.schema.names, _values(sample)
    candidates = [
        position
        for position, cells in enumerate(values)
        if position != label and not pa.types.is_nested(sample.schema.types[position])
    ]
    worded = [position for position in candidates if not all(map(is_number, values[position]))]
    worded = [position for position in worded if not is_id_name(names[position])] or candidates
    prose = [position for position in worded if is_prose(values[position])]
    return _only_one(
        [position for position in candidates if plain_name(names[position]) == "text"],
        [position for position in prose or worded if _last_word(names[position]) in TEXT_NAMES],
        [position for position in prose if not _is_label(names[position], values[position])],
        prose,
        [position for position in worded if not _is_label(names[position], values[position])],
        worded,
        failure=f"It is not plain where {source} has its texts. Give `text`, one of: {listed(names)}.",
    )


def infer_label(sample: pa.RecordBatch, source: str, text: int) -> int | None:
    """Return the position of the only column that plainly holds labels, or None if there are only ids."""
    names, values = sample.schema.names, _values(sample)
    others = [position for position in range(len(names)) if position != text]
    named = [position for position in others if _last_word(names[position]) in LABEL_NAMES]
    candidates = [
        position
        for position in others
        if 2 * len(values[position]) > len(sample) and not _is_id(position, names[position], values[position])
    ]
    if not named and not candidates:
        return None
    return _only_one(
        [position for position in others if plain_name(names[position]) in ("label", "labels")],
        named,
        [position for position in candidates if repeated_share(values[position]) > 0.5],
        [position for position in candidates if not is_prose(values[position])],
        failure=f"It is not plain where {source} has its labels. Give `label`, one of: {listed(names)}.",
    )


def listed(names: Sequence[str]) -> str:
    return listing(names, MAX_LISTED) or "(it has no columns)"


def _only_one(*tiers: list[int], failure: str) -> int:
    """Return the column of the first tier that has any, if it has no rival there."""
    positions = next((tier for tier in tiers if tier), [])
    if len(positions) != 1:
        raise InputError(failure)
    return positions[0]


def _values(sample: pa.RecordBatch) -> list[list[str]]:
    return [[str(cell) for cell in column.to_pylist() if cell not in (None, "")] for column in sample.columns]


def _last_word(name: str) -> str:
    return plain_name(name).replace("_", " ").replace(".", " ").rpartition(" ")[2]


def _is_label(name: str, cells: list[str]) -> bool:
    return _last_word(name) in LABEL_NAMES or repeated_share(cells) > 0.5


def _is_id(position: int, name: str, cells: list[str]) -> bool:
    if len(set(cells)) < len(cells):
        return is_id_name(name)
    row_numbers = position == 0 and name in ("", unnamed(0)) and len(cells) > 2 and all(map(is_number, cells))
    return is_id_name(name) or row_numbers or (len(cells) > 50 and not is_prose(cells))
