"""Writing a model file: the archive that stock Keras writes, plus our own members."""

from __future__ import annotations

import dataclasses
import io
import os
from pathlib import Path

from pykeras3r._archive.container import write_archive
from pykeras3r._archive.manifest import manifest_members
from pykeras3r._core.checks import invalid
from pykeras3r._core.errors import ExistingFileError
from pykeras3r._core.saving import replacing
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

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
    if not overwrite and Path(filepath).expanduser().exists():
        raise ExistingFileError(f"{os.fspath(filepath)!r} exists. Pass `overwrite=True` to replace it.")
    write_model(as_model(model), filepath)
    return as_model(model)


def write_model(model: TextModel, path: str | os.PathLike[str]) -> None:
    members = _members(model)
    with replacing(path) as file:
        write_archive(members, file)


def model_as_bytes(model: TextModel) -> bytes:
    file = io.BytesIO()
    write_archive(_members(model), file)
    return file.getvalue()


def _members(model: TextModel) -> dict[str, bytes]:
    network, vectorizer = model.network, model.vectorizer
    if getattr(vectorizer, "is_adapted", False):
        model.check_vocabulary()
    manifest = {
        "model": model.kind,
        "network": network.kind,
        "vectorizer": vectorizer and vectorizer.state(),
        "bag": model.bag and dataclasses.asdict(model.bag),
        **{name: getattr(model, name) for name in LEARNED},
    }
    if network.kind != "keras":
        return network.members() | manifest_members(manifest)
    from pykeras3r._keras.saving.members import network_members

    return network_members(network) | manifest_members(manifest)
