"""Where an interrupted tuning waits: in the user's folder, or else in one that goes with the process."""

from __future__ import annotations

import functools
import hashlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pykeras3r._core.saving import replacing


class Backup:
    """Named after all that decides the result, so that only the same run goes on from it."""

    def __init__(self, folder: Path | None, decisive: Iterable[bytes]) -> None:
        digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in decisive)).hexdigest()
        self._path = Path(folder or _own_folder().name, f"tuning-{digest[:20]}.npz")

    def read(self) -> list[np.ndarray] | None:
        try:
            with np.load(self._path) as file:
                return list(file.values())
        except FileNotFoundError:
            return None

    def write(self, values: Iterable[np.ndarray]) -> None:
        with replacing(self._path) as file:
            np.savez(file, *values)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


@functools.cache
def _own_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="pykeras3r-")
