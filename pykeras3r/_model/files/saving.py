"""Writing a model file: the archive that stock Keras writes, plus our own members."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import zipfile
from typing import Any, BinaryIO

import numpy as np

from pykeras3r._core.checks import invalid
from pykeras3r._core.saving import replacing
from pykeras3r._model.subject import MODEL, as_model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

FORMAT_VERSION = 1
FOLDER = "pykeras3r/"
MANIFEST = f"{FOLDER}model.json"
LEARNED = ("class_names", "multi_label", "fitted", "id_length", "threshold", "label_thresholds", "details")


@verb(MODEL)
def save_model(model: TextModel, filepath: str | os.PathLike[str], overwrite: bool = True) -> TextModel:
    """Save a whole model, from its cleaning steps to its class names, in one file for Python and R.

    Args:
        model: A model.
        filepath: A path that ends in `.keras`.
        overwrite: Whether to replace a file that is there. If saving fails, that file stays whole.

    Returns:
        The model.
    """
    if not isinstance(filepath, str | os.PathLike) or not os.fspath(filepath).endswith(".keras"):
        raise invalid("filepath", "a path that ends in .keras", filepath)
    if not overwrite and os.path.lexists(os.path.expanduser(filepath)):  # noqa: PTH111
        raise FileExistsError(f"{os.fspath(filepath)!r} exists. Pass `overwrite=True` to replace it.")
    write_model(as_model(model), filepath)
    return as_model(model)


def write_model(model: TextModel, path: str | os.PathLike[str]) -> None:
    members = _members(model)
    with replacing(path) as file:
        _write_archive(members, file)


def model_as_bytes(model: TextModel) -> bytes:
    file = io.BytesIO()
    _write_archive(_members(model), file)
    return file.getvalue()


def _members(model: TextModel) -> dict[str, bytes]:
    members = model.network.members()
    if model.vectorizer:
        model.check_vocabulary()

    def as_member(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        name, content = f"{FOLDER}{len(members)}.npy", io.BytesIO()
        np.save(content, array, allow_pickle=False)
        members[name] = content.getvalue()
        return {"array": name}

    manifest = {
        "format_version": FORMAT_VERSION,
        "network": model.network.kind,
        "vectorizer": model.vectorizer and model.vectorizer.state(),
        "bag": model.bag and dataclasses.asdict(model.bag),
        **{name: getattr(model, name) for name in LEARNED},
    }
    members[MANIFEST] = json.dumps(manifest, default=as_member, ensure_ascii=False).encode()
    return members


def _write_archive(members: dict[str, bytes], file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
