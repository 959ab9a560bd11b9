"""Splitting rows so that both sides represent the classes, and copies of a text stay on one side."""

from __future__ import annotations

from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, share, whole
from pykeras3r._core.console import warn
from pykeras3r._core.errors import InputError
from pykeras3r._core.seeds import next_seed
from pykeras3r._data.copies import sketch_dataset, split_groups
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.label_input import as_labels
from pykeras3r._data.labels import Labels
from pykeras3r._data.memory import DATASET, as_dataset
from pykeras3r._pipe import verb

_FEW_ROWS = 10


@verb(DATASET)
def split_dataset(
    dataset: Dataset,
    left_size: float | None = None,
    right_size: float | None = None,
    shuffle: bool = False,
    seed: int | None = None,
    *,
    stratify: Any = True,
) -> tuple[Dataset, Dataset]:
    """Split a dataset in two.

    The copies and near-copies of a text stay on one side, and a class's only example on the left.

    Args:
        dataset: A Dataset.
        left_size: The share, or the number of rows, for the first part. By default, the rest.
        right_size: The same for the second part.
        shuffle: Whether to choose the rows at random. Otherwise the second part gets the last of each class.
        seed: The seed for `shuffle`. By default it follows `set_random_seed`.
        stratify: Whether each class is split in the same proportion, or a value for each row to do that by.

    Returns:
        The two datasets.
    """
    source = as_dataset(dataset)
    sketches = sketch_dataset(source)
    total = len(sketches)
    left, right = _rows_for("left_size", left_size, total), _rows_for("right_size", right_size, total)
    if left is None and right is None:
        raise InputError("Give `left_size` or `right_size`, such as `right_size=0.2`.")
    right = total - (left or 0) if right is None else right
    left = total - right if left is None else left
    # Two shares that add up to 1 may both be rounded up.
    left -= left + right == total + 1 and (left_size or 1) < 1
    if min(left, right) < 1 or left + right > total:
        raise InputError(f"{total:,} rows cannot be split into {left:,} and {right:,}. Change the sizes.")
    classes = strata_of(source.labels(), total)
    if stratify is None or isinstance(stratify, bool):
        strata = classes if stratify else np.zeros(total, int)
    elif len(strata := strata_of(as_labels(stratify, "stratify"), total)) != total:
        raise invalid("stratify", f"true, false, or {total:,} values, one for each row", stratify)
    seed = next_seed(seed) if shuffle else source.shuffle_seed
    on_right = hold_out(right, strata, split_groups(sketches, classes), seed)
    on_left = ~on_right
    if abs((found := int(on_right.sum())) - right) > max(right / 2, _FEW_ROWS):
        warn(f"Copies of a text stay together, so the second part has {found:,} rows instead of {right:,}.")
    if unused := total - left - right:
        on_left[on_left] = ~hold_out(unused, strata[on_left], None, seed)
    return source.select(on_left), source.select(on_right)


def hold_out(count: int, strata: np.ndarray, copies: np.ndarray | None, seed: int | None) -> np.ndarray:
    """Choose `count` rows, from each stratum its share: at random, or without a seed the last ones.

    Rows with the same value in `copies` go together, which can make the count inexact.
    """
    rng = np.random.default_rng(seed or 0)
    each_alone = np.arange(len(strata))
    _, first, group_of, sizes = np.unique(
        each_alone if copies is None else copies, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.argsort(-first)
    order = order if seed is None else rng.permutation(order)
    order = order[np.argsort(strata[first[order]], kind="stable")]
    members = np.split(order, np.flatnonzero(np.diff(strata[first[order]])) + 1)
    quotas = _quotas(count, np.array([sizes[groups].sum() for groups in members]), rng)
    chosen = np.zeros(len(sizes), bool)
    for groups, room in zip(members, quotas.tolist(), strict=True):
        wanted = room
        for group, size in zip(groups.tolist(), sizes[groups].tolist(), strict=True):
            if not room:
                break
            if size <= room:
                chosen[group], room = True, room - size
        if wanted and room == wanted and len(groups) > 1:
            chosen[groups[sizes[groups].argmin()]] = True
    if copies is not None and count and not chosen.any() and len(sizes) < len(strata):
        warn("Each class is copies of one text, so both sides of the split hold the same texts.")
        return hold_out(count, strata, None, seed)
    return chosen[group_of]


def strata_of(labels: Any, total: int) -> np.ndarray:
    """A number for each row's class. A row with several counts under its rarest."""
    if not isinstance(labels, Labels):
        return np.zeros(total, int)
    if not labels.multi_label:
        return labels.codes
    rarest_first = np.argsort(labels.counts(), kind="stable")
    return np.where((labels.codes > 0).any(1), (labels.codes[:, rarest_first] > 0).argmax(1), -1)


def _quotas(count: int, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Share out `count` in proportion, by largest remainder, leaving each stratum at least one row."""
    exact = count * sizes / max(sizes.sum(), 1)
    quotas = np.minimum(exact.astype(int), sizes - 1)
    while (left := count - quotas.sum()) > 0 and len(open_ := np.flatnonzero(quotas < sizes - 1)):
        open_ = rng.permutation(open_)
        quotas[open_[np.argsort((quotas - exact)[open_], kind="stable")[:left]]] += 1
    return quotas


def _rows_for(argument: str, size: float | None, total: int) -> int | None:
    if size is None:
        return None
    return round(share(argument, size) * total) if size < 1 else whole(argument, size)
