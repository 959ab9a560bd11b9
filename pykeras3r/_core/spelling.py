"""How one message serves Python, R and the command.

A message writes each value with `checks.describe`, which spells it in the caller's language, and puts code,
in Python, between backticks. Nothing else in it is ever changed.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

# A quoted value is matched so that backticks inside it are not. An apostrophe in a word opens nothing.
_QUOTED_OR_CODE = re.compile(r"""(?<!\w)'(?:[^'\\\n]|\\.)*'(?!\w)|"(?:[^"\\\n]|\\.)*"|`([^`\n]+)`""")


class Spelling(reprlib.Repr):
    """Writes values as Python does, but short."""

    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 80

    def value(self, value: Any, argument: str | None = None) -> str:
        """`argument` is the one that was given the value, if that is known."""
        shape = getattr(value, "shape", None)
        if isinstance(shape, tuple) and shape:
            return f"{self.kind(value)} of shape {self.repr(tuple(shape))}"
        return self.repr(value)

    def kind(self, value: object) -> str:
        return type(value).__name__


spelling = ContextVar("spelling", default=Spelling())  # noqa: B039 (it is never changed)


def respell_code(message: str, respell: Callable[[str], str]) -> str:
    """Replace each piece of code, with its backticks, by what `respell` makes of it."""
    return _QUOTED_OR_CODE.sub(lambda match: respell(match[1]) if match[1] else match[0], message)
