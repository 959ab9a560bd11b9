"""What the Python that R uses lacks.

R also runs this file by itself, on any Python, so it imports only the standard library.
"""

from __future__ import annotations

import importlib.metadata
import importlib.util
import re
import sys


def complaint(requirements: list[str], python_versions: str, python: str) -> str | None:
    """Name the interpreter, what it lacks and the command that mends it. None if all is there."""
    if sys.version_info[:2] < _floor(python_versions):
        return (
            f"R uses the Python at {python}, which is too old: pykeras3r needs {python_versions}. "
            'Restart R and run Sys.setenv(RETICULATE_PYTHON = "managed") first.'
        )
    lacking = [requirement for requirement in requirements if not is_met(requirement)]
    # One with a condition may not be for this machine. The installer knows.
    if not (certain := [requirement for requirement in lacking if ";" not in requirement]):
        return None
    has_pip = importlib.util.find_spec("pip")
    installer = f'"{python}" -m pip install' if has_pip else f'uv pip install --python "{python}"'
    quoted = " ".join(f'"{requirement}"' for requirement in lacking)
    return (
        f"R uses the Python at {python}, which lacks {', '.join(certain)}. "
        f"Run this in a terminal, then restart R:\n  {installer} {quoted}"
    )


def is_met(requirement: str) -> bool:
    requirement = requirement.partition(";")[0]
    name = re.split(r"[^\w.-]", requirement)[0]
    try:
        return _numbers(importlib.metadata.version(name)) >= _floor(requirement)
    except importlib.metadata.PackageNotFoundError:
        return bool(importlib.util.find_spec(name))  # as tensorflow-cpu provides tensorflow


def _floor(requirement: str) -> tuple[int, ...]:
    return _numbers(requirement.partition(">=")[2].partition(",")[0])


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
