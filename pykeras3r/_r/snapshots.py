"""The bytes that R/snapshots.R saves in place of a pointer to a Python object."""

from __future__ import annotations

import pickle
import sys

from pykeras3r._core.errors import InputError


def dump(value: object) -> bytearray | str:
    """The object's bytes, or why it has none: one such object must not keep a workspace from being saved."""
    try:
        return bytearray(pickle.dumps(value))
    except Exception as error:
        reason = f"This {type(value).__name__} could not be saved: {error}"
        print(reason, file=sys.stderr)
        return reason


def restore(snapshot: bytearray | str | None) -> object:
    if not isinstance(snapshot, bytearray):
        raise InputError(f"{snapshot or 'This object was not saved whole.'} Make it again.")
    return pickle.loads(snapshot)
