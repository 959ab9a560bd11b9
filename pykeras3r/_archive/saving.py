"""Writing a model file: the archive that stock Keras writes, plus our own members."""

from __future__ import annotations

import os
from pathlib import Path

from pykeras3r._archive.container import writing
from pykeras3r._archive.manifest import write_manifest
from pykeras3r._core.checks import invalid
from pykeras3r._core.errors import ExistingFileError
from pykeras3r._core.saving import replacing
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb


@verb(MODEL)
@with_spare("zipped")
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
    model.core  # noqa: B018  (an untrained classifier says so)
    with replacing(path) as file, writing(file) as members:
        write_manifest(model._save(members), members)
