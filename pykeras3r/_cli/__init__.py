"""The command. Nothing slow is imported until a subcommand runs, so that `--help` is quick."""

from collections.abc import Sequence

from pykeras3r._cli.commands import app
from pykeras3r._cli.messages import run
from pykeras3r._core.console import make_streams_lenient


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    make_streams_lenient()
    return run(app, arguments)
