"""Other libraries: whether one is installed, and its own settings while it starts."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping

from pykeras3r._core.errors import MissingPackageError


@contextlib.contextmanager
def with_defaults(variables: Mapping[str, str]) -> Iterator[None]:
    """Set those that the user has not, and take them out again."""
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def check_installed(package: str, user: str) -> None:
    if not importlib.util.find_spec(package):
        raise MissingPackageError(
            f"{user} needs the package {package}, which is not installed. "
            f"Run: {sys.executable} -m pip install {package}"
        )
