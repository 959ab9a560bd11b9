"""The zip archive: its members, the format version, and the checksums that tie the members together."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from typing import Any, BinaryIO

from pykeras3r._core import limits
from pykeras3r._core.checks import describe
from pykeras3r._core.errors import InputError
from pykeras3r._core.refusals import Refusal, damaged

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.weights.h5"
FOLDER = "pykeras3r/"
INDEX = f"{FOLDER}format.json"

_ZIP_START = b"PK\x03\x04"
_MOST_EXPANSION = 200  # real weights and vocabularies shrink far less, should somebody compress them
_ALWAYS_SMALL = 2**26


def write_archive(members: dict[str, bytes], file: BinaryIO) -> None:
    checksums = {name: zlib.crc32(content) for name, content in members.items()}
    index = json.dumps({"format_version": FORMAT_VERSION, "crc32": checksums}, indent=1).encode()
    # The index goes first, so that no cut list of members can pass for a stock Keras file.
    members = {INDEX: index} | members
    if (size := sum(map(len, members.values()))) > limits.MODEL_FILE_BYTES:
        raise InputError(f"The model {_too_large(size)} Use a smaller vocabulary or network.")
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content)


def read_archive(file: BinaryIO) -> dict[str, bytes]:
    """The members of a file of ours, or of stock Keras. Nothing is written to disk."""
    if file.read(len(_ZIP_START)) != _ZIP_START:
        raise Refusal("is not a model file, or is damaged. It must be a .keras file from save_model().")
    packed = file.seek(0, os.SEEK_END)
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise damaged("it is cut short, or its list of members is unreadable") from None
    with archive:
        entries = {entry.filename: entry for entry in archive.infolist()}
        size = sum(entry.file_size for entry in entries.values())
        if size > limits.MODEL_FILE_BYTES:
            raise Refusal(f"is damaged or too large: it {_too_large(size)}")
        if size > _ALWAYS_SMALL + _MOST_EXPANSION * packed:
            raise damaged(f"its {packed:,} bytes would unpack to {size:,}")
        if any(name.startswith(FOLDER) for name in entries):
            names = _indexed(json.loads(_unpack(archive, entries[INDEX])), entries)
        elif CONFIG in entries:
            names = list(entries)
        else:
            raise Refusal(f"is not a model file, or is damaged: it is a zip archive without {CONFIG}.")
        return {name: _unpack(archive, entries[name]) for name in names}


def _indexed(index: dict[str, Any], entries: dict[str, zipfile.ZipInfo]) -> list[str]:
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
    return [INDEX, *index["crc32"]]


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Only with these methods, and only when given a size, does zipfile stop at the size that was checked.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise damaged(f"its member {describe(entry.filename)} is compressed in an unusual way")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _too_large(size: int) -> str:
    return f"takes {size:,} bytes, past the limit of {limits.MODEL_FILE_BYTES:,} for a model file."
