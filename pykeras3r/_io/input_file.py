"""A local file that can be read many times, as bytes or as text, whatever its compression and encoding."""

import bz2
import gzip
import io
import lzma
import os
import re
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import IO

from pykeras3r._core.errors import FolderError, InputError, MissingFileError
from pykeras3r._io.decoding import codec_name, legacy_encoding, undecodable, unicode_encoding

MAX_ROW_CHARACTERS = 64_000_000
BLOCK_BYTES = 1 << 20
DECOMPRESSORS = {rb"\x1f\x8b": gzip, rb"BZh\d1AY&SY": bz2, rb"\xfd7zXZ\x00": lzma}

PathLike = str | os.PathLike[str]


class InputFile:
    """A path, always taken literally, or blocks of bytes that are called `name`."""

    def __init__(self, file: PathLike | Iterable[bytes], encoding: str | None = None, name: str = "") -> None:
        self.given_encoding = encoding and codec_name(encoding)
        if not isinstance(file, str | os.PathLike):
            self.name, self.suffix, self.path = name or "standard input", "", self._spool(file)
        else:
            self.name, self.suffix, self.path = os.fspath(file), format_suffix(file), existing_file(file)
            if not self.path.is_file():  # A pipe can be read only once.
                with self.path.open("rb") as pipe:
                    self.path = self._spool(blocks_of(pipe))
        self.status = self.path.stat()

    def check_unchanged(self) -> None:
        now = existing_file(self.path).stat()
        if (now.st_size, now.st_mtime_ns) != (self.status.st_size, self.status.st_mtime_ns):
            raise InputError(f"{self.name} has changed since it was opened. Read it again.")

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open the file's bytes, decompressed."""
        with self.path.open("rb") as raw:
            library = decompressor(raw.peek(10))
            try:
                with library.open(raw) if library else raw as unpacked:
                    yield unpacked
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"{self.name} is damaged or cut short: {error}.") from None

    @contextmanager
    def text(self, newline: str = "\n") -> Iterator[io.TextIOWrapper]:
        """Open the file's text, after any byte-order mark, with its line ends untouched."""
        with self.binary() as binary, io.TextIOWrapper(binary, self.encoding, newline=newline) as text:
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
            except UnicodeError as error:
                raise undecodable(self.name, self.encoding, error) from None

    def lines(self) -> Iterator[str]:
        """Yield the lines, each with its line end. A carriage return ends one only where most end so."""
        with self.text("" if self.start.count("\r") > 2 * self.start.count("\n") else "\n") as text:
            while line := text.readline(MAX_ROW_CHARACTERS):
                if len(line) == MAX_ROW_CHARACTERS:
                    raise InputError(f"{self.name} has a row of {len(line):,} characters or more. Split it.")
                yield line

    def stripped_lines(self) -> Iterator[str]:
        return (line.removesuffix("\n").removesuffix("\r") for line in self.lines())

    @cached_property
    def start(self) -> str:
        """The first few thousand characters."""
        with self.text() as text:
            start = text.read(1 << 14)
        if start.count("\0") > max(2, len(start) // 20):
            fix = 'If it is text, name its encoding, as in `encoding="utf-16-le"`.'
            raise InputError(f"{self.name} is not a text file, or is UTF-16 without a byte-order mark. {fix}")
        return start

    @cached_property
    def encoding(self) -> str:
        """The encoding given, or else the one that the first block with more than ASCII shows."""
        if self.given_encoding:
            return self.given_encoding
        with self.binary() as binary:
            block = next((block for block in blocks_of(binary) if not block.isascii()), b"")
            return unicode_encoding(block) or legacy_encoding(block, self.name)

    def _spool(self, blocks: Iterable[bytes]) -> Path:
        descriptor, name = tempfile.mkstemp(prefix="pykeras3r-")
        weakref.finalize(self, os.unlink, name)
        with os.fdopen(descriptor, "wb") as copy:
            copy.writelines(blocks)
        return Path(name)


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Read blocks that fit a processor's cache, up to a line's end if one is near."""
    return iter(lambda: stream.read(BLOCK_BYTES // 8) + stream.readline(BLOCK_BYTES), b"")


def decompressor(start: bytes) -> ModuleType | None:
    return next((library for magic, library in DECOMPRESSORS.items() if re.match(magic, start)), None)


def existing_file(file: PathLike) -> Path:
    path = Path(file).expanduser().absolute()
    if path.is_dir():
        raise FolderError(f"{os.fspath(file)} is a folder, and a file is needed here.")
    if not path.exists():
        advice = " Only local files are read: download it first." if "://" in os.fspath(file) else ""
        raise MissingFileError(f"There is no file {os.fspath(file)}.{advice}")
    return path


def format_suffix(file: PathLike) -> str:
    """Return the extension that names the format: ".csv" for "Data.CSV.gz"."""
    path = Path(os.fspath(file).lower())
    return Path(path.stem).suffix if path.suffix in (".gz", ".bz2", ".xz") else path.suffix
