"""The one form of our pickles: a version, a registered name, and plain data. So classes are free to move."""

from __future__ import annotations

from typing import Any, Self, TypeAlias

from pykeras3r._core import registry
from pykeras3r._core.errors import InputError

State: TypeAlias = dict[str, Any]
VERSION = 2


class Pickled:
    """By default the state is the attributes, which are then the constructor's arguments."""

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (VERSION, registry.name_of(registry.PICKLED, self), self.state())


def restore(version: int, kind: str, state: State) -> object:
    """Stored pickles call this function by its module and name, so both must stay."""
    if version > VERSION:
        raise InputError(
            f"This {kind} was pickled by a newer release, in format {version}. Upgrade pykeras3r."
        )
    return registry.find(registry.PICKLED, kind).from_state(state)
