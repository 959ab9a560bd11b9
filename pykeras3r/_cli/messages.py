"""What the command says on standard error: one line for each warning or mistake, in the shell's terms."""

import os
import sys
import traceback
import warnings
from collections.abc import Sequence

import typer

from pykeras3r._core.console import printable
from pykeras3r._core.errors import Error
from pykeras3r._core.spelling import respell_code

MISTAKE, USAGE, BUG = 1, 2, 70  # exit statuses; the last is EX_SOFTWARE of sysexits.h
_options: set[str] = set()  # of all subcommands, such as "--label-sep"


def run(app: typer.Typer, arguments: Sequence[str] | None) -> int:
    """Run the command. A mistake in its input ends it with one line, and a bug of ours with a traceback."""
    subcommands = typer.main.get_group(app).commands.values()
    _options.update(name for command in subcommands for option in command.params for name in option.opts)
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            status = app(arguments, prog_name="pykeras3r", standalone_mode=False)
            sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return MISTAKE
    except typer.TyperException as error:
        say(f"error: {error.format_message().rstrip('.')}. See --help.")
        return USAGE
    except (Error, OSError, MemoryError, ModuleNotFoundError) as error:
        say(f"error: {_cause(error)}")
        return MISTAKE
    except Exception:
        print(*map(printable, traceback.format_exc().splitlines()), sep="\n", file=sys.stderr)
        say("error: This is a bug in pykeras3r. Please report it, with the lines above.")
        return BUG
    return status or 0


def say(message: str) -> None:
    print(printable(" ".join(respell_code(message, _in_shell).splitlines())), file=sys.stderr)


def _in_shell(code: str) -> str:
    """An argument of the library, with its value or without, as the option that sets it."""
    name, _, value = code.partition("=")
    if code in ("x", "data"):
        return "the data"
    option = f"--{name.replace('_', '-')}"
    return f"{option} {value}".rstrip() if option in _options else f"`{code}`"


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
