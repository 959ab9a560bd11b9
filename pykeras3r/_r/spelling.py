"""Values and code, as R writes them."""

from __future__ import annotations

import ast
import contextlib
import inspect
import keyword
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pykeras3r._core.spelling import Spelling, respell_code, spelling

_CONSTANTS = {"None": "NULL", "True": "TRUE", "False": "FALSE", "nan": "NaN", "inf": "Inf", "-inf": "-Inf"}
_NAMES = {"len": "length", "to_pandas": "as.data.frame"}
_KINDS = {"ndarray": "an array", "Table": "a data frame", "csr_matrix": "a sparse matrix"}


class RSpelling(Spelling):
    """`positions` are the arguments that the caller counts from 1."""

    def __init__(self, positions: Collection[str] = ()) -> None:
        super().__init__()
        self.positions = positions

    def value(self, value: Any, argument: str | None = None) -> str:
        is_position = argument in self.positions and type(value) is int and value >= 0
        return super().value(value + 1 if is_position else value)

    def kind(self, value: object) -> str:
        return _KINDS.get(type(value).__name__) or super().kind(value)

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, str):
            cut = value if len(value) <= self.maxstring else f"{value[: self.maxstring - 3]}..."
            return _string(cut)
        if isinstance(value, list | tuple | dict):
            return self._collection(value, level) if level > 0 else "..."
        if inspect.isfunction(value):
            return "a function"
        text = super().repr1(value, level)
        return _CONSTANTS.get(text, text.removesuffix(".0") if isinstance(value, float) else text)

    def _collection(self, value: Any, level: int) -> str:
        names, items = ([*value], [*value.values()]) if isinstance(value, dict) else ([], value)
        items = items[: self.maxlist]
        is_vector = bool(items) and all(isinstance(item, str | int | float | None) for item in items)
        parts = ["NA" if is_vector and item is None else self.repr1(item, level - 1) for item in items]
        if names:
            parts = [f"{self.repr(str(name))} = {part}" for name, part in zip(names, parts, strict=False)]
        return _call("c" if is_vector else "list", parts + ["..."] * (len(value) > len(items)))


@contextlib.contextmanager
def spelled_for_r(positions: Collection[str]) -> Iterator[None]:
    """Have `describe` write values as R does."""
    before = spelling.set(RSpelling(positions))
    try:
        yield
    finally:
        spelling.reset(before)


def r_name(argument: str) -> str:
    """Python adds an underscore to a name that is one of its keywords, such as `from`."""
    return argument[:-1] if argument.endswith("_") and keyword.iskeyword(argument[:-1]) else argument


def in_r(message: str) -> str:
    """Translate the code between backticks. What is not Python, or has no form in R, stays."""
    return respell_code(message, lambda code: f"`{_translated(code)}`")


def _translated(code: str) -> str:
    try:
        # As the arguments of a call, since a message says `seed=1` too.
        call = ast.parse(f"f({code})", mode="eval").body
        return ", ".join(_arguments(call)) if isinstance(call, ast.Call) else code
    except (SyntaxError, ValueError):
        return code


def _arguments(call: ast.Call) -> list[str]:
    return [
        *map(_expression, call.args),
        *(f"{r_name(k.arg or '')} = {_expression(k.value)}" for k in call.keywords),
    ]


def _expression(node: ast.expr) -> str:
    match node:
        case ast.Constant(value):
            return "..." if value is ... else RSpelling().repr(value)
        case ast.UnaryOp(ast.USub(), number):
            return f"-{_expression(number)}"
        case ast.Name(name) | ast.Attribute(ast.Name("k" | "pykeras3r"), name):
            return _NAMES.get(name) or r_name(name)
        case ast.Call(function):
            return _call(_expression(function), _arguments(node))
        case ast.BinOp(subject, ast.BitOr(), step):
            call = step if isinstance(step, ast.Call) else ast.Call(step, [], [])
            return f"{_expression(subject)} |> {_expression(call)}"
        case ast.Tuple(items) | ast.List(items) if not all(isinstance(item, ast.Constant) for item in items):
            return _call("list", map(_expression, items))
    return RSpelling().repr(ast.literal_eval(node))


def _call(function: str, arguments: Iterable[str]) -> str:
    return f"{function}({', '.join(arguments)})"


def _string(text: str) -> str:
    """Python's escapes for what cannot be printed are R's too."""
    return '"' + "".join('\\"' if character == '"' else repr(character)[1:-1] for character in text) + '"'
