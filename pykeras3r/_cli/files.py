"""What several subcommands read and write."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pykeras3r as k
from pykeras3r._cli.options import columns
from pykeras3r._core.console import printable
from pykeras3r._core.errors import FolderError, InputError

if TYPE_CHECKING:
    from pykeras3r._data.inputs import Wanted


def labelled(
    data: Path,
    wanted: "Wanted",
    label: list[str] | None,
    label_sep: str | None,
    encoding: str | None,
    **layout: Any,
) -> Any:
    from pykeras3r._io.datasets import read_labelled
    from pykeras3r._io.formats.parquet import parts_in
    from pykeras3r._io.table import ReadOptions

    if data.is_dir() and not parts_in(data):
        if wanted.names_columns or label or label_sep or set(layout.values()) != {None}:
            raise InputError(
                f"{data} is a folder, so its folders name the classes. Leave out the table options."
            )
        return k.text_dataset_from_directory(data, encoding=encoding)
    dataset = read_labelled(data, wanted, columns(label), label_sep, encoding, ReadOptions(**layout), True)
    if next(dataset.chunks()).y is None:
        raise InputError(f"{data} has no column of labels. Add one, or name it with --label.")
    return k.dataset_batch(dataset, 32)


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that would cost an input, or that would fail only when the work is done."""
    if output.is_dir():
        raise FolderError(f"--output must be a file, and {output} is a folder.")
    if output.is_file() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"--output {output} would replace an input. Choose another name.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not output.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PermissionError(
            f"--output {output} cannot be written, since {folder} is not a writable folder."
        )


def print_facts(facts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(facts, default=lambda array: array.tolist()))
        return
    for name, value in facts.items():
        if isinstance(value, list | tuple):
            value = ", ".join(map(str, value))
        print(printable(f"{name}: {value:.4f}" if isinstance(value, float) else f"{name}: {value}"))
