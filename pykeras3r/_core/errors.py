"""The package's own errors. Each is also the built-in error that Python would raise for the same mistake."""

from __future__ import annotations


class Error(Exception):
    """A mistake that the user can mend. Any other exception is a fault of ours, or of the machine."""

    argument: str | None = None


class InputError(Error, ValueError):
    """Data, a file or a model that cannot be used as it is."""


class InputTypeError(Error, TypeError):
    """Data, or a call, of the wrong kind."""


class _AboutArgument(Error):
    """`problem` is the sentence after the argument's name, which R and the command spell their own way."""

    def __init__(self, argument: str, problem: str) -> None:
        super().__init__(argument, problem)
        self.argument, self.problem = argument, problem

    def __str__(self) -> str:
        return f"`{self.argument}` {self.problem}"


class ArgumentError(_AboutArgument, InputError):
    """An argument with a wrong value."""


class ArgumentTypeError(_AboutArgument, InputTypeError):
    """An argument of a wrong type."""


class MissingFileError(Error, FileNotFoundError):
    """A file, a folder or a program that is not there."""


class ExistingFileError(Error, FileExistsError):
    """A path that would be overwritten."""


class FolderError(Error, IsADirectoryError):
    """A folder where a file is due."""


class MissingPackageError(Error, ImportError):
    """An optional package that is not installed."""


class ProcessError(Error, RuntimeError):
    """Something that this process can no longer do, but a new one could."""
