"""Filtering one warning for a while. `catch_warnings` in two threads would leave the wrong filters behind."""

from __future__ import annotations

import contextlib
import uuid
import warnings
from collections.abc import Iterator
from typing import Literal


@contextlib.contextmanager
def filtered(action: Literal["ignore", "error"], message: str = "", module: str = "") -> Iterator[None]:
    """As `warnings.filterwarnings`. At the end it takes out its own filter, and touches no other."""
    pattern = f"{message}(?#{uuid.uuid4()})"  # equal filters would be merged
    filters: list = warnings.filters  # type: ignore[assignment]
    warnings.filterwarnings(action, pattern, module=module)
    try:
        yield
    finally:
        for entry in filters[:]:
            if getattr(entry[1], "pattern", None) == pattern:
                filters.remove(entry)
