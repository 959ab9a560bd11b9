"""Arrays of numbers, described for R/from-python.R."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from pykeras3r._core.threads import in_parallel
from pykeras3r._r.values import Described

LARGEST_INTEGER = 2**31 - 1
_NA_REAL = np.array(0x7FF80000000007A2, np.uint64).view(np.float64)  # the NaN that R reads as NA
_LARGE = 2**16


def numbers_for_r(values: np.ndarray, mode: str | None = None) -> Described:
    """reticulate copies an array three times, so R makes a large one itself and has it filled."""
    mode = mode or _mode(values)
    described = {"kind": "array", "dim": list(values.shape) if values.ndim > 1 else None}
    if values.size < _LARGE or mode == "logical":
        copy = np.empty(values.shape, {"logical": bool, "integer": np.int32, "double": float}[mode])
        _copy(values, copy)
        return described | {"values": copy}
    return described | {"mode": mode, "length": float(values.size), "source": _Source(values)}


class _Source:
    """Keeps an array from reticulate's conversion."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values


def fill(source: _Source, vector: np.ndarray) -> None:
    """`vector` is a read-only view of a new R vector, which nothing else has seen yet."""
    if vector.flags.owndata:
        raise RuntimeError("reticulate passed a copy of the vector to fill, rather than a view of it.")
    values = source.values
    memory: Any = (ctypes.c_char * vector.nbytes).from_address(vector.ctypes.data)
    target = np.ndarray(values.shape, vector.dtype, memory, order="F")
    step = max(_LARGE * len(values) // values.size, 64)  # rows that are transposed within the cache
    blocks = (slice(start, start + step) for start in range(0, len(values), step))
    list(in_parallel(lambda rows: _copy(values[rows], target[rows]), blocks))


def _copy(values: np.ndarray, target: Any) -> None:
    target[...] = values
    if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
        target[missing] = _NA_REAL


def _mode(values: np.ndarray) -> str:
    if values.dtype.kind in "bf":
        return "logical" if values.dtype == bool else "double"
    fits = np.can_cast(values.dtype, np.int32) or (
        max(int(values.max(initial=0)), -int(values.min(initial=0))) <= LARGEST_INTEGER
    )
    return "integer" if fits else "double"
