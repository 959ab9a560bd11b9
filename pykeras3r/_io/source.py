"""A local file that can be read many times, as bytes or as text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from pykeras3r._core.errors import FolderError, InputError, MissingFileError
from pykeras3r._io.decoding import codec_name, encoding_of, is_utf8, undecodable

MAX_ROW_CHARACTERS = 64_000_000
BLOCK_BYTES = 1 << 20
DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
COMPRESSED = re.compile(b"|".join(DECOMPRESSORS))
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")

PathLike = str | os.PathLike[str]


class Source:
    """A path, always taken literally, or a binary stream such as standard input."""

    def __init__(
        self,
        file: PathLike | IO[bytes],
        encoding: str | None = None,
        *,
        name: str = "standard input",
        start: bytes = b"",
    ) -> None:
        """`name` is what to call a stream, and `start` what was read of it already."""
        self.given_encoding = encoding and codec_name(encoding)
        if not isinstance(file, str | os.PathLike):
            self.name, self.suffix = name, ""
            self.path = self._spool(file, start)
        else:
            self.name, self.suffix = os.fspath(file), format_suffix(file)
            self.path = existing_file(file)
            if not self.path.is_file():  # A pipe can be read only once.
                with self.path.open("rb") as pipe:
                    self.path = self._spool(pipe)
        self.version = self._current_version()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open the file's bytes, decompressed."""
        if self._current_version() != self.version:
            raise InputError(f"{self.name} has changed since it was opened. Read it again.")
        with self.path.open("rb") as raw:
            start = raw.peek(10)
            opener = next((opener for magic, opener in DECOMPRESSORS.items() if re.match(magic, start)), None)
            if opener is None:
                yield raw
                return
            try:
                with opener(raw) as unpacked:
                    yield unpacked
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"{self.name} is damaged or cut short: {error}.") from None

    @contextmanager
    def text(self, newline: str = "\n") -> Iterator[IO[str]]:
        """Open the file's text, after any byte-order mark, with its line ends untouched."""
        with self.binary() as binary, io.TextIOWrapper(binary, self.encoding, newline=newline) as text:
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
            except UnicodeError as error:
                raise undecodable(self.name, self.encoding, error) from None

    def by_lines(self) -> AbstractContextManager[IO[str]]:
        """Open the file's text. A carriage return ends a line only if there is no line feed."""
        return self.text("\n" if "\n" in self.start else "")

    def lines(self) -> Iterator[str]:
        """Yield the lines, each with its line end."""
        with self.by_lines() as text:
            while line := text.readline(MAX_ROW_CHARACTERS):
                if len(line) == MAX_ROW_CHARACTERS:
                    raise self.row_too_long()
                yield line

    def row_too_long(self) -> ValueError:
        return InputError(
            f"{self.name} has a row of {MAX_ROW_CHARACTERS:,} characters or more, which is the limit. "
            "Split it into shorter texts."
        )

    @cached_property
    def start(self) -> str:
        """The first few thousand characters."""
        with self.text() as text:
            start = text.read(1 << 14)
        if start.count("\0") > max(2, len(start) // 20):
            raise InputError(
                f"{self.name} is not a text file, or is UTF-16 without a byte-order mark. "
                'If it is text, name its encoding, as in `encoding="utf-16-le"`.'
            )
        return start

    @cached_property
    def encoding(self) -> str:
        """The encoding given, else UTF-8, else that of the first block that is not UTF-8."""
        if self.given_encoding:
            return self.given_encoding
        with self.binary() as binary:
            rest, only_ascii = b"", True
            while block := rest + (more := binary.read(BLOCK_BYTES)):
                if not is_utf8(block, complete=not more):
                    if not only_ascii:
                        break
                    # A block may end inside a UTF-16 character; its mark alone names the encoding.
                    marked = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                    return "utf-16" if marked else codec_name(encoding_of(block, self.name))
                text, used = codecs.utf_8_decode(block)
                rest, only_ascii = block[used:], only_ascii and text.isascii()
        return "utf-8"

    def _current_version(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _spool(self, stream: IO[bytes], start: bytes = b"") -> Path:
        descriptor, name = tempfile.mkstemp(prefix="pykeras3r-")
        weakref.finalize(self, os.unlink, name)
        with os.fdopen(descriptor, "wb") as copy:
            copy.write(start)
            shutil.copyfileobj(stream, copy)
        return Path(name)


def existing_file(file: PathLike) -> Path:
    """Return the absolute path of a file that exists."""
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
    return Path(path.stem).suffix if path.suffix in COMPRESSED_SUFFIXES else path.suffix
