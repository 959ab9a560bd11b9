"""Argument checks, and the wording that their messages share."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, TypeAlias, TypeVar

from pykeras3r._core.errors import ArgumentError
from pykeras3r._core.spelling import spelling

T = TypeVar("T")

# Annotations that tell R how to read an argument.
Position: TypeAlias = Annotated[int, "counts from 0 in Python, and from 1 in R"]
Data: TypeAlias = Annotated[Any, "texts, rows of numbers, a table or a dataset, with labels or without"]
Targets: TypeAlias = Annotated[Any, "a label, several labels or a row of numbers for each text"]
TableColumns: TypeAlias = str | Position | Sequence[str | Position] | None


def describe(value: Any, argument: str | None = None) -> str:
    """A short, printable form of a value that a user gave, in that user's language."""
    text = spelling.get().value(value, argument)
    return text if len(text) <= 120 else f"{text[:116]} ..."


def listing(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, and how many follow."""
    values = list(values)
    shown = ", ".join(describe(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{('es' if noun[-1] == 's' else 's') * (count != 1)}"


def row_numbers(rows: Iterable[Any]) -> str:
    """Name rows as people count them, so that one message serves both languages."""
    numbers = [int(row) + 1 for row in rows]
    return f"row{'s' * (len(numbers) > 1)} {listing(numbers)} (counting from 1)"


def invalid(argument: str, rule: str, value: Any, fix: str = "") -> ArgumentError:
    """The error for an argument that breaks a rule."""
    return ArgumentError(argument, f"must be {rule}. Received: {describe(value, argument)}. {fix}".rstrip())


def whole(argument: str, value: Any, minimum: int = 1, maximum: int | None = None) -> int:
    """A whole number; 2.0 is one, 2.5 and True are not."""
    number: Any = value
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or number % 1 or number < minimum:
        raise invalid(argument, f"a whole number of at least {describe(minimum, argument)}", value)
    if maximum is not None and number > maximum:
        raise invalid(argument, f"at most {maximum:,}", value)
    return int(number)


def whole_or_none(argument: str, value: Any, minimum: int = 1, maximum: int | None = None) -> int | None:
    return None if value is None else whole(argument, value, minimum, maximum)


def share(argument: str, value: Any) -> float:
    """A number strictly between 0 and 1."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise invalid(argument, "a share between 0 and 1, such as 0.2", value)
    return float(value)


def one_of(argument: str, value: T, choices: Collection[Any]) -> T:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise invalid(argument, f"one of {listing(choices, 20)}", value)
    return value


def is_instance(value: Any, module: str, name: str) -> bool:
    """`isinstance` for a class of a library that is never imported just to ask."""
    kind: Any = sys.modules.get(module)
    for part in name.split("."):
        kind = getattr(kind, part, None)
    return kind is not None and isinstance(value, kind)
