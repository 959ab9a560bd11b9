"""A pandas, polars or Arrow table, whose columns are chosen and read as those of a file are."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from pykeras3r._core.texts import Texts, as_texts
from pykeras3r._data.cells import pandas_array
from pykeras3r._data.columns import Chosen, as_columns, find_column, find_columns, text_columns
from pykeras3r._data.inputs import Input, input_columns
from pykeras3r._data.label_input import is_absent


class Frame:
    source, has_types = "the data frame", True

    def __init__(self, frame: Any) -> None:
        self.frame, self.names = frame, [str(name) for name in getattr(frame, "column_names", frame.columns)]

    def column(self, position: int) -> Any:
        if hasattr(self.frame, "iloc"):
            return self.frame.iloc[:, position]
        return (self.frame.column if hasattr(self.frame, "column") else self.frame.to_series)(position)

    def inputs(self, chosen: Sequence[Input]) -> dict[str, pa.Array]:
        return input_columns(chosen, (self.column(each.position) for each in chosen))

    def sorted_out(self, positions: Sequence[int], text: Chosen = None) -> tuple[list[int], list[int]]:
        """These columns as texts and as features. The values say which is which, unless `text` does."""
        texts = [find_column(self.names, column, "text", self.source) for column in as_columns(text)]
        texts = texts or text_columns(self.names, self.sample, self.source, positions)
        return texts, [at for at in positions if at not in texts]

    def kept(self, keep: Chosen) -> dict[str, object]:
        """The columns to carry along, by name, as pandas holds them."""
        positions = find_columns(self.names, keep, self.source)
        return {self.names[at]: pandas_array(self.column(at)) for at in positions}

    def texts(self, position: int) -> Iterator[Texts]:
        yield as_texts(self.column(position), self.names[position] or "text")

    def batches(self, positions: Sequence[int]) -> Iterator[Sequence[object]]:
        yield list(map(self.column, positions))

    def sample(self) -> pa.RecordBatch:
        """Rows from all over the frame. Those of pandas are strings, since a column may mix types."""
        rows = self.frame[:: len(self.frame) // 1000 + 1]
        if not hasattr(rows, "iloc"):
            return pa.record_batch([column.combine_chunks() for column in pa.table(rows).columns], self.names)
        columns = (map(_spelled, cells) for cells in rows.to_numpy(object).T)
        return pa.record_batch([pa.array(cells, pa.string()) for cells in columns], self.names)


def _spelled(cell: object) -> bytes | None:
    return None if is_absent(cell) else str(cell).encode(errors="replace")
