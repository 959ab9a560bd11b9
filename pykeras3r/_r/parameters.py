"""What each argument of a function takes, from its annotation."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pykeras3r._core.checks import Data, Position, Targets


class Parameter:
    """An argument's name, and the members of the union that is its type."""

    def __init__(self, name: str, hint: object = Any) -> None:
        self.name, self.types = name, _members(hint)

    def takes(self, kind: object) -> bool:
        """`Sequence` stands for any `Sequence[...]`, and `Mapping` for `dict` too."""
        return any(kind in (member, _origin(member)) for member in self.types)

    def takes_only(self, kind: object) -> bool:
        return {_origin(member) or member for member in self.types} - {NoneType} == {kind}

    @property
    def is_open(self) -> bool:
        """Whether the function itself finds out what it was given."""
        return any(map(self.takes, (Any, Data, Targets)))

    def as_callback(self) -> tuple[bool, Parameter]:
        """For a function given here: whether its first argument is a position, and its result."""
        forms = (get_args(member) for member in self.types if get_origin(member) is Callable)
        arguments, result = next(forms, (..., Any))
        return isinstance(arguments, list) and arguments[:1] == [Position], Parameter(
            f"{self.name}()", result
        )


class Parameters:
    """Those of one function, by name."""

    def __init__(self, function: Callable[..., object]) -> None:
        declared = inspect.signature(function).parameters.values()
        # Without the result's type, which may name pandas, and so would need it imported.
        annotations = {p.name: p.annotation for p in declared if p.annotation is not p.empty}
        scope = inspect.unwrap(function).__globals__
        hints = get_type_hints(SimpleNamespace(__annotations__=annotations), scope, include_extras=True)
        self._others = next((hints.get(p.name, Any) for p in declared if p.kind is p.VAR_KEYWORD), Any)
        # Keras's layers take `input_shape` among their other keywords.
        self._hints = {"input_shape": Sequence[int | None]} | hints
        self.positions = {name for name in hints if self[name].takes(Position)}

    def __getitem__(self, name: str) -> Parameter:
        return Parameter(name, self._hints.get(name, self._others))


parameters_of = functools.cache(Parameters)


def _members(hint: Any) -> list[object]:
    if get_origin(hint) in (Union, UnionType):
        return [member for part in get_args(hint) for member in _members(part)]
    return [Literal[value] for value in get_args(hint)] if get_origin(hint) is Literal else [hint]


def _origin(hint: object) -> object:
    return Mapping if get_origin(hint) is dict else get_origin(hint)
