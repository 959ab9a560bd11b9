"""What R saves in place of a pointer to a Python object.

R has no hook that runs when an object is saved. Taking a copy after every change would cost time and memory,
and would miss changes made by a callback or through a shared layer. But R's C interface (ALTREP) lets a list
compute its elements when they are read, and saving reads them. The file holds an ordinary list.
"""

from __future__ import annotations

import ctypes
import pickle
import sys
from typing import Any

from pykeras3r._core.errors import InputError

_SEXP = ctypes.c_void_p
_LENGTH = ctypes.CFUNCTYPE(ctypes.c_ssize_t, _SEXP)
_ELEMENT = ctypes.CFUNCTYPE(_SEXP, _SEXP, ctypes.c_ssize_t)


class LazyLists:
    """Makes R lists of one element, which is the value of an R call at the moment of reading."""

    def __init__(self, library: ctypes.PyDLL) -> None:
        self._library = library
        self._null = _SEXP.in_dll(self._library, "R_NilValue").value
        self._class = self._r("R_make_altlist_class", b"snapshot", b"pykeras3r", None)
        self._methods = _LENGTH(lambda _: 1), _ELEMENT(self._element)  # R holds only their addresses
        self._r("R_set_altrep_Length_method", self._class, self._methods[0])
        self._r("R_set_altlist_Elt_method", self._class, self._methods[1])

    def attach(self, environment: str) -> None:
        """In the R environment that prints as given, define `snapshot` from the call `recipe`."""
        address = int(environment.strip("<>").split()[-1], 16)
        recipe, snapshot = (self._r("Rf_install", name) for name in (b"recipe", b"snapshot"))
        made = self._r("R_new_altrep", self._class, self._r("Rf_eval", recipe, address), self._null)
        self._r("Rf_defineVar", snapshot, made, address)

    def _element(self, lazy_list: int, _index: int) -> int | None:
        base = _SEXP.in_dll(self._library, "R_BaseEnv").value
        value = self._r("R_tryEval", self._r("R_altrep_data1", lazy_list), base, None) or self._null
        self._r("R_set_altrep_data2", lazy_list, value)  # or R might collect it while writing it
        return value

    def _r(self, name: str, *arguments: Any) -> Any:
        function = getattr(self._library, name)
        function.restype = _SEXP
        return function(*(_SEXP(value) if isinstance(value, int) else value for value in arguments))


def dump(value: Any) -> bytearray | str:
    """The object's bytes, or why it has none: one such object must not keep a workspace from being saved."""
    try:
        return bytearray(pickle.dumps(value))
    except Exception as error:
        reason = f"This {type(value).__name__} could not be saved: {error}"
        print(reason, file=sys.stderr)
        return reason


def restore(snapshot: bytearray | str | None) -> Any:
    if not isinstance(snapshot, bytearray):
        raise InputError(f"{snapshot or 'This object was not saved whole.'} Make it again.")
    return pickle.loads(snapshot)
