"""R's arguments as Python's. R has no scalars, tuples or mappings, so the annotation says which is meant."""

from __future__ import annotations

import inspect
import keyword
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from pykeras3r._core.checks import Data, Position, Targets, describe, invalid
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._pipe import Layer
from pykeras3r._r import values
from pykeras3r._r.formulas import Formula, without_formula
from pykeras3r._r.parameters import Parameter, parameters_of
from pykeras3r._r.results import for_r
from pykeras3r._r.values import VECTORS, Described

_LONG = 1000  # strings from which a vector is surely data, and stays in Arrow


class RError(Exception):
    """The condition that ended an R function, on its way back to R."""

    def __init__(self, message: str, cause: Any) -> None:
        super().__init__(message)
        self.cause = cause

    def __repr__(self) -> str:
        return repr(str(self))


def bind(
    function: Callable[..., Any], names: list[str], described: list[Described]
) -> tuple[list[Any], dict[str, Any]]:
    """The positional and keyword arguments for a call."""
    args, kwargs = [], {}
    for name, value in zip(names, described, strict=True):
        if name:
            name += "_" * keyword.iskeyword(name)
            kwargs[name] = _argument(value, parameters_of(function)[name])
        else:
            args.append(from_r(value, Parameter("x", Data)))
    # R has matched by position what stood before `...`, and a cleaning step counts its arguments.
    # In `layer_lstm(64)`, R took the layer's first setting for the model.
    is_setting = isinstance(kwargs.get("object"), int | float | Layer) and hasattr(function, "makes_layer")
    if args or is_setting or hasattr(function, "makes_cleaning"):
        leading = []
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in kwargs or parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
                break
            leading.append(kwargs.pop(name))
        args = leading + args
    return args, without_formula(function.__name__, kwargs)


def from_r(value: Described, parameter: Parameter) -> Any:
    kind = value["kind"]
    if kind == "python":
        return value["value"]
    if kind == "function":
        return _function(value, parameter)
    if kind == "frame":
        return values.frame(value, parameter.name)
    if kind == "formula":
        return Formula(value["tree"])
    if kind == "error":
        raise RError(value["text"], value["cause"])
    if kind == "interrupt":
        raise KeyboardInterrupt
    if kind == "other":
        problem = f"cannot be of class {describe(value['class'])}. Give a vector or a data frame."
        raise ArgumentTypeError(parameter.name, problem)
    if value.get("names") and parameter.takes(Mapping):
        return _mapping(value, parameter)
    if kind == "list":
        return _list(value["items"], parameter)
    return _matrix(value, parameter) if "dim" in value else _vector(value, parameter.name)


def _argument(described: Described, parameter: Parameter) -> Any:
    value, takes = from_r(described, parameter), parameter.takes
    if described["kind"] == "python" and value is None and takes(Data) and not takes(type(None)):
        raise ArgumentError(
            parameter.name, "is NULL. If it was meant to be a column, check the column's name."
        )
    if isinstance(value, Formula):
        return value
    if takes(tuple[Data, ...]) and isinstance(value, list | tuple):
        return tuple([part] if isinstance(part, str | int) else part for part in value)
    if isinstance(value, pa.Array) and not parameter.is_open:
        value = value.to_pylist()
        value = value[0] if len(value) == 1 else value
    if takes(Position):
        return _from_zero(value, parameter.name)
    if described["kind"] in VECTORS and isinstance(value, str | int | float | None):
        return _scalar(value, parameter)
    return value


def _scalar(value: str | float | None, parameter: Parameter) -> Any:
    """What a vector of length 1 stands for."""
    takes = parameter.takes
    if takes(Literal[value]):
        return value
    if takes(Targets) or takes(Sequence[int | None]) or parameter.takes_only(Sequence):
        return [value]
    if value is None and takes(bool) and takes(type(None)):
        return None  # R's third truth value
    if value is None and not parameter.is_open:
        raise ArgumentError(parameter.name, "must not be NA. Give a value, or leave it out.")
    if isinstance(value, str) and takes(os.PathLike):
        if takes(Sequence[str]) and not (set(value) & set("./\\") or Path(value).exists()):
            return [value]  # one word, where a file of words could stand too
        return str(Path(value).expanduser()) if value.startswith("~") else value
    return float(value) if type(value) is int and takes(float) and not takes(int) else value


def _from_zero(value: Any, name: str) -> Any:
    if isinstance(value, list | tuple):
        return [_from_zero(item, name) for item in value]
    if isinstance(value, float) or (value == 0 and value is not False):
        raise ArgumentError(name, f"must be a whole number that counts from 1. Received: {describe(value)}.")
    return value - 1 if type(value) is int and value > 0 else value


def _vector(value: Described, argument: str) -> Any:
    if value["kind"] == "factor" or len(value.get("sizes", ())) >= _LONG:
        return values.column(value, argument)
    items = values.vector(value, argument)
    return items[0] if len(items) == 1 else items


def _matrix(value: Described, parameter: Parameter) -> Any:
    matrix = values.matrix(value, parameter.name)
    if parameter.takes(Targets) and value["columns"] and matrix.shape[1] > 1:
        dense = matrix.toarray() if value["kind"] == "sparse" else matrix
        return pa.table(list(dense.T), names=values.names(value["columns"]))
    return matrix


def _mapping(value: Described, parameter: Parameter) -> dict[str, Any]:
    is_list = value["kind"] == "list"
    items = _list(value["items"], parameter) if is_list else values.vector(value, parameter.name)
    names = values.names(value["names"]) or []
    if len(set(names)) < len(names):
        raise invalid(parameter.name, "given a different name for each element", names)
    return dict(zip(names, items, strict=True))


def _list(described: list[Described], parameter: Parameter) -> Any:
    """`list(x, y)` is a tuple, unless it holds rows of ids."""
    if parameter.takes(Data) and all(map(_is_row, described)):
        return [item["values"] for item in described]
    items = [from_r(item, parameter) for item in described]
    if parameter.takes(Data) and len(items) in (2, 3):
        # A row of one id must not pass for a number.
        return [described[0]["values"], *items[1:]] if _is_row(described[0]) else tuple(map(_cell, items))
    return [item.to_pylist() if isinstance(item, pa.Array) else item for item in items]


def _is_row(value: Described) -> bool:
    return value.get("type") in ("integer", "double") and "dim" not in value


def _cell(item: Any) -> Any:
    """A factor of one element may be one text, or one row's label."""
    return item[0].as_py() if isinstance(item, pa.DictionaryArray) and len(item) == 1 else item


def _function(value: Described, parameter: Parameter) -> Callable[..., Any]:
    counts, result = parameter.as_callback()

    def r_function(*args: Any) -> Any:
        if counts and type(args[0]) is int:
            args = (args[0] + 1, *args[1:])
        # Keras tries two arguments and then one, but R's error must not pass for that sign.
        if parameter.takes(Callable[[Position], float]) and value["arity"] == 1:
            args = args[:1]
        found = from_r(value["value"](tuple(map(for_r, args)), not result.takes_only(object)), result)
        return float(found) if type(found) is int and result.takes(float) else found

    return r_function
