"""Building a file's network without memory for its weights, to refuse one that asks for too many."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import keras

from pykeras3r._core.refusals import damaged
from pykeras3r._model.protocols import CONFIG

_COUNTED = "pykeras3r>Counted"


def check_size(config: dict[str, Any], most: int, custom_objects: Mapping[str, type]) -> None:
    """On a thread of its own: Keras would allocate the waiting variables when this thread next computes."""
    parts = [config | {"compile_config": None}, config["compile_config"]]
    parts = json.loads(json.dumps(parts), object_hook=partial(_counted, {}))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_build, parts, most, custom_objects).result()


def _build(parts: list[Any], most: int, custom_objects: Mapping[str, type]) -> None:
    made: dict[object, Any] = {}  # also what is connected to no output, and so is no part of the model

    def check(variables: Iterable[keras.Variable]) -> None:
        if sum(abs(math.prod(v.shape)) for v in {id(v): v for v in variables}.values()) > most:
            raise damaged(f"its {CONFIG} asks for far more weights than the file holds")

    def deserialize(config: Any) -> Any:
        return keras.saving.deserialize_keras_object(config, {**custom_objects, _COUNTED: Counted}, True)

    class Counted:
        @staticmethod
        def from_config(config: dict[str, Any]) -> Any:
            key = config["part"].get("shared_object_id", object())
            if key not in made:
                made[key] = deserialize(config["part"])
                check(getattr(made[key], "variables", ()))
            return made[key]

    class Scope(keras.StatelessScope):
        def get_current_value(self, variable: keras.Variable) -> Any:
            check([variable])  # a layer reads it, so Keras is about to make a value
            return super().get_current_value(variable)

    with Scope(initialize_variables=False):
        deserialize(parts)
    check(variable for part in made.values() for variable in getattr(part, "variables", ()))


def _counted(shared: dict[object, object], part: dict[str, Any]) -> object:
    """A serialized object, with `Counted` as the class of what can have variables."""
    content = part.get("class_name"), part.get("config"), part.get("build_config")
    if "shared_object_id" in part and shared.setdefault(part["shared_object_id"], content) != content:
        raise damaged(f"its {CONFIG} has different parts under one id")
    if part.get("module") == "keras.optimizers":  # its variables only copy the network's
        return [part.get("config")]
    if part.get("module") not in ("keras.layers", "keras.metrics") or part.get("class_name") == "function":
        return part
    return part | {"registered_name": _COUNTED, "config": {"part": part}, "build_config": None}
