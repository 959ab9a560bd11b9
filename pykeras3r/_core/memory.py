"""Keeping the allocators from holding memory that a job no longer needs."""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Iterator

import pyarrow as pa

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_unused() -> None:
    """Arrow and the C library each keep what any thread once needed, and neither can use the other's."""
    pa.default_memory_pool().release_unused()
    if _trim:
        _trim(0)


@contextlib.contextmanager
def system_allocator() -> Iterator[None]:
    """Arrow's own allocator takes some 30 MB for each new thread."""
    before = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(before)
