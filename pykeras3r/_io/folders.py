"""Reading a folder that has a folder of text files for each class."""

from __future__ import annotations

import os
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow.compute as pc

from pykeras3r._core import limits
from pykeras3r._core.checks import Targets, invalid, listing, one_of, share, whole_or_none
from pykeras3r._core.console import note, warn
from pykeras3r._core.errors import ArgumentError, InputError, MissingFileError
from pykeras3r._core.origins import Files
from pykeras3r._core.seeds import steady_seed
from pykeras3r._core.texts import CHUNK_BYTES, CHUNK_ROWS, as_texts
from pykeras3r._data.copies import sketch_dataset, split_groups
from pykeras3r._data.dataset import Dataset, Facts
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labels import Labels, merge_names
from pykeras3r._data.rows import UNNAMED, Rows
from pykeras3r._data.splits import hold_out, strata_of
from pykeras3r._io.decoding import decode, legacy_encoding, unicode_encoding

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r")
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def text_dataset_from_directory(
    directory: str | os.PathLike[str],
    labels: Literal["inferred"] | Targets = "inferred",
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    batch_size: int | None = 32,
    max_length: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
    follow_links: bool = False,
    verbose: bool = True,
    *,
    encoding: str | None = None,
) -> Any:
    """Read a folder with a folder for each class and a file for each text.

    Files ending in `.txt`, in any case, and files with no extension are read. Hidden files, and files
    beside the class folders, are not.

    Args:
        directory: The folder.
        labels: `"inferred"` from the folders' names, `None`, or a label for each file in the order of their
            paths.
        label_mode: How iterating shows labels: `"int"`, `"binary"`, `"categorical"`, or `None` for no labels.
        class_names: The class folders to read, in this order. By default all, sorted.
        batch_size: The texts in a batch, or `None` for no batches.
        max_length: How many characters of each text to keep.
        shuffle: Whether the files come in a mixed order, the same at every pass, or in that of their paths.
        seed: The seed of that order and of the split.
        validation_split: The share of each class's files to hold out.
        subset: With `validation_split`: `"training"`, `"validation"` or `"both"`.
        follow_links: Whether to enter linked folders inside a class folder.
        verbose: Whether to say what was found.
        encoding: The files' encoding, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns:
        A Dataset, or with `subset="both"` the training and the validation dataset.
    """
    one_of("label_mode", label_mode, ("int", "binary", "categorical", None))
    if validation_split:
        one_of("subset", subset, ("training", "validation", "both"))
    elif subset is not None:
        raise invalid("validation_split", f"given with `subset={subset!r}`", validation_split)
    root, seed = Path(directory).expanduser().resolve(), steady_seed(seed)
    paths, y = _index(root, labels, class_names, follow_links)
    if isinstance(y, Labels):
        if label_mode == "binary" and len(y.names) != 2:
            raise invalid("label_mode", f'"int" for the classes {listing(y.names)}', label_mode)
        y = replace(y, mode=label_mode or "int")
    say = note if verbose else lambda message: None
    say(
        f"Found {len(paths)} files"
        + (f" belonging to {len(y.names)} classes." if isinstance(y, Labels) else ".")
    )
    order = np.random.default_rng(seed).permutation(len(paths)) if shuffle else np.arange(len(paths))
    batch_size, max_length = whole_or_none("batch_size", batch_size), whole_or_none("max_length", max_length)
    legacy = cache(partial(_legacy_encoding, paths))

    def dataset(rows: np.ndarray) -> Dataset:
        chosen = y[rows] if y is not None and label_mode else None
        reader = _Reader([paths[row] for row in rows], chosen, encoding, legacy, max_length, seed)
        facts = Facts(len(rows), getattr(chosen, "names", None))
        return Dataset(reader, facts, batch_size, origins=({Files(reader.paths)},))

    if not validation_split:
        return dataset(order)
    count = int(share("validation_split", validation_split) * len(paths))
    strata, sketches = strata_of(y, len(paths)), sketch_dataset(dataset(np.arange(len(paths))))
    held = hold_out(count, strata, split_groups(sketches, strata), seed)[order]
    if not held.any():
        raise invalid(
            "validation_split", f"large enough to hold out one of {len(paths)} files", validation_split
        )
    halves = {"training": order[~held], "validation": order[held]}
    datasets = {name: dataset(rows) for name, rows in halves.items() if subset in (name, "both")}
    for name, half in datasets.items():
        say(f"Using {half.facts.rows} files for {name}.")
    if subset == "both":
        return tuple(datasets.values())
    _check_pairing(root, str(subset), datasets[str(subset)].read)
    return datasets[str(subset)]


@dataclass(eq=False)
class _Reader:
    paths: list[str]
    labels: Any
    encoding: str | None
    legacy_encoding: Callable[[], str]
    max_length: int | None
    seed: int
    paired: bool = False

    def __call__(self) -> Iterator[Rows]:
        start, size, contents = 0, 0, []
        for stop, path in enumerate(self.paths, 1):
            contents.append(_read(path))
            size += len(contents[-1])
            if size >= CHUNK_BYTES or stop - start == CHUNK_ROWS or stop == len(self.paths):
                texts = as_texts(
                    [self._decode(*pair) for pair in zip(contents, self.paths[start:stop], strict=True)]
                )
                texts = pc.utf8_slice_codeunits(texts, 0, self.max_length) if self.max_length else texts
                yield Rows({UNNAMED: texts}, None if self.labels is None else self.labels[start:stop])
                start, size, contents = stop, 0, []

    def _decode(self, data: bytes, path: str) -> str | bytes:
        if data.isascii() and not self.encoding and b"\r" not in data and b"\0" not in data:
            return data
        encoding = self.encoding or unicode_encoding(data) or self.legacy_encoding()
        return decode(data, encoding, repr(path)).replace("\r\n", "\n")


def _legacy_encoding(paths: list[str]) -> str:
    """Judge together the files that are not Unicode, since a short one tells too little."""
    files = ((path, data) for path in paths if not unicode_encoding(data := _read(path)))
    names, contents = zip(*islice(files, 200), strict=True)
    return legacy_encoding(
        b"\n".join(data[:5000] for data in contents), f"{names[0]!r}, with the files like it,"
    )


def _read(path: str) -> bytes:
    descriptor = os.open(path, _READ_BYTES)
    try:
        # Most files fit one read, which is twice as quick as open().read().
        data = os.read(descriptor, 2**13)
        if len(data) < 2**13:
            return data
        if (size := os.fstat(descriptor).st_size) > limits.TEXT_BYTES:
            raise InputError(
                f"{path!r} has {size:,} bytes, past the limit of {limits.TEXT_BYTES:,} for a text."
            )
    finally:
        os.close(descriptor)
    return Path(path).read_bytes()


def _index(root: Path, labels: Any, class_names: Any, follow_links: bool) -> tuple[list[str], Any]:
    """The files in the order of their paths, and their labels."""
    if not root.is_dir():
        raise MissingFileError(f"`directory` must be a folder. Received: {str(root)!r}, which is none.")
    skipped: Counter[str] = Counter()
    if not isinstance(labels, str):
        if class_names is not None:
            raise invalid("class_names", 'left out unless `labels="inferred"`', class_names)
        paths = sorted(_text_files(str(root), follow_links, skipped))
        y = None if labels is None else as_labels(labels, "labels")
        if y is not None and len(y) != len(paths):
            raise ArgumentError(
                "labels", f"has {len(y):,} labels for {len(paths):,} files. Give one for each."
            )
    else:
        one_of("labels", labels, ("inferred",))
        folders = sorted(entry.name for entry in _entries(str(root)) if entry.is_dir())
        wanted = folders if class_names is None else [str(name) for name in np.atleast_1d(class_names)]
        if not set(wanted) <= set(folders) or len(set(wanted)) < len(wanted):
            raise invalid("class_names", f"different names among the folders {listing(folders)}", class_names)
        files = {name: sorted(_text_files(str(root / name), follow_links, skipped)) for name in wanted}
        names = [name for name in wanted if files[name] or class_names is not None]
        paths = [path for name in names for path in files[name]]
        codes = np.repeat(np.arange(len(names), dtype=np.int32), [len(files[name]) for name in names])
        y = Labels(codes, tuple(names), ordered=True).recode(merge_names(names))
    kinds = ", ".join(f"{count} *{suffix}" for suffix, count in skipped.most_common(5))
    if not paths:
        raise InputError(
            f"{str(root)!r} has no text files{f' (only {kinds})' if kinds else ''}. "
            "It needs a folder for each "
            "class, with .txt files inside; for files without classes, pass `labels=None`."
        )
    if skipped:
        warn(f"{str(root)!r} has files that were not read, since they do not end in .txt: {kinds}.")
    return paths, y


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [entry for entry in entries if entry.name[0] != "." and entry.name.lower() not in _CLUTTER]


def _text_files(
    folder: str, follow_links: bool, skipped: Counter[str], above: tuple[str, ...] = ()
) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:
        return
    for entry in _entries(folder):
        if entry.is_dir(follow_symlinks=follow_links):
            yield from _text_files(entry.path, follow_links, skipped, (*above, real))
        elif entry.is_file():
            _, dot, extension = entry.name.lower().rpartition(".")
            if not dot or extension == "txt":
                yield entry.path
            else:
                skipped[dot + extension] += 1


_halves: defaultdict[tuple[Path, str], weakref.WeakSet[_Reader]] = defaultdict(weakref.WeakSet)


def _check_pairing(root: Path, subset: str, reader: Any) -> None:
    """Refuse a subset that overlaps the other subset, read by an earlier call and still in use."""
    other = "training" if subset == "validation" else "validation"
    earlier = [half for half in _halves[root, other] if subset == "validation" or not half.paired]
    partners = [half for half in earlier if set(half.paths).isdisjoint(reader.paths)]
    if earlier and not partners:
        raise InputError(
            f"This {subset} subset (`seed={reader.seed}`) overlaps the {other} subset read before "
            f"(`seed={earlier[0].seed}`). Give both calls the same `seed` and `validation_split`, or read "
            'both at once with `subset="both"`.'
        )
    for half in (*partners, reader):
        half.paired = bool(partners)
    _halves[root, subset].add(reader)
