"""Where an interrupted tuning waits: in the user's folder, or else in memory."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from pykeras3r._core.saving import replacing

_in_memory: dict[str, dict[int, list[np.ndarray]]] = {}  # of the latest fit alone


class Backups:
    """One for each run of a fit. They are named after all that decides the result, so only it finds them."""

    def __init__(self, folder: Path | None, decisive: Iterable[bytes]) -> None:
        digest = hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in decisive)).hexdigest()
        self._folder, self._name = folder and folder.expanduser(), f"tuning-{digest[:20]}"
        self._held = _in_memory.get(self._name, {})
        _in_memory.clear()
        _in_memory[self._name] = self._held
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)

    def read(self, run: int) -> list[np.ndarray] | None:
        if not self._folder:
            return self._held.get(run)
        try:
            with (self._folder / f"{self._name}-{run}.npz").open("rb") as file, np.load(file) as arrays:
                return list(arrays.values())
        except (FileNotFoundError, BadZipFile, EOFError):
            return None

    def write(self, run: int, values: list[np.ndarray]) -> None:
        if not self._folder:
            self._held[run] = values
            return
        with replacing(self._folder / f"{self._name}-{run}.npz") as file:
            np.savez(file, *values)

    def remove(self) -> None:
        self._held.clear()
        for path in self._folder.glob(f"{self._name}-*.npz") if self._folder else ():
            path.unlink(missing_ok=True)
