"""Finding the rows that are copies or near-copies of each other.

Groups are numbered by their first row, so they are the same in every process.
"""

from __future__ import annotations

import numpy as np

from pykeras3r._core.ids import as_rows
from pykeras3r._core.texts import pasted, text_chunks
from pykeras3r._core.threads import in_parallel
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.features import hashes_of
from pykeras3r._data.rows import Rows, is_sparse

_TEMPLATE_TEXTS, _LARGE_PART = 10, 0.2
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(rows: Rows) -> np.ndarray:
    """A number for each row, the same for exact copies within one process."""
    x = rows.x
    if rows.has_texts:
        keys = [text and text.strip() for text in x.to_pylist()]
    elif is_sparse(x):
        spans = map(slice, x.indptr[:-1], x.indptr[1:])
        keys = [(x.indices[span].tobytes(), x.data[span].tobytes()) for span in spans]
    else:
        flat = x.reshape(len(x), -1) if isinstance(x, np.ndarray) else x
        keys = [row.tobytes() for row in as_rows(flat, "x").without_padding().rows()]
    return np.fromiter(map(hash, keys), np.int64, len(keys))


def sketch(rows: Rows) -> np.ndarray:
    """A small record for each row, from which its copies are found. Rows of numbers have only exact ones.

    A row's texts count as one. Its features only tell it from the other rows of a template, since the copy of
    a ticket often has another channel or age.
    """
    from pykeras3r._text.sketching import SKETCH, sketch_texts

    if rows.has_texts:
        texts = pasted(rows.texts[name] for name in sorted(rows.texts))
        sketches = np.concatenate(list(in_parallel(sketch_texts, text_chunks(texts))))
        for name in sorted(features := rows.features):
            mixed = (sketches["letters"] ^ hashes_of(features[name]).view(np.uint64)) * _MIXER
            sketches["letters"] = mixed ^ (mixed >> np.uint64(32))
        return sketches
    sketches = np.zeros(len(rows), SKETCH)
    sketches["letters"] = sketches["words"] = fingerprints(rows).view(np.uint64)
    return sketches


def sketch_dataset(dataset: Dataset) -> np.ndarray:
    return np.concatenate([sketch(rows) for rows in dataset.pieces()])


def copy_groups(sketches: np.ndarray) -> np.ndarray:
    """For each row, the first row among its copies and near-copies."""
    from pykeras3r._data.resemblance import leaders

    _, first, wording = np.unique(sketches["words"], return_index=True, return_inverse=True)
    # In the order of the rows, as the hashes of numbers differ from process to process.
    distinct = np.sort(first)
    leader = np.empty(len(sketches), np.int64)
    leader[distinct] = leaders(sketches[distinct])
    links = leader[first[wording]], _first_equal(sketches["letters"])
    groups = np.arange(len(sketches))
    while True:
        before = groups
        for link in links:
            least = np.full(len(groups), len(groups))
            np.minimum.at(least, link, groups)
            groups = least[link]
        if np.array_equal(groups, before):
            return groups


def split_groups(sketches: np.ndarray, strata: np.ndarray, parts: int = 2) -> np.ndarray:
    """As `copy_groups`, with templates taken apart, so that the rows can be split into `parts`.

    A template's many texts are all that a class has, or a large part of all: what differs in them counts.
    """
    groups, letters = copy_groups(sketches), _first_equal(sketches["letters"])
    distinct = np.flatnonzero(letters == np.arange(len(letters)))
    _, strata, class_sizes = np.unique(strata[distinct], return_inverse=True, return_counts=True)
    classes = len(class_sizes)
    for finer in (_first_equal(sketches["words"])[letters], letters):
        cells, sizes = np.unique(groups[distinct] * classes + strata, return_counts=True)
        group, stratum = np.divmod(cells, classes)
        totals = np.bincount(group, sizes, len(groups))
        is_template = totals >= max(_TEMPLATE_TEXTS, _LARGE_PART * len(distinct))
        is_template[group[(sizes == class_sizes[stratum]) & (sizes >= _TEMPLATE_TEXTS)]] = True
        are_too_few = np.count_nonzero(totals) < max(parts, classes + 1)
        groups = np.where(is_template[groups] | are_too_few, finer, groups)
    return groups


def one_of_each(groups: np.ndarray) -> np.ndarray:
    """Whether each row stands for its group. It is not the first, as rows are often sorted by label."""
    order = np.random.default_rng(0).permutation(len(groups))
    chosen = np.zeros(len(groups), bool)
    chosen[order] = _first_equal(groups[order]) == np.arange(len(groups))
    return chosen


def _first_equal(keys: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]
