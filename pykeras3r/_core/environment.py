"""Giving a library its own settings while it starts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping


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
