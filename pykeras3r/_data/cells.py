"""A column of any kind of table as Python values, or as pandas holds it, with no value changed."""

import json
from typing import Any

import pyarrow as pa


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    values = column.to_pylist(maps_as_pydicts="lossy") if "map<" in str(column.type) else column.to_pylist()
    return [cell and json.loads(cell) for cell in values] if isinstance(column.type, pa.JsonType) else values


def pandas_array(column: Any) -> Any:
    import pandas as pd

    if hasattr(column, "iloc"):
        return column.array
    cells = column.to_arrow() if hasattr(column, "to_arrow") else column
    try:
        if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
            return pd.Series(python_values(cells), dtype=object).array
        if pa.types.is_integer(cells.type) and cells.null_count:  # As floats, they would lose digits.
            name = str(cells.type).replace("uint", "UInt").replace("int", "Int")
            return cells.to_pandas(types_mapper=lambda kind: pd.api.types.pandas_dtype(name)).array
        return cells.to_pandas().array
    except (ValueError, OverflowError):  # such as a date after the year 9999
        return pd.arrays.ArrowExtensionArray(cells)
