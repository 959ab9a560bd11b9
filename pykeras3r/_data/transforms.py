"""The verbs that batch, order, join and cut datasets."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pykeras3r._core.checks import invalid, listing, whole
from pykeras3r._core.errors import InputError
from pykeras3r._core.ids import as_rows
from pykeras3r._core.seeds import next_seed
from pykeras3r._core.spare_arguments import with_spare
from pykeras3r._core.texts import is_tf_dataset
from pykeras3r._data.dataset import Dataset, Facts
from pykeras3r._data.labels import Labels, class_key, shared_names
from pykeras3r._data.memory import DATASET, as_dataset
from pykeras3r._data.rows import Rows
from pykeras3r._pipe import verb

_ALL = sys.maxsize


@verb(DATASET)
@with_spare("num_parallel_calls", "deterministic", "name")
def dataset_batch(dataset: Dataset, batch_size: int, drop_remainder: bool = False) -> Dataset:
    """Group rows into batches, in place of any that the dataset had.

    Args:
        dataset: A Dataset.
        batch_size: The rows in a batch.
        drop_remainder: Whether to leave out a last batch that is not full.

    Returns:
        A Dataset.
    """
    batched = replace(as_dataset(dataset), batch_size=whole("batch_size", batch_size))
    return dataset_take.run(batched, batched.facts.rows // batch_size) if drop_remainder else batched


@verb(DATASET)
@with_spare("name")
def dataset_padded_batch(
    dataset: Dataset,
    batch_size: int,
    padded_shapes: Any = None,
    padding_values: Any = None,
    drop_remainder: bool = False,
) -> Dataset:
    """Group rows of ids into batches, each padded with zeros to its longest row.

    Args:
        dataset: A Dataset.
        batch_size: The rows in a batch.
        padded_shapes: A length to pad every batch to, such as `500` or `([500], [])`.
        padding_values: The padding id, which must be 0.
        drop_remainder: Whether to leave out a last batch that is not full.

    Returns:
        A Dataset.
    """
    if _first_number(padding_values):
        raise invalid("padding_values", "0, the id that models take as padding", padding_values)
    source = replace(dataset_batch.run(dataset, batch_size, drop_remainder), padded=True)
    length = _first_number(padded_shapes)
    if length in (None, -1):
        return source

    def read() -> Iterator[Rows]:
        for rows in source.chunks():
            ids = as_rows(rows.x, "dataset")
            if (longest := ids.lengths.max(initial=0)) > length:
                raise invalid("padded_shapes", f"at least {longest}, the longest row", padded_shapes)
            yield rows.with_x(ids.padded(whole("padded_shapes", length)))

    return source.reading(read, source.known)


@verb(DATASET)
def dataset_shuffle(
    dataset: Dataset,
    buffer_size: int | None = None,
    seed: int | None = None,
    reshuffle_each_iteration: bool | None = None,
) -> Dataset:
    """Shuffle a dataset for training.

    `fit` and `as_tf_dataset` mix all the rows anew each epoch, and `dataset_take` and `dataset_skip` pick
    at random. Iterating, `predict`, `classify` and `to_pandas` keep the order, so that their rows line up.

    Args:
        dataset: A Dataset.
        buffer_size: Accepted and ignored: the whole dataset is mixed.
        seed: The seed. By default it follows `set_random_seed`.
        reshuffle_each_iteration: Accepted and ignored: training always reshuffles.

    Returns:
        A Dataset.
    """
    return replace(as_dataset(dataset), shuffle_seed=next_seed(seed))


@verb(DATASET)
def dataset_take(dataset: Dataset, count: int) -> Dataset:
    """Keep the first batches, or the first rows if the dataset has no batches. The rest is not read.

    Args:
        dataset: A Dataset. If it is shuffled, the rows are a fixed random choice.
        count: How many to keep, or -1 for all.

    Returns:
        A Dataset.
    """
    source = as_dataset(_tf_head(dataset, count) if is_tf_dataset(dataset) else dataset)
    wanted = _rows_in(source, count)
    return (
        source.between(0, wanted) if source.shuffle_seed is None else source.select(_ranks(source) < wanted)
    )


@verb(DATASET)
def dataset_skip(dataset: Dataset, count: int) -> Dataset:
    """Keep exactly what `dataset_take` leaves out.

    Args:
        dataset: A Dataset.
        count: How many batches, or rows if the dataset has no batches, to leave out.

    Returns:
        A Dataset.
    """
    source = as_dataset(dataset)
    unwanted = _rows_in(source, count)
    if source.shuffle_seed is None:
        return source.between(unwanted, _ALL)
    return source.select(_ranks(source) >= unwanted)


@verb(DATASET)
def dataset_concatenate(dataset: Dataset, other: Dataset, *others: Dataset) -> Dataset:
    """Join datasets end to end, matching their classes by name.

    Args:
        dataset: A Dataset, whose batch size the result has.
        other: The Dataset to follow it.
        *others: More datasets.

    Returns:
        A Dataset.
    """
    parts = [as_dataset(part) for part in (dataset, other, *others)]
    heads = [next(part.chunks()) for part in parts]
    firsts = list(filter(len, heads))
    labelled = [rows.y for rows in firsts if isinstance(rows.y, Labels)]
    if len({_are_numeric(labels) for labels in labelled}) > 1:
        raise InputError(
            "Some of the datasets name their classes and others number them: "
            f"{listing(shared_names(labelled))}. "
            "Give them the same kind of labels."
        )
    Rows.concatenate([rows[:1] for rows in firsts] or [Rows.of([])])  # refuses unlike columns now, not later

    # Where each part's first rows know all its classes, no part is read to find those of the whole.
    named = [head.y for head in heads if isinstance(head.y, Labels) and head.y.whole]
    names = tuple(shared_names(named)) if len(named) == len(parts) else None
    ordered = any(labels.ordered for labels in named)

    def read() -> Iterator[Rows]:
        for part in parts:
            for rows in part.chunks():
                y = rows.y
                if names and isinstance(y, Labels) and y.whole and any(y.names == n.names for n in named):
                    yield replace(rows, y=replace(y.recode(names), ordered=ordered))
                else:
                    yield rows.as_part()

    counts = [part.known.rows for part in parts if part.known]
    joined = parts[0].reading(
        read, Facts(sum(counts), names) if names and len(counts) == len(parts) else None
    )
    return replace(joined, origins=tuple(origin for part in parts for origin in part.origins))


@verb(DATASET)
def dataset_prefetch(dataset: Dataset, buffer_size: int | None = None) -> Dataset:
    """Return the dataset as it is: `fit` and `predict` always prepare their input ahead.

    Args:
        dataset: A Dataset.
        buffer_size: Accepted and ignored.

    Returns:
        The Dataset.
    """
    return as_dataset(dataset)


def _rows_in(dataset: Dataset, count: int) -> int:
    return _ALL if count == -1 else min(whole("count", count, 0) * (dataset.batch_size or 1), _ALL)


def _ranks(dataset: Dataset) -> np.ndarray:
    """Each row's place in the shuffled order."""
    return np.random.default_rng(dataset.shuffle_seed).permutation(dataset.facts.rows)


def _tf_head(dataset: Any, count: int) -> Any:
    """A `tf.data.Dataset` is read whole when it comes in, and may be endless."""
    head = dataset.take(-1 if count == -1 else max(whole("count", count, 0), 1))
    head.class_names = getattr(dataset, "class_names", None)
    return head


def _first_number(nested: Any) -> Any:
    while isinstance(nested, list | tuple):
        nested = nested[0] if nested else None
    return nested


def _are_numeric(labels: Labels) -> bool:
    return all(re.fullmatch("-?[0-9]+", class_key(name)) for name in labels.names)
