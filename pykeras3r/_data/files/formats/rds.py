"""R data frames saved with saveRDS(). R reads them, whole."""

from itertools import accumulate
from typing import Any

import pyarrow as pa

from pykeras3r._data.files.source import Source
from pykeras3r._data.files.table import BATCH_ROWS, Table

# One vector for each column, with the length of each cell for a column of lists.
READ_COLUMNS = """
function(path) {
  frame <- tryCatch(readRDS(path), error = function(error) NULL)
  if (!is.data.frame(frame)) return(NULL)
  lapply(frame, function(column) {
    values <- if (is.list(column)) unlist(lapply(column, as.character)) else column
    is_plain <- !is.object(values) && (is.numeric(values) || is.logical(values))
    if (!is_plain) values <- enc2utf8(as.character(values))
    list(values, is.na(values), if (is.list(column)) lengths(column), typeof(values))
  })
}
"""
TYPES = {"character": pa.string(), "integer": pa.int64(), "double": pa.float64(), "logical": pa.bool_()}


def read_rds(source: Source) -> Table:
    try:
        from rpy2 import robjects
    except ImportError:
        raise ImportError(f'Reading {source.name} needs R and rpy2: pip install "pykeras3r[r]".') from None

    with robjects.default_converter.context():
        columns = robjects.r(READ_COLUMNS)(str(source.path))
        if columns is robjects.NULL:
            raise ValueError(f"{source.name} is damaged or holds no data frame. Save one with saveRDS().")
        names, arrays = list(columns.names), [_arrow_column(*column) for column in columns]
    if len(set(map(len, arrays))) > 1:
        raise ValueError(f"{source.name} has a matrix or a data frame as a column. Save it without.")
    frame = pa.table(arrays, names=names)
    return Table(
        source.name,
        frame.schema,
        len(frame),
        lambda chosen: iter(frame.select(chosen).to_batches(BATCH_ROWS)),
    )


def _arrow_column(values: Any, missing: Any, lengths: Any, kind: Any) -> pa.Array:
    cells = [None if absent else value for value, absent in zip(values, missing, strict=True)]
    array = pa.array(cells, TYPES[kind[0]])
    if not lengths:
        return array
    return pa.ListArray.from_arrays(pa.array([0, *accumulate(lengths)], pa.int32()), array)
