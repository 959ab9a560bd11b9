"""How hot loops are compiled by Numba."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from numba import njit

R = TypeVar("R")

# Fused multiply-add, and no check for a division by zero, which would stop a loop from being vectorized.
_FLOATS = {"fastmath": {"contract"}, "error_model": "numpy"}


def _compiler(**options: object) -> Callable[[Callable[..., R]], Callable[..., R]]:
    def compiled(function: Callable[..., R]) -> Callable[..., R]:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # no folder can be written, so each process compiles for itself
            return njit(nogil=True, **options)(function)

    return compiled


kernel = _compiler()
float_kernel = _compiler(**_FLOATS)
fast_kernel = _compiler(fastmath=True)  # may also reorder sums

# For what only kernels call.
subroutine = njit
inlined = njit(inline="always")
float_inlined = njit(inline="always", **_FLOATS)
