"""From an encoder's name to a folder with its files. Only a first use goes to the network."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pykeras3r._core.checks import invalid
from pykeras3r._core.console import is_watched
from pykeras3r._core.errors import MissingFileError
from pykeras3r._core.refusals import gist

WEIGHTS, TOKENIZER, CARD = "model.safetensors", "tokenizer.json", "README.md"
NEEDED = ("config.json", TOKENIZER, WEIGHTS)
# Data alone: no code, and no pickle.
_SETTINGS = ("modules.json", "1_Pooling/config.json", "config_sentence_*.json", "*_config.json")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w./-]*)?", re.ASCII)


class Source(NamedTuple):
    folder: Path
    name: str  # of a folder only the last part, since a model file travels
    revision: str | None


def locate(name: object, argument: str, only: str | None = None) -> Source:
    """A folder, or a model of the Hugging Face hub, as "owner/model" or "owner/model@revision"."""
    if not isinstance(name, str | os.PathLike) or not os.fspath(name):
        raise invalid(argument, "the name of a model on the Hugging Face hub, or a folder", name)
    if folder := as_folder(name):
        return Source(folder, folder.name, None)
    if not (isinstance(name, str) and _HUB_NAME.fullmatch(name)):
        raise MissingFileError(f"`{argument}` must be a hub name or a folder, and {str(name)!r} is neither.")
    repository, _, revision = name.partition("@")
    folder = _snapshot(repository, revision or None, [only] if only else [*NEEDED, CARD], argument)
    return Source(folder, repository, folder.name)


def as_folder(name: str | os.PathLike[str]) -> Path | None:
    path = os.path.expanduser(name)  # noqa: PTH111  (pathlib raises for an unknown user or a long name)
    return Path(path).resolve() if os.path.isdir(path) else None  # noqa: PTH112


def _snapshot(repository: str, revision: str | None, files: Sequence[str], argument: str) -> Path:
    import huggingface_hub as hub
    from tqdm.auto import tqdm

    # The card is fetched last, and not by transformers, so it shows that the settings are there too.
    cached = [hub.try_to_load_from_cache(repository, file, revision=revision) for file in files]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent

    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"disable": not is_watched(), "leave": False})

    try:
        for wanted in (_SETTINGS, files[:-1], files[-1:]) if CARD in files else (files,):
            folder = hub.snapshot_download(
                repository, revision=revision, allow_patterns=[*wanted], tqdm_class=Bar
            )
    except (OSError, ValueError) as error:
        raise MissingFileError(
            f"{repository!r} could not be downloaded from the Hugging Face hub. Check the name and the "
            f"network, or copy the model's folder from another machine and give it as `{argument}`. "
            f"The hub said: {gist(error)}"
        ) from None
    return Path(folder)
