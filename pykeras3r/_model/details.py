"""What a model's `details` may hold, so that they come back from its file as they went in."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, listing

_DEEPEST = 20
_RESERVED = ("$array", "$texts")  # these stand for arrays in the file


def check_details(details: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(details, dict):
        raise invalid("details", "values by name", details)
    _check(details, 0)
    return details


def _check(value: object, depth: int) -> None:
    if depth > _DEEPEST:
        raise invalid("details", f"nested at most {_DEEPEST} deep", value)
    if isinstance(value, dict):
        for name in value:
            if not isinstance(name, str) or name in _RESERVED:
                raise invalid("details", f"named by strings other than {listing(_RESERVED)}", name)
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            _check(part, depth + 1)
    elif not isinstance(value, str | int | float | None) and not _is_numbers(value):
        raise invalid(
            "details", "made of strings, numbers, lists and arrays of numbers", value, "Convert it."
        )


def _is_numbers(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf"
