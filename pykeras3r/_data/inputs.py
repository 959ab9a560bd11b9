"""Which columns of a table a model reads: those that the user names, or those that it learned from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import counted, describe, invalid, listing
from pykeras3r._core.errors import ArgumentError, InputError
from pykeras3r._core.texts import Texts, as_texts, utf8
from pykeras3r._data.columns import (
    Chosen,
    Column,
    Learned,
    Sampler,
    as_columns,
    choose_text,
    find_column,
    named,
)
from pykeras3r._data.features import as_cells, hashes_of


class Input(NamedTuple):
    name: str  # that the model has for it
    position: int
    is_text: bool


class Wanted(NamedTuple):
    text: Chosen = None
    features: Chosen = None
    learned: Mapping[str, bool] = {}  # a model's columns, and whether each holds texts
    takes_texts: bool = True  # if not, a table is rows of numbers
    is_open: bool = False  # whether the model may learn from other columns instead

    @property
    def names_columns(self) -> bool:
        return self.text is not None or self.features is not None

    @property
    def asked(self) -> list[Column]:
        """The names that help to find a file's header."""
        given = [*as_columns(self.text), *as_columns(self.features)]
        if len(self.learned) > 1:
            given += self.learned
        elif self.text is None:
            given += map(Learned, self.learned)
        return given + [part for each in given if type(each) is str for part in each.split(",")]

    def find(self, names: Sequence[str], sample: Sampler, source: str, *labels: int) -> list[Input]:
        """The texts come first."""
        texts = _positions(names, self.text, "text", source)
        features = _positions(names, self.features, "features", source)
        if len(self.learned) > 1:
            found = [*self._own(names, texts, True, source), *self._own(names, features, False, source)]
            if len(positions := {each.position: each for each in found}) < len(found):
                twin = next(each for each in found if positions[each.position] != each)
                raise InputError(
                    f"The column {describe(names[twin.position])} of {source} would stand for both "
                    f"{describe(twin.name)} and {describe(positions[twin.position].name)}. Give each its own."
                )
            return found
        if self.learned and (features or len(texts) > 1):
            argument, given = ("features", self.features) if features else ("text", self.text)
            rule = "left out" if features else "one column"
            raise invalid(argument, f"{rule}, since the model learned from one column of texts", given)
        texts = texts or [choose_text(names, sample, source, Learned(*self.learned), *labels, *features)]
        found = [Input(names[at], at, at in texts) for at in (*texts, *features)]
        if twice := [each.name for at, each in enumerate(found) if each.name in (n for n, *_ in found[:at])]:
            raise InputError(f"`text` and `features` name {describe(twice[0])} twice. Give each name once.")
        return found

    def _own(self, names: Sequence[str], given: list[int], is_text: bool, source: str) -> list[Input]:
        """The model's columns of one kind. Those given under other names stand for them in order."""
        argument = "text" if is_text else "features"
        own = [name for name, holds_texts in self.learned.items() if holds_texts == is_text]
        if not given:
            check_has(self.learned, own, names, source)
            return [Input(name, find_column(names, name, argument, source), is_text) for name in own]
        if not len(given) == len(set(given)) == len(own):
            raise ArgumentError(
                argument,
                f"must be {counted(len(own), 'column')}, as the model learned from ({listing(own, 30)}). "
                f"Received: {listing((names[at] for at in given), 30)}.",
            )
        same = {name: at for name in own for at in named(names, name) if at in given}
        others = (at for at in given if at not in same.values())
        return [Input(name, same[name] if name in same else next(others), is_text) for name in own]


def check_has(learned: Iterable[str], needed: Iterable[str], names: Sequence[str], source: str) -> None:
    if lacking := [name for name in needed if not named(names, name)]:
        raise InputError(
            f"The model learned from the columns {listing(learned, 30)}, and {source} lacks "
            f"{listing(lacking, 30)}. Give a table that has them all, if only with missing values."
        )


def input_columns(
    inputs: Sequence[Input], columns: Iterable[object], texts: Callable[[object, str], Texts] = as_texts
) -> dict[str, pa.Array]:
    """The table's `columns` for these inputs, as rows hold them."""
    found = {
        name: texts(column, name or "text") if is_text else as_cells(column, name)
        for (name, _, is_text), column in zip(inputs, columns, strict=False)
    }
    if len(found) < 2:
        return found
    # A row of blanks is missing, whether its table writes them as nulls, as empty strings or as NaN.
    blank = np.logical_and.reduce([np.diff(utf8(found[i.name])[1]) == 0 for i in inputs if i.is_text])
    if not blank.any():
        return found
    blank = np.logical_and.reduce([blank, *(hashes_of(found[i.name]) == 0 for i in inputs if not i.is_text)])
    rows = pa.array(np.arange(len(blank)), mask=blank)
    return {name: column.take(rows) for name, column in found.items()}


def _positions(names: Sequence[str], columns: Chosen, argument: str, source: str) -> list[int]:
    """A string that is no name may be several, with commas between them, as the command is given them."""
    found: list[Column] = []
    for column in as_columns(columns):
        parts = column.split(",") if isinstance(column, str) and not named(names, column) else []
        found += parts if any(named(names, part) for part in parts) else [column]
    return [find_column(names, column, argument, source) for column in found]
