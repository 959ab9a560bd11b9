"""The decorators that turn a row of the table, a signature and a summary, into a working function."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np

from pykeras3r._core.checks import invalid, whole
from pykeras3r._core.errors import InputTypeError
from pykeras3r._keras.backend import keras_refusals, load_keras
from pykeras3r._keras.building.symbols import KerasLayer
from pykeras3r._keras.catalog.glossary import GLOSSARY
from pykeras3r._pipe import LayerVerb, layer_verb

P = ParamSpec("P")


def stock(path: str) -> Callable[[Callable[P, Any]], Callable[P, Any]]:
    """Make the function return the Keras object at `path`, such as "optimizers.Adam"."""

    def decorate(row: Callable[P, Any]) -> Callable[P, Any]:
        @functools.wraps(row)
        def make(*args: Any, **kwargs: Any) -> Any:
            arguments = _arguments(row, args, kwargs)
            y_true, y_pred = arguments.pop("y_true", None), arguments.pop("y_pred", None)
            made = _construct(path, arguments)
            if y_true is None:
                return made
            return load_keras().ops.convert_to_numpy(made(np.asarray(y_true), np.asarray(y_pred, np.float32)))

        return _documented(make, f"A `keras.{path}`.")

    return decorate


def stock_layer(name: str, first: str = "object") -> Callable[[Callable[P, Any]], LayerVerb[P, KerasLayer]]:
    """Make the function return, or add to a model, the Keras layer of that name."""

    def decorate(row: Callable[P, Any]) -> LayerVerb[P, KerasLayer]:
        @functools.wraps(row)
        def make(*args: Any, **kwargs: Any) -> KerasLayer:
            arguments = _arguments(row, args, kwargs)
            mask_zero = arguments.pop("mask_zero", None)
            if mask_zero:
                arguments["mask_zero"] = True
            return KerasLayer(_construct(f"layers.{name}", arguments), mask_zero)

        return _documented(layer_verb(make, first), f"The layer, or `{first}` with the layer added.")

    return decorate


def _arguments(row: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    try:
        arguments = inspect.signature(row).bind(*args, **kwargs).arguments
    except TypeError as error:
        raise InputTypeError(f"{row.__name__}(): {error}.") from None
    arguments |= arguments.pop("kwargs", {})
    if "data_format" in row.__annotations__:  # by default Keras would follow its setting for images
        arguments["data_format"] = arguments.get("data_format") or "channels_last"
    for name, value in arguments.items():
        if row.__annotations__.get(name) in ("int", "int | None") and value is not None:
            arguments[name] = whole(name, value, 0)
        elif type(value) is int and (row.__annotations__.get(name) == "float" or name == "learning_rate"):
            arguments[name] = float(value)
        elif isinstance(value, KerasLayer):
            arguments[name] = value.keras_layer
        elif name.endswith("activation") and callable(value) and not _is_from_keras(value):
            rule = "a name, since a function cannot be saved with the model"
            raise invalid(name, rule, value, f'For example: `{name}="relu"`.')
    return arguments


def _is_from_keras(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).startswith("keras.")


def _construct(path: str, arguments: dict[str, Any]) -> Any:
    make = operator.attrgetter(path)(load_keras())
    with keras_refusals(f"keras.{path}"):
        return make(**arguments)


def _documented(function: Any, returns: str) -> Any:
    """Complete the docstring from the glossary, so that each argument is explained once."""
    names = inspect.signature(function).parameters
    family = function.__name__.partition("_")[0]
    lines = [
        f"    {'**' * (n == 'kwargs')}{n}: {GLOSSARY.get(f'{family}.{n}') or GLOSSARY[n]}" for n in names
    ]
    arguments = "\n".join(["Args:", *lines, "", ""]) if lines else ""
    function.__doc__ = f"{inspect.getdoc(function)}\n\n{arguments}Returns:\n    {returns}"
    return function
