"""Finding or fetching the Large Movie Review Dataset of Maas et al. (ACL 2011)."""

from __future__ import annotations

import atexit
import functools
import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from pykeras3r._core.checks import one_of
from pykeras3r._core.console import note, progress
from pykeras3r._core.errors import MissingFileError
from pykeras3r._io.folders import text_dataset_from_directory

PUBLISHER = "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
CLASSES = ["neg", "pos"]
_SHA256 = "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"
_FOLDER = "aclImdb"
_REVIEW = re.compile(r"(?:\./)?(aclImdb/(?:train|test)/(?:neg|pos)/[\w-]+\.txt)", re.ASCII)
_MOST_BYTES = 2**29


def text_dataset_imdb(
    subset: str = "both", batch_size: int | None = 32, *, download: bool = True, url: str = PUBLISHER
) -> Any:
    """Load the IMDB film reviews: 25,000 for training and 25,000 for testing, `neg` and `pos`.

    They are looked for as `aclImdb` in the folder that `PYKERAS3R_DATA` names, then in the user's cache, and
    else downloaded into that cache (80 MB). Maas et al. (ACL 2011) collected and labelled them.

    Args:
        subset: `"train"`, `"test"` or `"both"`.
        batch_size: The texts in a batch, or `None` for no batches.
        download: Whether to download them if they are not at hand. Otherwise that is an error.
        url: The address of the archive, for a mirror.

    Returns:
        A Dataset, or for `"both"` the training and the test dataset.
    """
    one_of("subset", subset, ("train", "test", "both"))
    folder = find_imdb(download, url)
    datasets = tuple(
        text_dataset_from_directory(folder / name, class_names=CLASSES, batch_size=batch_size, verbose=False)
        for name in ("train", "test")
        if subset in (name, "both")
    )
    return datasets if subset == "both" else datasets[0]


def find_imdb(download: bool = True, url: str = PUBLISHER) -> Path:
    import platformdirs

    cached = platformdirs.user_cache_path("pykeras3r") / _FOLDER
    given = os.environ.get("PYKERAS3R_DATA")
    for folder in (Path(given).expanduser() / _FOLDER, cached) if given else (cached,):
        if _is_whole(folder):
            return folder
    if not download:
        raise MissingFileError(f"IMDB is neither in PYKERAS3R_DATA nor in {cached}. Pass `download=True`.")
    folder = _writable(cached.parent) / _FOLDER
    if not _is_whole(folder):
        _fetch(url, folder)
    return folder


def _writable(cache: Path) -> Path:
    """The cache, or where that cannot be written, a folder that lasts as long as the process."""
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache):
            return cache
    except OSError:
        return Path(_stand_in(cache).name)


@functools.cache
def _stand_in(cache: Path) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix=f"{cache.name}-")
    atexit.register(folder.cleanup)
    return folder


def _is_whole(folder: Path) -> bool:
    return all((folder / part / name).is_dir() for part in ("train", "test") for name in CLASSES)


def _fetch(url: str, folder: Path) -> None:
    """Download and unpack beside the cache, which gets the folder in one step or not at all."""
    import http.client
    import tarfile
    import zlib

    note(f"Downloading IMDB from {url} into {folder}.")
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".download-") as name:
        draft = Path(name)
        try:
            _download(url, draft / "archive")
            _unpack(draft / "archive", draft)
        except (OSError, EOFError, http.client.HTTPException, tarfile.TarError, zlib.error) as error:
            raise OSError(
                f"Could not get IMDB from {url}: {error}. Try again, or unpack the archive yourself and set "
                "PYKERAS3R_DATA to the folder that holds aclImdb."
            ) from error
        if not _is_whole(folder):  # another process may have been quicker
            shutil.rmtree(folder, ignore_errors=True)
            (draft / _FOLDER).rename(folder)


def _download(url: str, path: Path) -> None:
    import urllib.request

    digest = hashlib.sha256()
    with urllib.request.urlopen(url, timeout=60) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        with progress("Downloading IMDB (kB)", size // 1000 or None) as advance:
            while block := response.read(256_000):
                file.write(block)
                digest.update(block)
                advance(len(block) // 1000)
                if file.tell() > _MOST_BYTES:
                    raise OSError("the download is too large to be IMDB")
        if file.tell() < size:
            raise OSError(f"the download stopped after {file.tell():,} of {size:,} bytes")
    if url == PUBLISHER and digest.hexdigest() != _SHA256:
        raise OSError("the archive's checksum is not the published one")


def _unpack(path: Path, into: Path) -> None:
    """Write out the reviews alone. No link, and no name of another shape, reaches the disk."""
    import gzip
    import tarfile

    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        with progress("Unpacking IMDB") as advance:
            for member in archive:
                if member.offset_data + member.size > _MOST_BYTES:
                    raise OSError("the archive is too large to be IMDB")
                review = _REVIEW.fullmatch(member.name)
                if review and member.isfile() and (content := archive.extractfile(member)):
                    (into / review[1]).parent.mkdir(parents=True, exist_ok=True)
                    (into / review[1]).write_bytes(content.read())
                    advance()
        stream.read(2**20)  # gzip checks its sum at the end
    if not _is_whole(into / _FOLDER):
        raise OSError("the archive has no aclImdb/train and aclImdb/test")
