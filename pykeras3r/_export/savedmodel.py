"""`export_savedmodel`: what can be exported, in which process, and where it goes."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pykeras3r._archive.saving import write_model
from pykeras3r._core.checks import invalid, listing
from pykeras3r._core.environment import check_installed
from pykeras3r._core.errors import ExistingFileError, InputError
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._data.memory import as_dataset
from pykeras3r._keras.backend import load_keras
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasVocabulary
from pykeras3r._model.text_model import TextModel
from pykeras3r._pipe import verb

_SAVEDMODEL_ENTRIES = {"assets", "fingerprint.pb", "saved_model.pb", "variables"}
_EXPORT_FILE = """
import sys
sys.path.insert(0, sys.argv[1])
import pykeras3r
try:
    pykeras3r.export_savedmodel(pykeras3r.load_model(sys.argv[2]), sys.argv[3])
except ValueError as error:
    sys.exit(str(error))
"""


@verb(MODEL)
@with_spare("format", "verbose", "input_signature")
def export_savedmodel(object: TextModel, export_dir_base: str | os.PathLike[str]) -> TextModel:
    """Write a SavedModel that takes raw texts and runs in TensorFlow Serving, without this package.

    Its `serve` gives what `predict` gives, and is checked for that before the export ends.

    Args:
        object: A model that takes texts, on any backend. Subwords cannot be exported.
        export_dir_base: A new or empty folder, or one with an earlier SavedModel. If the export fails, that
            stays whole.

    Returns:
        The model.
    """
    model = as_model(object)
    _check_exportable(model.core)
    with _replacing_folder(export_dir_base) as draft:
        if load_keras().backend.backend() == "tensorflow":
            from pykeras3r._export.serving import write_savedmodel

            write_savedmodel(model.core, draft)
        else:
            _export_on_tensorflow(model, draft)
    return model


def _check_exportable(model: Model) -> None:
    if len(model.inputs) > 1:
        raise InputError(
            f"A SavedModel takes one column of texts, but this model reads {listing(model.inputs, 30)}. "
            "Serve the model file with this package, or fit a model on one column."
        )
    if not model.encoder.takes_texts:
        raise InputError(
            "This model takes numbers, not texts. Export it with `as_keras_model(model).export(folder)`."
        )
    if isinstance(model.encoder, HasVocabulary) and model.encoder.vectorizer.options.split == "subword":
        raise InputError(
            'A model with `split="subword"` cannot be exported: stock TensorFlow has no SentencePiece op. '
            'Split by "whitespace" or "character", or serve the model file with this package.'
        )
    model.predict(as_dataset([""]))  # a model that cannot answer says why
    check_installed("tensorflow", "A SavedModel")


def _export_on_tensorflow(model: TextModel, folder: Path) -> None:
    """Keras keeps its backend for the life of a process."""
    write_model(model, file := folder.with_suffix(".keras"))
    result = subprocess.run(
        [sys.executable, "-c", _EXPORT_FILE, Path(__file__).parents[2], file, folder],
        env=os.environ | {"KERAS_BACKEND": "tensorflow"},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise InputError(f"The export on TensorFlow failed. {result.stderr.strip()[-1000:]}")


@contextlib.contextmanager
def _replacing_folder(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield the path of a new folder, which takes the place of `folder` once it is whole."""
    if not isinstance(folder, str | os.PathLike):
        raise invalid("export_dir_base", "the path of a folder", folder)
    target = Path(folder).expanduser().resolve()
    if target.is_file():
        raise ExistingFileError(f"{os.fspath(folder)!r} is a file. Give the path of a folder.")
    entries = {entry.name for entry in target.iterdir()} if target.exists() else set()
    if others := entries - _SAVEDMODEL_ENTRIES if "saved_model.pb" in entries else entries:
        raise ExistingFileError(
            f"{os.fspath(folder)!r} holds {listing(sorted(others))}, which an export would delete. "
            "Give a new or empty folder."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".export-", target.parent) as work:
        draft, earlier = Path(work, "new"), Path(work, "earlier")
        yield draft
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)
