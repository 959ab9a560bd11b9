"""IMDB as lists of word ranks, derived from the raw reviews."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pykeras3r._core.checks import invalid, whole, whole_or_none
from pykeras3r._core.ragged import Ragged
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._core.texts import text_chunks
from pykeras3r._data.dataset import Dataset
from pykeras3r._io.corpora.imdb import CLASSES, find_imdb
from pykeras3r._io.folders import text_dataset_from_directory
from pykeras3r._text.cleaning import text_lower, text_replace
from pykeras3r._text.vectorization import text_vectorization
from pykeras3r._text.vectorizer import Vectorizer

_NOT_APOSTROPHE = r"[!-&(-/:-@\[-`{-~]"


class Part(NamedTuple):
    x: Any
    y: np.ndarray


class Parts(NamedTuple):
    train: Part
    test: Part


@with_spare("convert")
def dataset_imdb(
    path: str = "imdb.npz",
    num_words: int | None = None,
    skip_top: int = 0,
    maxlen: int | None = None,
    seed: int = 113,
    start_char: int | None = 1,
    oov_char: int | None = 2,
    index_from: int = 3,
) -> Parts:
    """Load the IMDB reviews as lists of ids, in which a word's id is its rank plus `index_from`.

    Args:
        path: A folder laid out as `aclImdb` to read. Any other value means the one `text_dataset_imdb` finds.
        num_words: Ids from this one up count as unknown.
        skip_top: Ids below this one count as unknown.
        maxlen: Reviews of this many ids or more are left out.
        seed: The seed of the reviews' order.
        start_char: The id that starts each review, or `None`.
        oov_char: The id of an unknown word, or `None` to leave such words out.
        index_from: What is added to each rank.

    Returns:
        `train` and `test`, each with `x`, the lists of ids, and `y`, which is 1 for a positive review.
    """
    ranker = _ranker(path)
    limit = whole_or_none("num_words", num_words) or np.inf

    def part(name: str) -> Part:
        rows = _reviews(path, name, seed).collect()
        ranks = Ragged.concatenate([ranker.ids(texts) for texts in text_chunks(rows.x)])
        ids = ranks.with_values(
            np.where(ranks.values > 1, ranks.values - 1 + whole("index_from", index_from, 0), -1)
        )
        if start_char is not None:
            ids = Ragged.from_lengths(np.insert(ids.values, ids.offsets[:-1], start_char), ids.lengths + 1)
        kept = np.flatnonzero(ids.lengths < (whole_or_none("maxlen", maxlen) or np.inf))
        if not len(kept):
            raise invalid("maxlen", "longer than the shortest review", maxlen)
        known = (ids.values >= whole("skip_top", skip_top, 0)) & (ids.values < limit)
        ids = ids.keep(known) if oov_char is None else ids.with_values(np.where(known, ids.values, oov_char))
        # The lists share one Python number for each id.
        numbers = np.arange(low := ids.values.min(initial=0), ids.values.max(initial=0) + 1).astype(object)
        lists = np.fromiter((numbers[row - low].tolist() for row in ids.rows()), object, len(ids))
        return Part(lists[kept], rows.arrays()[1][kept])

    return Parts(part("train"), part("test"))


def dataset_imdb_word_index(path: str = "imdb_word_index.json") -> dict[str, int]:
    """Rank the words of IMDB's training reviews, from 1 for the commonest.

    Args:
        path: A folder laid out as `aclImdb` to read. Any other value means the one `text_dataset_imdb` finds.

    Returns:
        Each word's rank. Pass it to `decode_tokens` to read the ids of `dataset_imdb`.
    """
    words = _ranker(path).vocabulary.tokens
    return {word: rank for rank, word in enumerate(words.to_pylist(), 1)}


def _reviews(path: str, part: str, seed: int | None = None) -> Dataset:
    folder = Path(path).expanduser()
    folder = folder if folder.is_dir() else find_imdb()
    return text_dataset_from_directory(
        folder / part, class_names=CLASSES, shuffle=seed is not None, seed=seed, verbose=False
    )


def _ranker(path: str) -> Vectorizer:
    cleaning = text_lower() | text_replace(_NOT_APOSTROPHE, " ")
    ranker = text_vectorization(standardize=cleaning, unicode=False)
    counts, _ = ranker.count(text_chunks(_reviews(path, "train")))
    # The sort is stable: of two equally common words, the one that comes first in the files ranks first.
    ranker.use(counts.sort_by([("count", "descending")])["token"].combine_chunks(), None)
    return ranker
