"""Why a file cannot be opened, said in one sentence that starts with its name."""

from __future__ import annotations

import contextlib
import errno
import textwrap
from collections.abc import Iterator

from pykeras3r._core.console import printable
from pykeras3r._core.errors import InputError, ProcessError


class Refusal(Exception):
    """The rest of a sentence about the file, such as "is not a model file."."""


def damaged(reason: str) -> Refusal:
    return Refusal(f"is damaged: {reason.rstrip('.')}. Copy it again, or save the model anew.")


def gist(error: Exception) -> str:
    """The heart of a message. Those of Keras quote whole files before they come to the point."""
    message = str(error).rpartition("Exception encountered: ")[2]
    return textwrap.shorten(message[:1000], 250, placeholder=" ...") or type(error).__name__


@contextlib.contextmanager
def damage(*kinds: type[Exception]) -> Iterator[None]:
    """For code in which these errors can only come from what the file holds."""
    try:
        yield
    except kinds as error:
        if _is_of_machine(error) or isinstance(error, Refusal):
            raise
        is_lookup = isinstance(error, KeyError)
        raise damaged(f"{gist(error)} is missing or unknown" if is_lookup else gist(error)) from None


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Start a refusal with the file's name. What else goes wrong may not be the file's fault."""
    try:
        yield
    except Exception as error:
        if _is_of_machine(error):
            raise
        cause: BaseException | None = error
        while cause and not isinstance(cause, Refusal):  # Keras wraps the errors that pass through it
            cause = cause.__cause__ or cause.__context__
        reason = cause or f"could not be opened. {type(error).__name__}: {gist(error)}"
        raise InputError(printable(f"{name} {reason}")) from None if cause else error


def _is_of_machine(error: Exception) -> bool:
    system_failed = getattr(error, "errno", None) not in (None, errno.EINVAL)  # EINVAL: a wrong offset
    return system_failed or isinstance(error, ImportError | MemoryError | ProcessError)
