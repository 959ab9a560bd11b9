"""Files with a text on each line."""

import glob
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from pykeras3r._core.checks import describe, one_of
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError, InputError
from pykeras3r._core.origins import Files
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._core.texts import as_texts, native
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.rows import UNNAMED, Rows
from pykeras3r._io.decoding import codec_name, decode
from pykeras3r._io.input_file import BLOCK_BYTES, MAX_ROW_CHARACTERS, InputFile, decompressor, existing_file
from pykeras3r._io.table import in_groups

SMALL_FILE_BYTES = 1 << 16


@with_spare("buffer_size", "num_parallel_reads", "name", "record_spec", "parallel_records")
def text_line_dataset(
    filenames: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    compression_type: str | None = "auto",
    *,
    encoding: str | None = None,
) -> Dataset:
    """Read each line of one or more files as a text.

    Args:
        filenames: The files, in order. A name that no file has is taken as a pattern, such as `"data/*.txt"`.
        compression_type: `"ZLIB"` for bare zlib data that is not named `.zlib`. Otherwise `"auto"`, `"GZIP"`
            and `""` are alike, since compression shows in a file's first bytes.
        encoding: The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A Dataset without batches or labels. An empty line is an empty text.
    """
    one_of("compression_type", compression_type, ("auto", "", "GZIP", "ZLIB", None))
    encoding = encoding and codec_name(encoding)
    given = native(filenames)
    names = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    paths = [path for name in names for path in _matching_files(name)]
    if not paths:
        raise ArgumentError("filenames", f"must name at least one file. Received: {describe(filenames)}.")

    def read() -> Iterator[Rows]:
        lines = chain.from_iterable(_lines(path, compression_type == "ZLIB", encoding) for path in paths)
        return (Rows({UNNAMED: as_texts(group)}) for group in in_groups(lines, len))

    return Dataset(read, origins=({Files(paths)},))


def arriving_lines(stream: BufferedIOBase, encoding: str | None, start: bytes = b"") -> Iterator[list[str]]:
    """Yield the whole lines of a pipe as soon as they are there. `start` is what was read of it already."""
    held = bytearray(start)
    while block := stream.read1(BLOCK_BYTES):
        held += block
        if len(held) > MAX_ROW_CHARACTERS:
            raise InputError(f"standard input has a line of over {MAX_ROW_CHARACTERS:,} bytes, the limit.")
        if b"\n" in block and b"\0" not in held[:8]:  # UTF-16 cannot be cut at a byte.
            end = held.rindex(b"\n") + 1
            yield _split(decode(bytes(held[:end]), encoding, "standard input"))
            del held[:end]
    yield _split(decode(bytes(held), encoding, "standard input"))


def _matching_files(name: object) -> list[str]:
    if not isinstance(name, str | bytes | os.PathLike):
        raise ArgumentTypeError("filenames", f"must be paths. Received: {describe(name)}.")
    # os.path, since pathlib would take longer than reading a small file does.
    path = os.path.expanduser(os.fsdecode(name))  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return [os.path.abspath(path)]  # noqa: PTH100
    found = [] if Path(path).exists() else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    return [str(existing_file(file)) for file in [*filter(os.path.isfile, found)] or [path]]


def _lines(path: str, is_zlib: bool, encoding: str | None) -> Iterable[str]:
    if is_zlib or path.endswith(".zlib"):
        return InputFile(_inflated(path), encoding, path).stripped_lines()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        data = file.read(SMALL_FILE_BYTES)
        data += file.read(1)
    if len(data) > SMALL_FILE_BYTES or decompressor(data) or b"\0" in data:
        return InputFile(path, encoding).stripped_lines()
    return _split(decode(data, encoding, path))


def _split(text: str) -> list[str]:
    lines = text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")
    return lines if lines[-1] else lines[:-1]


def _inflated(path: str) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    with Path(path).open("rb") as packed, suppress(zlib.error):
        yield from map(inflater.decompress, iter(lambda: packed.read(1 << 14), b""))
    if not inflater.eof:
        raise InputError(f"{path} is damaged, cut short or not zlib data.")
