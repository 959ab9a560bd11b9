"""Class labels that keep their names, and the rule for when two names are the same class."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from pykeras3r._core import limits
from pykeras3r._core.checks import listing, row_numbers
from pykeras3r._core.console import warn
from pykeras3r._core.errors import ArgumentError, InputError

Name: TypeAlias = str | int | bool
MISSING = -1


def class_key(name: Name) -> str:
    """Names with one key are one class: "spam" and "Spam ", or "1", 1 and 1.0."""
    key = unicodedata.normalize("NFC", str(name).strip().casefold())
    return re.sub(r"^(-?\d+)\.0+$", r"\1", key)


def in_order(names: Iterable[Name]) -> list[Name]:
    """Numbers by value, however they are spelled; other names by code point."""
    names = list(names)
    if all(re.fullmatch(r"-?[0-9]{1,18}", class_key(name)) for name in names):
        return sorted(names, key=lambda name: int(class_key(name)))
    return sorted(names, key=str)


def merge_names(names: Iterable[Name]) -> list[Name]:
    """One name for each class: the first spelling, without spaces round it."""
    spellings: dict[str, dict[Name, None]] = {}
    for name in names:
        spellings.setdefault(class_key(name), {})[name] = None
    if len(spellings) > limits.CLASSES:
        raise InputError(
            f"The labels have {len(spellings):,} different values, past the limit of {limits.CLASSES:,} "
            "classes. Check that the labels are not the texts or their ids."
        )
    merged = []
    for first, *others in spellings.values():
        merged.append(unicodedata.normalize("NFC", first.strip()) if isinstance(first, str) else first)
        if isinstance(first, str) and any(isinstance(other, str) for other in others):
            warn(f"The labels {listing([first, *others])} are taken as one class, {merged[-1]!r}.")
    return merged


@dataclass(frozen=True, eq=False)
class Labels:
    """`codes` holds a position in `names` for each row, or for multi-label data a row of 0s and 1s.

    A missing label is MISSING, in the whole row if there are several.
    """

    codes: np.ndarray
    names: tuple[Name, ...]
    ordered: bool = False  # whether the order of `names` was given, as by a factor's levels
    whole: bool = True  # False if other rows of the same dataset may have other names
    mode: str = "int"  # how iterating shows them: "int", "binary" or "categorical"

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | np.ndarray) -> Labels:
        return replace(self, codes=self.codes[rows])

    @property
    def multi_label(self) -> bool:
        return self.codes.ndim == 2

    @property
    def are_numbers(self) -> bool:
        return all(type(name) is int for name in self.names)

    @property
    def missing(self) -> np.ndarray:
        return (self.codes == MISSING).any(1) if self.multi_label else self.codes == MISSING

    def counts(self) -> np.ndarray:
        """The rows of each class."""
        if self.multi_label:
            return (self.codes > 0).sum(0)
        return np.bincount(self.codes[self.codes != MISSING], minlength=len(self.names))

    def used_names(self) -> list[Name]:
        return [name for name, count in zip(self.names, self.counts(), strict=True) if count]

    def check_complete(self, argument: str) -> None:
        if (missing := self.missing).any():
            raise ArgumentError(
                argument, f"has no label in {row_numbers(np.flatnonzero(missing))}. Label or drop such rows."
            )

    def recode(self, names: Sequence[Name], owner: str = "the model") -> Labels:
        """The same labels as positions in `names`, matched by name."""
        position = {class_key(name): index for index, name in enumerate(names)}
        if unseen := [name for name in self.used_names() if class_key(name) not in position]:
            raise InputError(
                f"The labels {listing(unseen)} are not among the classes of {owner}: {listing(names)}. "
                "Rename or drop their rows, or train a new model on all the classes."
            )
        moved = np.array(
            [*(position.get(class_key(name), MISSING) for name in self.names), MISSING], np.int32
        )
        if not self.multi_label:
            return replace(self, codes=moved[self.codes], names=tuple(names), whole=True)
        codes = np.zeros((len(self), len(names)), np.int8)
        rows, columns = np.nonzero(self.codes > 0)
        codes[rows, moved[columns]] = 1
        codes[self.missing] = MISSING
        return replace(self, codes=codes, names=tuple(names), whole=True)

    def indicators(self) -> np.ndarray:
        """A row of 0s and 1s for each row."""
        if self.multi_label:
            return self.codes
        return (self.codes[:, None] == np.arange(len(self.names))).astype(np.int8)

    def numbers(self) -> np.ndarray:
        """What iterating gives: integer labels as they are, others as positions in `names`."""
        if self.multi_label or self.mode == "categorical":
            return self.indicators().astype(np.float32)
        if self.mode == "binary":
            return self.codes.astype(np.float32)[:, None]
        values = np.array(self.names if self.are_numbers else range(len(self.names)), np.int64)
        return (np.append(values, np.nan) if self.missing.any() else values)[self.codes]

    def values(self) -> np.ndarray:
        """Each row's name, or list of names; None where it is missing."""
        names = np.array([*self.names, None], object)
        if not self.multi_label:
            return names[self.codes]
        rows = (None if MISSING in row else names[:-1][row > 0].tolist() for row in self.codes)
        return np.fromiter(rows, object, len(self))


def shared_names(parts: Sequence[Labels]) -> list[Name]:
    """The classes of all the parts together."""
    names = merge_names(name for names in dict.fromkeys(part.names for part in parts) for name in names)
    return names if any(part.ordered for part in parts) else in_order(names)


def concatenate_labels(parts: Sequence[Labels]) -> Labels:
    if any(part.names != parts[0].names for part in parts):
        names = shared_names(parts)
        parts = [part.recode(names) for part in parts]
    if any(part.multi_label for part in parts):
        parts = [replace(p, codes=np.where(p.missing[:, None], MISSING, p.indicators())) for p in parts]
    return replace(parts[0], codes=np.concatenate([part.codes for part in parts]))
