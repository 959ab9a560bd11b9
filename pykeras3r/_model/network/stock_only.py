"""The check that a Keras object is made of stock parts alone, so that a file of it holds no code."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import keras

_PLAIN_VALUES = {"__keras_tensor__", "__tuple__", "__numpy__", "__tensor__", "__slice__", "__ellipsis__"}
_FAMILIES = ("layers", "initializers", "regularizers", "constraints", "optimizers", "losses", "metrics")
_OPERATIONS = {"NotEqual", "ExpandDims", "Add", "Subtract", "Multiply", "Any", "LogicalOr", "LogicalAnd"}
# These run code, or open a path that their settings name.
_REFUSED = {
    "FlaxLayer",
    "IntegerLookup",
    "JaxLayer",
    "Lambda",
    "Pipeline",
    "StringLookup",
    "TextVectorization",
    "TFSMLayer",
    "TorchModuleWrapper",
}


def check_savable(value: Any, what: str, example: str) -> None:
    """Refuse, before any training, what a model file could not hold."""
    try:
        with warnings.catch_warnings(action="ignore"):
            part = next(foreign_parts(keras.saving.serialize_keras_object(value)), None)
    except (TypeError, ValueError, NotImplementedError):
        part = type(value).__name__
    if part:
        raise ValueError(
            f"{what} cannot be saved, because a model file holds no code and {part} is not a stock part of "
            f"Keras. Use stock parts, as in `{example}`."
        )


def foreign_parts(config: Any) -> Iterator[str]:
    """The name of each class or function in a serialized object that is not known to be harmless."""
    if isinstance(config, dict) and "class_name" in config and not _is_stock(config):
        name = config["class_name"]
        yield "a function" if name in ("function", "__lambda__") else repr(name)[:80]
    elif isinstance(config, dict | list | tuple):
        for part in config.values() if isinstance(config, dict) else config:
            yield from foreign_parts(part)


def _is_stock(config: dict[str, Any]) -> bool:
    module, name = config.get("module"), config["class_name"]
    if not isinstance(name, str) or name in _REFUSED:
        return False
    if name == "function":
        function = config.get("config")
        is_listed = any(
            hasattr(family, str(function)) for family in (keras.activations, keras.losses, keras.metrics)
        )
        return is_listed and str(module).startswith("keras.") and function not in ("get", "deserialize")
    if (module, name) in (
        ("keras.src.models.functional", "Functional"),
        ("keras", "Sequential"),
        ("keras", "DTypePolicy"),
    ):
        return True
    if module == "keras.src.ops.numpy":
        return name in _OPERATIONS
    families = {f"keras.{family}": getattr(keras, family) for family in _FAMILIES}
    families["keras.optimizers.schedules"] = keras.optimizers.schedules
    if isinstance(module, str) and module in families:
        return isinstance(getattr(families[module], name, None), type)
    return name in _PLAIN_VALUES
