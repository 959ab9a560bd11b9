"""Reading a model file."""

from __future__ import annotations

import io
import os
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pykeras3r._archive.consistency import check_consistent
from pykeras3r._archive.container import INDEX, WEIGHTS, read_archive
from pykeras3r._archive.manifest import read_manifest
from pykeras3r._archive.saving import LEARNED
from pykeras3r._core import limits
from pykeras3r._core.checks import invalid, whole_or_none
from pykeras3r._core.errors import MissingFileError
from pykeras3r._core.hdf5 import count_weights
from pykeras3r._core.refusals import Refusal, naming
from pykeras3r._keras.backend import load_keras
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.cleaning import Cleaning
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.tracing import as_cleaning

# The kinds that a manifest may name. Each is imported only by a file that needs it.
_MODELS = {"model": "_model.text_model:TextModel", "classifier": "_recipes.classifier:Classifier"}
_VECTORIZERS = {"vectorizer": "_text.vectorizer:Vectorizer", "features": "_linear.features:Features"}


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
    with path.open("rb") as file, naming(name):
        members = read_archive(file)
        loaded = (
            _our_model(members, compile) if INDEX in members else _stock_model(members, compile, supplied)
        )
        if supplied:
            raise Refusal(f"needs no `{next(iter(supplied))}`, and would not use it. Leave it out.")
    return loaded


def model_from_bytes(content: bytes) -> TextModel:
    with naming("The pickled model"):
        return _our_model(read_archive(io.BytesIO(content)), compile=True)


def _our_model(members: dict[str, bytes], compile: bool) -> TextModel:
    manifest = read_manifest(members)
    state, bag = manifest["vectorizer"], manifest["bag"]
    vectorizer = None if state is None else _kind(_VECTORIZERS, state["kind"]).from_state(state)
    network = {"keras": _keras_network, "linear": _linear_network}[manifest["network"]](members, compile)
    model = _kind(_MODELS, manifest["model"])(network, vectorizer, None if bag is None else BagOfWords(**bag))
    for name in LEARNED:
        setattr(model, name, manifest[name])
    if vectorizer:
        vectorizer.frozen = model.fitted
    check_consistent(model)
    return model


def _keras_network(members: dict[str, bytes], compile: bool) -> Any:
    load_keras()
    from pykeras3r._keras.saving.members import open_network

    return open_network(members, compile)


def _linear_network(members: dict[str, bytes], compile: bool) -> Any:
    from pykeras3r._linear.predictor import LinearNetwork

    count_weights(members[WEIGHTS])  # for its checks
    return LinearNetwork.from_members(members)


def _stock_model(members: dict[str, bytes], compile: bool, supplied: dict[str, Any]) -> TextModel:
    load_keras()
    from pykeras3r._keras.saving.stock_file import open_stock_model

    model = open_stock_model(members, compile, supplied)
    check_consistent(model)
    return model


def _kind(kinds: dict[str, str], name: str) -> Any:
    return pkgutil.resolve_name(f"pykeras3r.{kinds[name]}")


def _cleaning_function(custom_objects: Any) -> Any:
    if not custom_objects:
        return None
    values = custom_objects.values() if isinstance(custom_objects, Mapping) else custom_objects
    first, *others = [values] if callable(values) else values
    if others or isinstance(first, type) or not callable(first):
        rule = "a cleaning function alone, since a model holds stock layers only"
        raise invalid("custom_objects", rule, custom_objects)
    return first
