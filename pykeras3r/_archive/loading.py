"""Reading a model file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from pykeras3r._archive import format_1
from pykeras3r._archive.container import Archive, reading
from pykeras3r._archive.manifest import read_manifest
from pykeras3r._core import limits, registry
from pykeras3r._core.checks import invalid, whole_or_none
from pykeras3r._core.errors import MissingFileError
from pykeras3r._core.refusals import Refusal, damage, naming
from pykeras3r._keras.backend import load_keras
from pykeras3r._model.model import Model
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.tracing import as_cleaning

_WRONG_STATE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)


def load_model(
    model: str | os.PathLike[str],
    custom_objects: Mapping[str, Callable[[Any], Any]] | Sequence[Callable[[Any], Any]] | None = None,
    compile: bool = True,
    safe_mode: bool = True,
    *,
    standardize: str | Cleaning | Callable[[Any], Any] | None = None,
    output_sequence_length: int | None = None,
) -> TextModel:
    """Open a model file, whichever language or backend saved it. Loading runs no code from the file.

    It also opens the files of stock Keras and keras3, with or without a TextVectorization layer.

    Args:
        model: The path of a `.keras` file.
        custom_objects: A list that holds the cleaning function alone: Keras's way to give `standardize`.
        compile: Whether to restore the optimizer, loss and metrics, which `fit` and `evaluate` need.
        safe_mode: Accepted and ignored: loading is always safe.
        standardize: For a stock Keras file whose TextVectorization names a cleaning function, that function
            or the same cleaning as `text_*` steps.
        output_sequence_length: For a stock Keras file whose TextVectorization has no such length, the length
            to cut and pad texts to. It is needed if the network's answer depends on the amount of padding.

    Returns:
        A model.
    """
    if not isinstance(model, str | os.PathLike):
        raise invalid("model", "the path of a .keras file", model)
    name, path = repr(os.fspath(model)), Path(model).expanduser()
    if not path.is_file():
        fault = "is not a file" if path.exists() else "does not exist"
        raise MissingFileError(f"{name} {fault}. Give the path of a .keras file.")
    standardize = _cleaning_function(custom_objects) if standardize is None else standardize
    settings = {
        "standardize": None if standardize is None else as_cleaning(standardize),
        "output_sequence_length": whole_or_none(
            "output_sequence_length", output_sequence_length, 1, limits.SEQUENCE_LENGTH
        ),
    }
    supplied = {setting: value for setting, value in settings.items() if value is not None}
    with path.open("rb") as file:
        return read_model(file, name, compile, supplied)


def read_model(file: IO[bytes], name: str, compile: bool, supplied: dict[str, Any]) -> TextModel:
    """The settings that fill a gap in a stock Keras file are taken out of `supplied`."""
    with naming(name), reading(file) as members:
        if members.version:
            model = _our_model(members, compile)
        else:
            load_keras()
            from pykeras3r._keras.stock_file import open_stock_model

            model = TextModel(open_stock_model(members, list(members.entries), compile, supplied))
        if supplied:
            raise Refusal(f"needs no `{next(iter(supplied))}`, and would not use it. Leave it out.")
    return model


def _our_model(members: Archive, compile: bool) -> TextModel:
    with damage(*_WRONG_STATE):
        state = read_manifest(members)
        state = format_1.migrated(state, members) if members.version == 1 else state
        kind, settings = (
            registry.find(registry.PREDICTORS, state["predictor"]["kind"]),
            state["predictor"]["state"],
        )
    predictor = kind.load(settings, members, compile)
    with damage(*_WRONG_STATE):
        if members.version == 1:
            state["inputs"] = format_1.inputs(state, predictor)
        return TextModel._restored(Model.assemble(state, predictor), state)


def _cleaning_function(custom_objects: Any) -> Any:
    if not custom_objects:
        return None
    values = custom_objects.values() if isinstance(custom_objects, Mapping) else custom_objects
    first, *others = values if isinstance(values, Iterable) else [values]
    if others or isinstance(first, type) or not callable(first):
        rule = "a cleaning function alone, since a model holds stock layers only"
        raise invalid("custom_objects", rule, custom_objects)
    return first
