"""The verbs that run a user's function over a dataset, always on the calling thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pykeras3r._core.checks import Data, describe, invalid
from pykeras3r._core.errors import ArgumentTypeError
from pykeras3r._core.origins import Origin, call_noting_uses
from pykeras3r._core.texts import native
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.labels import Labels
from pykeras3r._data.memory import DATASET, as_dataset, is_columns, partial_rows
from pykeras3r._data.rows import Rows, concatenate_columns, is_sparse
from pykeras3r._pipe import verb

_ROWS_AT_ONCE = 512


@verb(DATASET)
def dataset_map(
    dataset: Dataset, map_func: Callable[..., Data], num_parallel_calls: int | None = None
) -> Dataset:
    """Transform each batch, or each row if the dataset has no batches.

    The function runs when the result is read. Labels that it hands back unchanged keep their class names.

    Args:
        dataset: A Dataset.
        map_func: A function of the texts, or of texts and labels, that returns `x`, `(x, y)` or
            `(x, y, weights)`.
        num_parallel_calls: Accepted and ignored: your function runs on the calling thread.

    Returns:
        A Dataset.
    """
    source = as_dataset(dataset)
    used: set[Origin] = set()
    _check_function("map_func", map_func)

    def read() -> Iterator[Rows]:
        for rows, results in _call_on(source, map_func, used):
            if source.batch_size:
                mapped = partial_rows(_batch_parts(results[0], len(rows)))
            else:
                parts = (tuple(map(_one_row, _row_parts(result))) for result in results)
                mapped = partial_rows(tuple(map(_stack, zip(*parts, strict=True))))
            labels = rows.y if _same_labels(rows.y, mapped.y) else mapped.y
            yield Rows(dict.fromkeys(rows.inputs, mapped.x), labels, mapped.weights)

    return replace(source.reading(read), origins=(*source.origins, used))


@verb(DATASET)
def dataset_filter(dataset: Dataset, predicate: Callable[..., Any]) -> Dataset:
    """Keep the rows that pass a test.

    Args:
        dataset: A Dataset.
        predicate: A function of the texts, or of texts and labels, that returns true for what to keep. Given
            a batch, it returns one answer for each row, or one for the batch.

    Returns:
        A Dataset.
    """
    source = as_dataset(dataset)
    used: set[Origin] = set()
    _check_function("predicate", predicate)

    def read() -> Iterator[Rows]:
        for rows, results in _call_on(source, predicate, used):
            answers = np.concatenate([np.ravel(native(result)) for result in results])
            if answers.dtype != bool or len(answers) not in (1, len(rows)):
                raise invalid("predicate", "a function that returns true or false for each row", results[0])
            yield rows[np.flatnonzero(np.broadcast_to(answers, len(rows)))]

    return replace(source.reading(read), origins=(*source.origins, used))


def _check_function(argument: str, function: Any) -> None:
    if not callable(function):
        raise ArgumentTypeError(argument, f"must be a function. Received: {describe(function)}.")


def _call_on(
    source: Dataset, function: Callable[..., Any], used: set[Origin]
) -> Iterator[tuple[Rows, list[Any]]]:
    """Runs of rows, with the function's result for the batch or for each row."""
    for batch in source.batches(source.batch_size or _ROWS_AT_ONCE):
        rows = source.numbered(batch)
        arrays = rows.arrays(source.padded)
        calls = [arrays] if source.batch_size else zip(*arrays, strict=True)
        yield rows, [call_noting_uses(used, function, *arguments) for arguments in calls]


def _batch_parts(result: Any, size: int) -> tuple[Any, ...]:
    # R cannot tell a batch of one text from a text, or a list from a tuple.
    one_row = size == 1 and isinstance(result, list) and len(result) in (2, 3) and isinstance(result[0], str)
    if not (isinstance(result, tuple) or is_columns(result) or one_row):
        return (result,)
    x, *rest = map(native, result)
    return (x, *([part] * size if np.isscalar(part) else part for part in rest))


def _row_parts(result: Any) -> tuple[Any, ...]:
    is_pair = isinstance(result, list) and len(result) in (2, 3) and not isinstance(result[0], int | float)
    return tuple(result) if is_pair or isinstance(result, tuple) else (result,)


def _one_row(value: Any) -> Any:
    """A vectorizer answers one text with a matrix of one row."""
    value = native(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], np.ndarray):
        return value[0]
    is_wrapped = isinstance(value, np.ndarray) and value.ndim == 2 and len(value) == 1
    return value[0] if is_wrapped else value


def _stack(values: tuple[Any, ...]) -> Any:
    return concatenate_columns(values) if is_sparse(values[0]) else list(values)


def _same_labels(before: Any, after: Any) -> bool:
    if not (isinstance(before, Labels) and isinstance(after, Labels)):
        return False
    return after.are_numbers and np.array_equal(
        before.numbers().ravel(), after.numbers().ravel(), equal_nan=True
    )
