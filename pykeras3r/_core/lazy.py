"""Importing a public name when it is first used, so that importing the package costs next to nothing."""

from __future__ import annotations

import ast
import functools
import importlib
import sys
from pathlib import Path
from typing import Any


def load_name(package: str, name: str) -> Any:
    if name not in _homes(package):
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    value = getattr(importlib.import_module(_homes(package)[name]), name)
    setattr(sys.modules[package], name, value)
    return value


@functools.cache
def _homes(package: str) -> dict[str, str]:
    """Each name's module, read from the imports that the package writes for type checkers."""
    nodes = ast.walk(ast.parse(Path(str(sys.modules[package].__file__)).read_bytes()))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}
