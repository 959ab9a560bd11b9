"""Counting tokens on a Spark cluster: each partition as on one machine, and then the sums."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pykeras3r._core.checks import listing
from pykeras3r._core.errors import ArgumentError, ArgumentTypeError
from pykeras3r._core.texts import text_chunks
from pykeras3r._core.warning_filters import filtered
from pykeras3r._text.vectorizer import Vectorizer

_COUNTS = pa.schema({"token": pa.utf8(), "count": pa.int64(), "texts": pa.int64()})


def count_on_spark(vectorizer: Vectorizer, frame: Any) -> tuple[pa.Table, int]:
    """As `Vectorizer.count`. Only the commonest tokens come to this machine."""
    from pyspark.sql import functions

    if len(frame.columns) != 1:
        raise ArgumentError(
            "data",
            f"must be one column of texts. Received a Spark frame with the columns "
            f'{listing(frame.columns)}. Pass the one that holds the texts, as in `frame.select("text")`.',
        )
    check_texts(frame, 0, "data")
    count = functools.partial(_count_partition, vectorizer.unadapted())
    counts = map_batches(frame, count, "token string, count long, texts long")
    sums = counts.groupBy("token").agg(*(functions.sum(name).alias(name) for name in ("count", "texts")))
    if most := vectorizer.candidates:
        # In the order of `rank`, after the total. One more, since the unknown token may be among them.
        order = functions.isnotnull("token"), functions.desc("count"), functions.desc("token")
        sums = sums.orderBy(*order).limit(1 + most + 1)
    table = sums.toArrow().cast(_COUNTS.set(0, pa.field("token", pa.large_utf8())))
    total = pc.sum(table["texts"].filter(table["token"].is_null())).as_py()
    return table.drop_null(), total or 0


def map_batches(frame: Any, function: Callable[..., Iterator[pa.RecordBatch]], schema: Any) -> Any:
    # The batches are Arrow's, and never pass through Spark's conversion to pandas.
    with filtered("ignore", "PySpark does not yet fully support pandas"):
        return frame.mapInArrow(function, schema)


def check_texts(frame: Any, position: int, argument: str) -> None:
    """Refuse on this machine what would fail on every worker."""
    name, kind = frame.dtypes[position]
    if not kind.startswith(("string", "binary", "char", "varchar")):
        raise ArgumentTypeError(
            argument, f"must be a column of texts, but {name!r} holds {kind}. Cast it to string."
        )


def _count_partition(vectorizer: Vectorizer, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Every token's counts: one that is rare here can be common overall. A null token counts the texts."""
    chunks = (texts.drop_null() for batch in batches for texts in text_chunks(batch.column(0), "data"))
    counts, texts = vectorizer.count(chunks)
    yield pa.record_batch([[None], [0], [texts]], _COUNTS)
    yield from counts.cast(_COUNTS).to_batches(max_chunksize=2**16)
