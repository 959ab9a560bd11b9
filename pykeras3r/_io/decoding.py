"""Bytes into text."""

import codecs

from pykeras3r._core.checks import invalid
from pykeras3r._core.errors import InputError

FIX = 'Save it as UTF-8, or name its encoding, as in `encoding="gbk"`.'


def decode(data: bytes, encoding: str | None, source: str) -> str:
    """Return `data` as text, without a byte-order mark. `source` names it in errors."""
    encoding = encoding or unicode_encoding(data) or legacy_encoding(data, source)
    try:
        return data.decode(codec_name(encoding)).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(source, encoding, error) from None


def unicode_encoding(data: bytes) -> str | None:
    """UTF-16 by its mark, or UTF-8. Damaged UTF-8 counts, to fail rather than be garbled as Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    readable = data.decode("utf-8", "ignore")
    damaged = len(data) - len(readable.encode())
    return None if damaged and damaged >= len(readable) - len(readable.encode("ascii", "ignore")) else "utf-8"


def legacy_encoding(data: bytes, source: str) -> str:
    """Windows-1252, if the bytes make sense in it."""
    from charset_normalizer import from_bytes

    # The library judges by the share of odd characters, which one sign would decide in a very short text.
    if not from_bytes(data.ljust(40), cp_isolation=["cp1252"], threshold=0.5, preemptive_behaviour=False):
        raise InputError(f"{source} is not UTF-8, UTF-16 or Windows-1252 text. {FIX}")
    return "cp1252"


def codec_name(encoding: str) -> str:
    """Check that `encoding` names a text encoding, and return its standard name."""
    try:
        " ".encode(encoding)
    except (LookupError, TypeError):
        raise invalid("encoding", 'the name of an encoding, such as "utf-8" or "cp1252"', encoding) from None
    return codecs.lookup(encoding).name


def undecodable(source: str, encoding: str, error: UnicodeError) -> ValueError:
    found = f" (byte 0x{error.object[error.start]:02x})" if isinstance(error, UnicodeDecodeError) else ""
    return InputError(f"{source} is not {encoding} text{found}. {FIX}")
