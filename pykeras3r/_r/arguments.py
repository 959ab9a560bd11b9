"""R's arguments as Python's. R has no scalars, tuples or mappings, so the annotation says which is meant."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from pykeras3r._core.checks import invalid
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._pipe import Layer
from pykeras3r._r import values
from pykeras3r._r.results import for_r
from pykeras3r._r.values import VECTORS, Described

_LONG = 1000  # strings from which a vector is surely data, and stays in Arrow
_LABELS = ("y", "labels")
_INPUTS = ("x", "data", "ids", "sequences", "tensors", "validation_data", "map_func()")
_COUNTING_CALLBACKS = re.compile(r"schedule|on_\w*(epoch|batch)_\w+")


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
    parameters = inspect.signature(function).parameters
    args, kwargs = [], {}
    for name, value in zip(names, described, strict=True):
        if not name:
            args.append(from_r(value, "x"))
        else:
            annotation = parameters[name].annotation if name in parameters else "Any"
            kwargs[name] = _argument(value, name, str(annotation))
    # R has matched by position what stood before `...`, and a cleaning step counts its arguments.
    # In `layer_lstm(64)`, R took the layer's first setting for the model.
    is_setting = isinstance(kwargs.get("object"), int | float | Layer) and hasattr(function, "makes_layer")
    if args or is_setting or hasattr(function, "makes_cleaning"):
        leading = []
        for name, parameter in parameters.items():
            if name not in kwargs or parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
                break
            leading.append(kwargs.pop(name))
        args = leading + args
    return args, kwargs


def from_r(value: Described, argument: str) -> Any:
    kind = value["kind"]
    if kind == "python":
        return value["value"]
    if kind == "function":
        return _function(value, argument)
    if kind == "frame":
        return values.frame(value, argument)
    if kind == "list":
        return _list(value["items"], argument)
    if kind == "error":
        raise RError(value["text"], value["cause"])
    if kind == "interrupt":
        raise KeyboardInterrupt
    if kind == "other":
        raise ArgumentTypeError(
            argument, f"cannot be of class {value['class']!r}. Give a vector or a data frame."
        )
    return _matrix(value, argument) if "dim" in value else _vector(value, argument)


def _argument(described: Described, name: str, annotation: str) -> Any:
    kind = described["kind"]
    if re.search("Mapping|dict", annotation) and kind in (*VECTORS, "list") and described.get("names"):
        items = described.get("items")
        found = [from_r(item, name) for item in items] if items else values.vector(described, name)
        return dict(zip(values.names(described["names"]) or (), found, strict=True))
    value = from_r(described, name)
    if kind == "python" and value is None and name in ("x", "data"):
        raise ArgumentError(name, "is NULL. If it was meant to be a column, check the column's name.")
    if annotation == "Any" and name == "validation_data" and isinstance(value, list | tuple):
        return tuple([part] if isinstance(part, str | int) else part for part in value)
    if isinstance(value, pa.Array) and annotation != "Any":
        value = value.to_pylist()
        value = value[0] if len(value) == 1 else value
    if "Position" in annotation:
        return _from_zero(value, name)
    if kind in VECTORS and not hasattr(value, "shape") and not isinstance(value, list | pa.Array):
        return _scalar(value, name, annotation)
    return value


def _scalar(value: Any, name: str, annotation: str) -> Any:
    """What a vector of length 1 stands for."""
    if name.endswith("shape") or (name in _LABELS and value != "inferred"):
        return [value]
    if name == "vocabulary" and isinstance(value, str) and not re.search(r"[./\\]", value):
        return value if Path(value).exists() else [value]
    if re.fullmatch(r"(\w+\.)*Sequence\[.*\]( \| None)?", annotation):
        return [value]
    if value is None and annotation != "Any":
        raise ArgumentError(name, "must not be NA. Give a value, or leave it out.")
    if isinstance(value, str) and "PathLike" in annotation and value.startswith("~"):
        return str(Path(value).expanduser())
    wants_float = name == "learning_rate" or ("float" in annotation and "int" not in annotation)
    return float(value) if wants_float and type(value) is int else value


def _from_zero(value: Any, name: str) -> Any:
    if isinstance(value, list | tuple):
        return [_from_zero(item, name) for item in value]
    if isinstance(value, float) or (value == 0 and value is not False):
        raise invalid(name, "a whole number that counts from 1", value)
    return value - 1 if type(value) is int and value > 0 else value


def _vector(value: Described, argument: str) -> Any:
    if value["kind"] == "factor" or len(value.get("sizes", ())) >= _LONG:
        return values.column(value, argument)
    items = values.vector(value, argument)
    return items[0] if len(items) == 1 else items


def _matrix(value: Described, argument: str) -> Any:
    matrix = values.matrix(value, argument)
    if argument in _LABELS and value["columns"] and matrix.shape[1] > 1:
        dense = matrix.toarray() if value["kind"] == "sparse" else matrix
        return pa.table(list(dense.T), names=values.names(value["columns"]))
    return matrix


def _list(described: list[Described], argument: str) -> Any:
    """`list(x, y)` is a tuple, unless it holds rows of ids."""
    if argument in _INPUTS and all(map(_is_row, described)):
        return [item["values"] for item in described]
    items = [from_r(item, argument) for item in described]
    if argument in _INPUTS and len(items) in (2, 3):
        # A row of one id must not pass for a number.
        return [described[0]["values"], *items[1:]] if _is_row(described[0]) else tuple(map(_cell, items))
    return [item.to_pylist() if isinstance(item, pa.Array) else item for item in items]


def _is_row(value: Described) -> bool:
    return value.get("type") in ("integer", "double") and "dim" not in value


def _cell(item: Any) -> Any:
    """A factor of one element may be one text, or one row's label."""
    return item[0].as_py() if isinstance(item, pa.DictionaryArray) and len(item) == 1 else item


def _function(value: Described, argument: str) -> Callable[..., Any]:
    is_schedule = argument == "schedule"

    def r_function(*args: Any) -> Any:
        if _COUNTING_CALLBACKS.fullmatch(argument):
            args = (args[0] + 1, *args[1:])
        if is_schedule and value["arity"] == 1:
            args = args[:1]
        described = tuple(for_r(item) for item in args)
        result = from_r(value["value"](described, not argument.startswith("on_")), f"{argument}()")
        return float(result) if is_schedule and type(result) is int else result

    return r_function
