"""The zip archive: its members, the format version, and the checksums that tie the members together."""

from __future__ import annotations

import contextlib
import json
import os
import zlib
from collections.abc import Iterator
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pykeras3r._core import limits
from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError
from pykeras3r._core.refusals import Refusal, damage, damaged
from pykeras3r._model.protocols import CONFIG

FORMAT_VERSION = 2
FOLDER = "pykeras3r/"
_INDEX = f"{FOLDER}format.json"

_ZIP_START, _HDF5_START = b"PK\x03\x04", b"\x89HDF"
_MOST_EXPANSION = 200  # real weights and vocabularies shrink far less, should somebody compress them
_ALWAYS_SMALL = 2**26
_ZIP_ERRORS = (BadZipFile, EOFError, zlib.error, NotImplementedError, UnicodeError)


class Archive:
    """Members that are streamed one at a time. `version` is None for a file of stock Keras."""

    def __init__(self, archive: ZipFile, version: int | None, entries: dict[str, ZipInfo]) -> None:
        self._archive, self.version, self.entries = archive, version, entries

    def open(self, name: str, mode: Literal["r", "w"] = "r") -> IO[bytes]:
        if mode == "w":
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            return self._archive.open(entry, "w", force_zip64=True)
        if name not in self.entries:
            raise damaged(f"its member {describe(name)} is missing")
        # Only with these methods, and only when given a size, does zipfile stop at the size that was checked.
        if self.entries[name].compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(f"its member {describe(name)} is compressed in an unusual way")
        return self._archive.open(self.entries[name])

    def read(self, name: str) -> bytes:
        with self.open(name) as member:
            return member.read(self.entries[name].file_size + 1)


@contextlib.contextmanager
def writing(file: IO[bytes]) -> Iterator[Archive]:
    with ZipFile(file, "w") as archive:
        # A name of ours goes first, so that no cut list of members can pass for a stock Keras file.
        archive.mkdir(FOLDER, 0o755)
        yield (members := Archive(archive, FORMAT_VERSION, {}))
        entries = archive.infolist()[1:]
        if (size := sum(entry.file_size for entry in entries)) > limits.MODEL_FILE_BYTES:
            raise InputError(f"The model {_too_large(size)} Use a smaller vocabulary or network.")
        index = {"format_version": FORMAT_VERSION, "crc32": {entry.filename: entry.CRC for entry in entries}}
        with members.open(_INDEX, "w") as member:
            member.write(json.dumps(index, indent=1).encode())


@contextlib.contextmanager
def reading(file: IO[bytes]) -> Iterator[Archive]:
    """A file of ours, or of stock Keras."""
    if (start := file.read(len(_ZIP_START))) == _HDF5_START:
        raise Refusal(
            "is an HDF5 file (.h5), the older format of Keras, which can hold code. If you trust it, convert "
            'it with `keras.saving.load_model(path).save("model.keras")`.'
        )
    if start != _ZIP_START:
        raise Refusal("is not a model file, or is damaged. It must be a .keras file from save_model().")
    packed = file.seek(0, os.SEEK_END)
    try:
        archive = ZipFile(file)
    except _ZIP_ERRORS:
        raise damaged("it is cut short, or its list of members is unreadable") from None
    with archive, damage(*_ZIP_ERRORS):
        members = Archive(archive, None, {entry.filename: entry for entry in archive.infolist()})
        size = sum(entry.file_size for entry in members.entries.values())
        if size > limits.MODEL_FILE_BYTES:
            raise Refusal(f"is damaged or too large: it {_too_large(size)}")
        if size > _ALWAYS_SMALL + _MOST_EXPANSION * packed:
            raise damaged(f"its {packed:,} bytes would unpack to {size:,}")
        if any(name.startswith(FOLDER) for name in members.entries):
            members = Archive(archive, *_indexed(members))
        elif CONFIG not in members.entries:
            raise Refusal(f"is not a model file, or is damaged: it is a zip archive without {CONFIG}.")
        yield members


@damage(ValueError, TypeError, KeyError, AttributeError)
def _indexed(members: Archive) -> tuple[int, dict[str, ZipInfo]]:
    index, entries = json.loads(members.read(_INDEX)), members.entries
    version = index["format_version"]
    if type(version) is not int or version < 1:
        raise damaged(f"its format version is {describe(version)}")
    if version > FORMAT_VERSION:
        raise Refusal(
            f"has the newer format {version}, and this release reads formats up to {FORMAT_VERSION}. "
            "Upgrade pykeras3r."
        )
    for name, checksum in index["crc32"].items():
        if name not in entries or checksum != entries[name].CRC:
            raise damaged(f"its member {describe(name)} was altered or removed after saving")
    return version, {name: entries[name] for name in index["crc32"]}


def _too_large(size: int) -> str:
    return f"takes {size:,} bytes, past the limit of {limits.MODEL_FILE_BYTES:,} for a model file."
