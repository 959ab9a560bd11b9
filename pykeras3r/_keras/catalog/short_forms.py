"""keras3's second names for some functions, and its `shape`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pykeras3r._core.checks import whole_or_none
from pykeras3r._keras.building.functional import keras_input
from pykeras3r._keras.catalog.sequence_layers import layer_bidirectional, layer_time_distributed

layer_input, bidirectional, time_distributed = keras_input, layer_bidirectional, layer_time_distributed


def shape(*sizes: int | Sequence[int | None] | object) -> tuple[int | None, ...]:
    """Write a shape, or read that of an array or of a value inside a model.

    Args:
        *sizes: Lengths, with `None` or -1 for any length, or whole shapes, or what has a shape.

    Returns:
        All the lengths, in order.
    """
    found: list[int | None] = []
    for size in sizes:
        size = getattr(size, "shape", None) or size
        if isinstance(size, Iterable) and not isinstance(size, str):
            found += shape(*size)
        else:
            found.append(None if size == -1 else whole_or_none("sizes", size, 0))
    return tuple(found)
