"""`classify` on a Spark cluster: each worker loads the model once, and takes Arrow batches."""

from __future__ import annotations

import functools
import pickle
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from pykeras3r._data.columns import choose_text, find_columns
from pykeras3r._data.memory import as_dataset
from pykeras3r._model.decisions import RESULT_COLUMNS, Decisions, kept_name
from pykeras3r._model.text_model import TextModel
from pykeras3r._spark.counting import check_texts, map_batches

_SOURCE = "the Spark frame"
_SAMPLE_ROWS = 1000

_worker_model = functools.lru_cache(2)(pickle.loads)


def classify_on_spark(model: TextModel, frame: Any, text: Any, keep: Any) -> Any:
    """A Spark frame of the kept columns and the results. As always in Spark, the work waits for an action."""
    from pyspark.sql.pandas.types import from_arrow_schema
    from pyspark.sql.types import StructType

    no_answers = next(_answers(model, pa.array([], pa.utf8())))  # a model that cannot answer says so here
    names = frame.columns
    # Columns go by position, since a name may be there twice, or hold a dot.
    numbered = frame.toDF(*map(str, range(len(names))))
    position = choose_text(names, lambda: _sample(numbered).rename_columns(names), _SOURCE, text)
    check_texts(frame, position, "text")
    kept = find_columns(names, keep, _SOURCE)
    inputs = numbered.select(numbered[position].alias("text"), *(numbered[at] for at in kept))
    schema = StructType([*inputs.schema[1:], *from_arrow_schema(no_answers.schema)])
    results = map_batches(inputs, functools.partial(_classify_partition, pickle.dumps(model)), schema)
    return results.toDF(*(kept_name(names[at]) for at in kept), *RESULT_COLUMNS)


def _sample(frame: Any) -> pa.RecordBatch:
    table = frame.limit(_SAMPLE_ROWS).toArrow()
    return pa.record_batch([column.combine_chunks() for column in table.columns], table.column_names)


def _classify_partition(model_file: bytes, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        start = 0
        for answers in _answers(_worker_model(model_file), batch.column(0)):
            kept = batch.slice(start, len(answers)).remove_column(0)
            yield pa.record_batch(kept.columns + answers.columns, kept.schema.names + answers.schema.names)
            start += len(answers)


def _answers(model: TextModel, texts: pa.Array) -> Iterator[pa.RecordBatch]:
    return map(Decisions.to_arrow, model.core.decisions(as_dataset(texts)))
