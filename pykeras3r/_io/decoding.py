"""Bytes into text."""

import codecs

from pykeras3r._core.errors import ArgumentError, InputError

COMMON_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Unlimited, the library mistakes cp1252 for its neighbours.


MOST_MESS = 0.5  # Lower refuses short French texts; higher takes damaged UTF-8 for cp1252.


def decode(data: bytes, encoding: str | None, source: str) -> str:
    """Return `data` as text, without a byte-order mark. `source` names it in errors."""
    encoding = encoding or ("utf-8" if is_utf8(data) else encoding_of(data, source))
    try:
        return data.decode(codec_name(encoding)).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(source, encoding, error) from None


def is_utf8(data: bytes, *, complete: bool = True) -> bool:
    """Tell whether `data` is UTF-8. Data that is not `complete` may end inside a character."""
    try:
        codecs.utf_8_decode(data, "strict", complete)
    except UnicodeDecodeError:
        return False
    return True


def encoding_of(data: bytes, source: str) -> str:
    """Name the encoding of bytes that are not UTF-8."""
    from charset_normalizer import from_bytes

    readable = data.decode("utf-8", "ignore")
    if len(readable) - len(readable.encode("ascii", "ignore")) > len(data) - len(readable.encode()):
        return "utf-8"  # Damaged UTF-8 must fail: as Windows-1252, its sound characters would be garbled.
    match = from_bytes(
        data, cp_isolation=COMMON_ENCODINGS, threshold=MOST_MESS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(
            f"{source} is not UTF-8, UTF-16 or Windows-1252 text. "
            'Save it as UTF-8, or name its encoding, as in `encoding="gbk"`.'
        )
    return match.encoding


def codec_name(encoding: str) -> str:
    """Check that `encoding` names a text encoding, and return its standard name."""
    try:
        " ".encode(encoding)
    except (LookupError, TypeError):
        raise ArgumentError(
            "encoding", f'must name an encoding, such as "utf-8" or "cp1252". Received: {encoding!r}.'
        ) from None
    return codecs.lookup(encoding).name


def undecodable(source: str, encoding: str, error: UnicodeError) -> ValueError:
    """The error for bytes that are not in `encoding`."""
    found = f" (byte 0x{error.object[error.start]:02x})" if isinstance(error, UnicodeDecodeError) else ""
    return InputError(
        f"{source} is not {encoding} text{found}. Save it as UTF-8, or give its real encoding as `encoding`."
    )
