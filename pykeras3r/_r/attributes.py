"""An object's attributes, as R's `$` reads, writes and completes them."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from pykeras3r._core.checks import describe, listing
from pykeras3r._core.errors import InputError


def names(object: Any) -> list[str]:
    """Without methods, since R has verbs for those."""
    public = [name for name in dir(object) if not name.startswith("_")]
    return [name for name in public if not callable(getattr(type(object), name, None))]


def read(object: Any, name: str) -> Any:
    if not (isinstance(name, str) and hasattr(object, name)):
        kind = type(object).__name__
        raise InputError(f"A {kind} has no {describe(name)}. It has {listing(names(object), 30)}.")
    return getattr(object, name)


def write(object: Any, name: str, value: Mapping[str, Any] | Any) -> None:
    old = read(object, name)
    # After `model$layers[[1]]$trainable <- FALSE`, R also assigns the list that it read.
    if (new := _merged(value, old)) is not old:
        setattr(object, name, new)


def _merged(new: Any, old: Any) -> Any:
    """`new`, with `...` for what R left alone. Where R's types are ambiguous, `old` decides."""
    new = new.to_pylist() if isinstance(new, pa.Array) else new
    if new is ...:
        return old
    if isinstance(old, Mapping) and (isinstance(new, dict) or (isinstance(new, list) and not new)):
        keys = {str(key): key for key in old}
        return {keys.get(name, name): _merged(new[name], old.get(keys.get(name))) for name in new}
    if isinstance(old, list | tuple | np.ndarray) and isinstance(new, str | int | float):
        new = [new]
    if (
        isinstance(old, list)
        and isinstance(new, list)
        and len(new) == len(old)
        and all(map(operator.is_, new, old))
    ):
        return old
    if isinstance(old, np.ndarray) and isinstance(new, list):
        return np.array(new)
    return float(new) if isinstance(old, float) and type(new) is int else new
