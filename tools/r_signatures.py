"""Each public Python function, as R declares it."""

import inspect
import json
import textwrap
from typing import Any, NamedTuple

import pykeras3r
from pykeras3r._r.parameters import parameters_of
from pykeras3r._r.spelling import r_name

METHODS = ("compile", "fit", "predict", "summary")  # of generics that R already has
WRITTEN_BY_HAND = ("plot", "to_pandas")  # as methods of plot() and as.data.frame()
WIDTH = 100


class RFunction(NamedTuple):
    name: str
    formals: list[str]
    docstring: str


def r_functions() -> list[RFunction]:
    functions = {name: getattr(pykeras3r, name) for name in pykeras3r.__all__ if name not in WRITTEN_BY_HAND}
    return [
        RFunction(name, _formals(function, name in METHODS), inspect.getdoc(function) or "")
        for name, function in sorted(functions.items())
        if inspect.isfunction(function)
    ]


def wrapped(head: str, items: list[str], tail: str = "") -> str:
    """`head(items)`, on several lines if it is long."""
    line = f"{head}({', '.join(items)}){tail}"
    if len(line) <= WIDTH - 10:
        return line
    unbroken = ", ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(unbroken, WIDTH - 14, break_long_words=False, break_on_hyphens=False)
    return "\n  ".join([f"{head}(", *lines]).replace("\0", " ") + f"\n){tail}"


def _formals(function: Any, is_method: bool) -> list[str]:
    """R's `...` stands where Python's `*` does."""
    before, after, has_dots = [], [], is_method
    positions = parameters_of(function).positions
    for parameter in inspect.signature(function).parameters.values():
        has_dots |= parameter.kind > parameter.POSITIONAL_OR_KEYWORD
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            (after if parameter.kind is parameter.KEYWORD_ONLY else before).append(
                _formal(parameter, positions)
            )
    return [*before, *["..."] * has_dots, *after]


def _formal(parameter: inspect.Parameter, positions: set[str]) -> str:
    default = parameter.default
    if default is parameter.empty:
        return parameter.name
    if parameter.name in positions and isinstance(default, int) and default >= 0:
        default += 1
    return f"{r_name(parameter.name)} = {_literal(default)}"


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"c({', '.join(map(_literal, value))})" if value else "list()"
    return {"null": "NULL", "true": "TRUE", "false": "FALSE"}.get(text := json.dumps(value), text)
