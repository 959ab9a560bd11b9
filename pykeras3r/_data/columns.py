"""Choose the text and label columns of any table: by name, by position, or where it is plain."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from numbers import Real

import pyarrow as pa

from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._data import column_names
from pykeras3r._data.column_names import holds_ids, is_prose, last_word, plain_name, unnamed, unnumbered

Column = str | int
Chosen = Column | Iterable[Column] | None
Sampler = Callable[[], pa.RecordBatch]  # Some rows of a table, fetched only if the names do not tell enough.
LabelColumn = tuple[int, tuple[str, ...]]  # A position, and the keys that lead to labels inside its cells.


class Learned(str):
    """The column that a model learned from, as `text`. Unlike one that the user names, it may be absent."""


def find_column(names: Sequence[str], column: Column, argument: str, source: str) -> int:
    """Return the position of the column that `argument` names or numbers."""
    found = named(names, column) if isinstance(column, str) else []
    if len(found) > 1:
        raise invalid(argument, f"a position: {source} has {len(found)} columns named {column!r}", column)
    if isinstance(column, Real) and not isinstance(column, bool) and column in range(-len(names), len(names)):
        return int(column) % len(names)
    if not found:
        raise invalid(argument, f"the name or position of a column of {source}: {listing(names, 30)}", column)
    return found[0]


def find_columns(names: Sequence[str], columns: Chosen, source: str) -> list[int]:
    kept = list(dict.fromkeys(find_column(names, column, "keep", source) for column in as_columns(columns)))
    if len({names[at] for at in kept}) < len(kept):
        raise ArgumentError("keep", f"asks for two columns of one name. Rename one in {source}.")
    return kept


def as_columns(columns: Chosen) -> list[Column]:
    """Return one column, several or none as a list."""
    if columns is None or columns is False:
        return []
    return list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]


def choose_text(names: Sequence[str], sample: Sampler, source: str, text: Column | None, *labels: int) -> int:
    """Return the column that the user names, that a model has learned from, or that plainly has texts."""
    text, learned = (None, str(text)) if isinstance(text, Learned) else (text, "")
    if text is not None or len(names) == 1:
        return find_column(names, 0 if text is None else text, "text", source)
    # A name such as V2 is only a position, which means nothing in another table.
    if set(named(names, learned or "text")) - set(labels) and learned not in map(unnamed, range(len(names))):
        return find_column(names, learned or "text", "text", source)
    cells, free = cache(partial(_cells, sample())), [at for at in range(len(names)) if at not in labels]
    by_name = {at for at in free if last_word(names[at]) in column_names.TEXT_NAMES}
    free = [at for at in free if last_word(names[at]) not in column_names.LABEL_NAMES]
    free = [at for at in free if not column_names.is_id_name(names[at])]
    worded = {at for at in free if not all(map(column_names.is_no_text, cells(at) or [""]))}
    prose = {at for at in worded if is_prose(cells(at))}
    varied = {at for at in worded if cells(at) and column_names.repeated_share(cells(at)) <= 0.5}
    failure = f"Give `text`, one of: {listing(names, 30)}."
    if learned:
        failure = f"The model learned from the column {learned!r}, which {source} lacks. {failure}"
        return _only_one(failure, prose | (by_name & worded), worded, by_name)
    empty = {at for at in by_name if not cells(at)}  # That is then the error, and no reason to take another.
    spelled = {at for at in free if not all(map(column_names.is_coded, cells(at)))}
    tiers = prose & by_name, empty, prose & varied, prose, by_name & worded, varied, worded, by_name, spelled
    return _only_one(f"It is not plain where {source} has its texts. {failure}", *tiers)


def text_columns(names: Sequence[str], sample: Sampler, source: str, among: Sequence[int]) -> list[int]:
    """Return those of some columns that hold texts rather than features: at least one."""
    rows = sample()
    worded = {at: cells for at in among if not all(map(column_names.is_no_text, cells := _cells(rows, at)))}
    texts = [
        at
        for at, cells in worded.items()
        if is_prose(cells) or last_word(names[at]) in column_names.TEXT_NAMES
    ]
    others = (at for at in range(len(names)) if at not in among)
    return texts or [choose_text(names, lambda: rows, source, None, *others)]


def find_labels(names: Sequence[str], label: Chosen, source: str) -> list[LabelColumn]:
    """Return the columns that `label` names. A name stands for all its repeats, and may go on as a path."""
    columns: list[LabelColumn] = []
    for column in as_columns(label):
        keys = column.split(".") if isinstance(column, str) else []
        for count in range(len(keys), 0, -1):
            if found := named(names, ".".join(keys[:count])):
                columns += [(at, tuple(keys[count:])) for at in with_repeats(names, found[0])]
                break
        else:
            columns.append((find_column(names, column, "label", source), ()))
    return list(dict.fromkeys(columns))


def infer_labels(names: Sequence[str], sample: Sampler, source: str, *inputs: int) -> list[LabelColumn]:
    """Return the only column that plainly holds labels, with its repeats, or none if there are only ids."""
    others = {unnumbered(names[at]): at for at in reversed(range(len(names))) if at not in inputs}.values()
    if by_name := {at for at in others if last_word(names[at]) in column_names.LABEL_NAMES}:
        best = {at for at in by_name if unnumbered(plain_name(names[at])) in ("label", "labels")}
        likely = {
            at for at in by_name if not any(names[at].startswith(f"{names[outer]}.") for outer in by_name)
        }
    else:
        cells, half = cache(partial(_cells, rows := sample())), len(rows) / 2
        filled = {at for at in others if len(cells(at)) > half and not holds_ids(names[at], cells(at))}
        if not filled:
            return []
        best = {at for at in filled if column_names.repeated_share(cells(at)) > 0.5}
        likely = {at for at in filled if not is_prose(cells(at))}
    failure = f"It is not plain where {source} has its labels. Give `label`, one of: {listing(names, 30)}."
    return [(at, ()) for at in with_repeats(names, _only_one(failure, best, likely)) if at not in inputs]


def named(names: Sequence[str], column: str) -> list[int]:
    """The columns of that very name, or else of one that looks the same."""
    exact = [at for at, name in enumerate(names) if name == column]
    return exact or [at for at, name in enumerate(names) if plain_name(name) == plain_name(column)]


def with_repeats(names: Sequence[str], position: int) -> list[int]:
    """The columns of one name. pandas calls the second "label.1", and readr "label...3"."""
    name = unnumbered(names[position]) if "..." in names[position] else names[position]
    return [at for at, other in enumerate(names) if name in (other, unnumbered(other))]


def _only_one(failure: str, *tiers: set[int]) -> int:
    """Return the column of the first tier that has any, if it has no rival there."""
    if len(positions := next(filter(None, tiers), set())) != 1:
        raise InputError(failure)
    return positions.pop()


def _cells(sample: pa.RecordBatch, position: int) -> list[str]:
    """A column's cells that are not blank, as strings."""
    try:
        return [cell for value in sample[position].drop_null().to_pylist() if (cell := str(value).strip())]
    except (ValueError, OverflowError):  # What Python cannot hold is an error only in a column that is used.
        return []
