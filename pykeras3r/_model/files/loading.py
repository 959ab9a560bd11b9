"""Reading a model file."""

from __future__ import annotations

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from pykeras3r._model.backend import load_keras
from pykeras3r._model.files.saving import FOLDER, FORMAT_VERSION, LEARNED, MANIFEST
from pykeras3r._model.text_model import TextModel
from pykeras3r._text.sequences import BagOfWords
from pykeras3r._text.vectorizer import Vectorizer


def load_model(model: str | os.PathLike[str], *, compile: bool = True) -> TextModel:
    """Open a model file, whichever language or backend saved it. Loading runs no code from the file.

    Args:
        model: The path of a `.keras` file.
        compile: Whether to restore the optimizer, loss and metrics, which `fit` and `evaluate` need.

    Returns:
        A model.
    """
    with Path(model).expanduser().open("rb") as file:
        return _read(file, compile)


def model_from_bytes(content: bytes) -> TextModel:
    return _read(io.BytesIO(content), True)


def _read(file: BinaryIO, compile: bool) -> TextModel:
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def as_array(value: dict[str, Any]) -> Any:
        return (
            np.load(io.BytesIO(members[value["array"]]), allow_pickle=False)
            if set(value) == {"array"}
            else value
        )

    manifest = json.loads(members[MANIFEST], object_hook=as_array)
    if manifest["format_version"] > FORMAT_VERSION:
        raise ValueError("The file has a newer format. Upgrade pykeras3r.")
    stock = {name: content for name, content in members.items() if not name.startswith(FOLDER)}
    bag = manifest["bag"] and BagOfWords(**manifest["bag"])
    model = TextModel(_network(manifest["network"], stock, compile), _vectorizer(manifest["vectorizer"]), bag)
    for name in LEARNED:
        setattr(model, name, manifest[name])
    if model.vectorizer:
        model.vectorizer.frozen = model.fitted
    return model


def _network(kind: str, members: dict[str, bytes], compile: bool) -> Any:
    if kind == "linear":
        from pykeras3r._model.linear import LinearNetwork

        return LinearNetwork.from_members(members)
    load_keras()
    from pykeras3r._model.network.keras_network import KerasNetwork

    return KerasNetwork.from_members(members, compile)


def _vectorizer(state: dict[str, Any] | None) -> Any:
    if state and state["kind"] == "features":
        from pykeras3r._text.features import Features

        return Features.from_state(state)
    return state and Vectorizer.from_state(state)
