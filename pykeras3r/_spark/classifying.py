"""`classify` on a Spark cluster: each worker loads the model once, and takes Arrow batches."""

from __future__ import annotations

import functools
import pickle
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from pykeras3r._data.column_names import kept_name
from pykeras3r._data.columns import Chosen, find_columns
from pykeras3r._data.dataset import Dataset
from pykeras3r._data.inputs import Input, Wanted, input_columns
from pykeras3r._data.rows import Rows
from pykeras3r._model.results import Answerer, to_arrow
from pykeras3r._model.text_model import TextModel
from pykeras3r._spark.counting import check_texts, map_batches

_SOURCE = "the Spark frame"
_SAMPLE_ROWS = 1000

_worker_model = functools.lru_cache(2)(pickle.loads)


def answer_on_spark(model: TextModel, frame: Any, answer: Answerer, wanted: Wanted, keep: Chosen) -> Any:
    """A Spark frame of the kept columns and the results. As always in Spark, the work waits for an action."""
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    from pyspark.sql.types import StructType

    names = frame.columns
    # Columns go by position, since a name may be there twice, or hold a dot.
    numbered = frame.toDF(*(f"column {at}" for at in range(len(names))))
    inputs = wanted.find(names, lambda: _sample(numbered).rename_columns(names), _SOURCE)
    for each in (each for each in inputs if each.is_text):
        check_texts(frame, each.position, "text")
    kept = find_columns(names, keep, _SOURCE)
    read = (numbered[each.position].alias(f"input {at}") for at, each in enumerate(inputs))
    selected = numbered.select(*read, *(numbered[at] for at in kept))
    # A model that cannot answer, or a column of the wrong type, is refused on this machine.
    no_rows = pa.RecordBatch.from_pylist([], to_arrow_schema(selected.schema[: len(inputs)]))
    results = next(_answers(model, answer, inputs, no_rows)).schema
    schema = StructType([*selected.schema[len(inputs) :], *from_arrow_schema(results)])
    work = functools.partial(_answer_partition, pickle.dumps(model), answer, inputs)
    all_names = [*(kept_name(names[at], results.names) for at in kept), *results.names]
    return map_batches(selected, work, schema).toDF(*all_names)


def _sample(frame: Any) -> pa.RecordBatch:
    table = frame.limit(_SAMPLE_ROWS).toArrow()
    return pa.record_batch([column.combine_chunks() for column in table.columns], table.column_names)


def _answer_partition(
    model_file: bytes, answer: Answerer, inputs: list[Input], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        start = 0
        for answers in _answers(_worker_model(model_file), answer, inputs, batch):
            kept = batch.slice(start, len(answers)).select(range(len(inputs), batch.num_columns))
            yield pa.record_batch(kept.columns + answers.columns, kept.schema.names + answers.schema.names)
            start += len(answers)


def _answers(
    model: TextModel, answer: Answerer, inputs: list[Input], batch: pa.RecordBatch
) -> Iterator[pa.RecordBatch]:
    return map(to_arrow, answer(model.core, Dataset.of(Rows(input_columns(inputs, batch.columns)))))
