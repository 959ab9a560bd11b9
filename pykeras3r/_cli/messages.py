"""What the command says on standard error: one line for each warning or mistake, in the shell's terms."""

import os
import re
import sys
import warnings
from collections.abc import Callable
from typing import Any

import typer

from pykeras3r._core.console import printable

OPTIONS = "text|label|label_sep|keep|encoding|sheet|output|accuracy|validation_split|seed"
ARGUMENT = re.compile(rf'`({OPTIONS})(?:=([^`]+))?`|\b(encoding)="([\w-]+)"')


def run(command: Callable[[], Any]) -> int:
    """Run a subcommand. A mistake in its input ends it with one line, and anything else with a traceback."""
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            status = command()
            sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except typer.TyperException as error:
        say(f"error: {error.format_message().rstrip('.')}. See --help.")
        return 2
    except (OSError, ValueError, TypeError, ImportError, MemoryError) as error:
        say(f"error: {_cause(error)}")
        return 1
    return status or 0


def say(message: str) -> None:
    message = re.sub("`(x|data)`", "the data", message)
    print(printable(" ".join(ARGUMENT.sub(_as_option, message).splitlines())), file=sys.stderr)


def _as_option(match: re.Match[str]) -> str:
    name, value = match[1] or match[3], match[2] or match[4]
    return f"--{name.replace('_', '-')}" + (f" {value}" if value else "")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error) or "There is not enough memory."


class Notes:
    """Stands in for standard output while the library says what it found, which is not a result."""

    def write(self, text: str) -> int:
        for line in text.splitlines():
            if line:
                say(line)
        return len(text)

    def flush(self) -> None:
        sys.stderr.flush()

    def isatty(self) -> bool:
        return False
