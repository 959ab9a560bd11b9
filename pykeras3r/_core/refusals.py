"""Why a file cannot be opened, said in one sentence that starts with its name."""

from __future__ import annotations

import contextlib
import errno
import textwrap
from collections.abc import Iterator

from pykeras3r._core.console import printable
from pykeras3r._core.errors import InputError


class Refusal(Exception):
    """The rest of a sentence about the file, such as "is not a model file."."""


def damaged(reason: str) -> Refusal:
    return Refusal(f"is damaged: {reason.rstrip('.')}. Copy it again, or save the model anew.")


def gist(error: Exception) -> str:
    """The heart of a message. Those of Keras quote whole files before they come to the point."""
    message = str(error).rpartition("Exception encountered: ")[2]
    return textwrap.shorten(message[:1000], 250, placeholder=" ...") or type(error).__name__


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Whatever a library stumbles over inside is the file's fault, unless it is the machine's."""
    try:
        yield
    except Exception as error:
        system_failed = getattr(error, "errno", None) not in (None, errno.EINVAL)  # EINVAL: a wrong offset
        if system_failed or isinstance(error, ImportError | MemoryError):
            raise
        raise InputError(printable(f"{name} {_refusal_behind(error)}")) from None


def _refusal_behind(error: Exception) -> Refusal:
    """Keras wraps the errors that pass through it in its own."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, Refusal):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, Refusal):
        return cause
    return damaged(f"{gist(error)} is missing or unknown" if isinstance(error, KeyError) else gist(error))
