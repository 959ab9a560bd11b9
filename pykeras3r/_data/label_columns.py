"""The texts and labels of a table, found and checked in the same way for a file and for a data frame."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core import limits
from pykeras3r._core.checks import describe, invalid, listing, row_numbers
from pykeras3r._core.console import warn
from pykeras3r._core.errors import InputError
from pykeras3r._core.texts import Texts
from pykeras3r._data.column_names import is_json, is_number, plain_name
from pykeras3r._data.columns import Chosen, find_labels, infer_labels
from pykeras3r._data.inputs import Input, Wanted
from pykeras3r._data.label_cells import from_column, from_columns, strings_in, unpacked
from pykeras3r._data.label_input import values_and_levels
from pykeras3r._data.labels import Labels, merge_names

ERROR_VALUE = re.compile(r"#(N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|ERROR!)")


class Columns(Protocol):
    """A table that hands over its columns some rows at a time."""

    source: str
    names: list[str]
    has_types: bool  # whether it tells the string "1" from the number

    def sample(self) -> pa.RecordBatch: ...
    def texts(self, position: int) -> Iterator[Texts]: ...
    def batches(self, positions: Sequence[int]) -> Iterator[Sequence[object]]: ...


def labelled_columns(
    table: Columns, wanted: Wanted, label: Chosen, separator: str | None, say: Callable[[str], None]
) -> tuple[list[Input], list[str], Labels | np.ndarray | None]:
    """Return the columns that a model reads, the names of the label columns, and the labels."""
    if not isinstance(separator, str | None):
        raise invalid("label_sep", 'a string, such as ","', separator)
    names, source, columns = table.names, table.source, find_labels(table.names, label, table.source)
    inputs = wanted.find(names, table.sample, source, *(at for at, _ in columns))
    positions = [each.position for each in inputs]
    columns = infer_labels(names, table.sample, source, *positions) if label is None else columns
    for at in (at for at in positions if (at, ()) in columns):
        raise invalid("label", f"another column than the texts or a feature, {describe(names[at])}", label)
    if not columns:
        return inputs, [], None
    pieces = (texts for each in inputs if each.is_text for texts in table.texts(each.position))
    if not any(pc.max(pc.binary_length(texts)).as_py() or not len(texts) for texts in pieces):
        raise InputError(f"The column {names[positions[0]]!r} of {source} is empty. Fill it, or give `text`.")
    label_names = [".".join([names[at], *path]) for at, path in columns]
    cells, levels = _read(table, [at for at, _ in columns])
    cells = [unpacked(column, path, separator) for column, (_, path) in zip(cells, columns, strict=True)]
    if len(cells) > 1:
        labels = from_columns(cells, label_names, table.has_types)
    else:
        labels = from_column(cells[0], levels, separator, table.has_types, say)
    if isinstance(labels, Labels):
        _check_odd_classes(labels, names if len(cells) == 1 else [], table)
        if len(inputs) == 1:  # other columns may well tell equal texts apart
            _check_contradictions(labels, table.texts(positions[0]), source)
    return inputs, label_names, labels


def _read(table: Columns, positions: list[int]) -> tuple[list[list[object]], list[object]]:
    """Each column's cells, with a spreadsheet's error values missing, and the levels of a categorical."""
    cells: list[list[object]] = [[] for _ in positions]
    levels: dict[object, None] = {}
    strings: dict[str, str | None] = {}  # Each is held once.
    for batch in table.batches(positions):
        for place, held in enumerate(cells):
            values, its_levels = values_and_levels(batch[place], "label")
            levels |= dict.fromkeys(its_levels or ())
            for new in strings_in(values).difference(strings):
                strings[new] = None if ERROR_VALUE.fullmatch(new) else new
                if strings[new] is None:
                    row = len(held) + [type(value) is str and value == new for value in values].index(True)
                    warn(f"{table.source} has the error value {new!r} in {row_numbers([row])}: no label.")
            held += [strings[value] if type(value) is str else value for value in values]
        if len(strings) > 50 * limits.CLASSES:
            merge_names(strings)  # Refuses, before a column of texts fills the memory.
    return cells, [level for level in levels if not ERROR_VALUE.fullmatch(str(level))]


def _check_odd_classes(labels: Labels, column_names: Sequence[str], table: Columns) -> None:
    """Name the rows whose label does not look like its fellows, as that of a total or a header does not."""
    counts, names, codes = labels.counts(), list(map(str, labels.names)), labels.codes
    rare = np.flatnonzero((counts > 0) & (counts <= max(1, len(labels) // 20))).tolist()
    columns, absent = set(map(plain_name, column_names)), "" if table.has_types else "NA"  # as R writes it
    odd = {at for at in rare if plain_name(names[at]) in columns}
    odd |= {at for at, name in enumerate(names) if is_json(name) or name == absent}
    lone = set() if labels.multi_label else set(np.flatnonzero(counts == 1).tolist())
    at_ends = lone and lone & {codes[0], codes[-1]}
    others = [is_number(name) for at, name in enumerate(names) if counts[at] and at not in at_ends | odd]
    if len(others) > 1:  # Where many classes are lone, it takes more: a number among names, or the reverse.
        odd |= {at for at in at_ends if lone <= at_ends | odd or is_number(names[at]) not in others}
    if odd:
        rows = (codes[:, sorted(odd)] > 0).any(1) if labels.multi_label else np.isin(codes, list(odd))
        warn(
            f"In {table.source}, the label of {row_numbers(np.flatnonzero(rows))} is unlike the others: "
            f"{listing(labels.names[at] for at in sorted(odd))}. Drop a header, a total or a missing label."
        )


def _check_contradictions(labels: Labels, pieces: Iterator[Texts], source: str) -> None:
    """Look for the first texts further on. If most come with other labels, the rows mean something else."""
    first, found = None, [np.zeros(0, int)]
    for texts in islice(pieces, 16):
        first = texts[:200].drop_null().unique() if first is None else first
        found.append(pc.index_in(texts, first).fill_null(-1).to_numpy())
    which = np.concatenate(found)
    rows = np.flatnonzero((which >= 0) & ~labels.missing[: len(which)])
    counts = np.bincount(np.unique(np.column_stack([which[rows], labels.codes[rows]]), axis=0)[:, 0])
    if len(counts) > 1 and np.mean(counts > 1) > 0.5:
        warn(
            f"In {source}, most texts come more than once with contradicting labels, as in "
            f"{row_numbers(np.flatnonzero(which == counts.argmax()))}. If another column says which labels "
            "hold, keep only those rows. If all hold, give each text one row with a list of its labels."
        )
