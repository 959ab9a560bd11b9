"""Importing a public name when it is first used, so that importing the package costs next to nothing."""

from __future__ import annotations

import functools
import importlib
import re
import sys
from typing import Any

_PACKAGE = "pykeras3r"


def load_name(name: str) -> object:
    if name == "__all__":
        return functions()
    if name not in _homes():
        raise AttributeError(f"module {_PACKAGE!r} has no attribute {name!r}")
    value = getattr(importlib.import_module(_homes()[name], _PACKAGE), name)
    if name.islower():
        value.__module__ = _PACKAGE  # what a pickle of the function will name
    setattr(sys.modules[_PACKAGE], name, value)
    return value


def functions() -> list[str]:
    return [name for name in _homes() if name.islower()]


@functools.cache
def _homes() -> dict[str, str]:
    """Each name's module, read from the imports that the package writes for type checkers."""
    loader: Any = sys.modules[_PACKAGE].__loader__
    return {
        name: home for home, name in re.findall(r"from (\.\S+) import (\w+)", loader.get_source(_PACKAGE))
    }
