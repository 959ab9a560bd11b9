"""A call that does not match its function, in R's words. Python and Keras each have their own."""

from __future__ import annotations

import difflib
import inspect
import re
from collections.abc import Callable, Collection

from pykeras3r._core.errors import ArgumentTypeError, Error, InputTypeError

_UNKNOWN = re.compile(
    r"(?:unexpected keyword argument |(?:Unrecognized keyword|not recognized).*?\{)'([^']+)'"
)
_MISSING = re.compile(r"missing (?:a|\d+) required [\w -]*arguments?: '(\w+)'")
_SURPLUS = re.compile(r"too many positional arguments|positional arguments? but \d+ |multiple values for")


def call_mistake(error: Exception, function: Callable[..., object], given: Collection[str]) -> Error | None:
    """`given` are the names in the call, with "" for none. A mistake in any other call is not the user's."""
    message, declared = str(error), inspect.signature(function).parameters
    name = function.__name__
    called = f"{name}()" if name.isidentifier() else "this call"
    if (found := _UNKNOWN.search(message)) and found[1] in given:
        hint = "".join(
            f" Did you mean `{near}`?" for near in difflib.get_close_matches(found[1], declared, 1)
        )
        return ArgumentTypeError(found[1], f"is not an argument of {called}.{hint}")
    if (found := _MISSING.search(message)) and found[1] in declared and found[1] not in given:
        return ArgumentTypeError(found[1], "is missing, with no default.")
    if _SURPLUS.search(message) and "" in given:
        return InputTypeError(
            f"There are too many unnamed arguments in {called}. Name those after the first."
        )
    return None
