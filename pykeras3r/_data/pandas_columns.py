"""A column of any kind of table, as pandas holds it."""

from typing import Any

import pyarrow as pa


def pandas_array(column: Any) -> Any:
    import pandas as pd

    if hasattr(column, "iloc"):
        return column.array
    cells = column.to_arrow() if hasattr(column, "to_arrow") else column
    # As floats, whole numbers beside a missing one would lose digits.
    return cells.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if cells.null_count else None).array
