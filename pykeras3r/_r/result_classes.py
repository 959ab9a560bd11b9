"""What R expects of a few results, beyond their values."""

from __future__ import annotations

from typing import Any

import pyarrow as pa

from pykeras3r._data.columns import find_columns
from pykeras3r._keras.subject import as_model
from pykeras3r._r.results import label_text
from pykeras3r._r.values import Described


def complete(name: str, result: Described, names: list[str], arguments: dict[str, Any]) -> Described:
    """Complete the description of what the public function `name` returned."""
    if name == "evaluate":
        return result | {"class": ["pykeras3r_scores", "list"]}
    if name == "predict" and len(result.get("dim") or ()) == 2:
        return result | {"columns": _output_names(arguments["object"], result["dim"][1])}
    if name in ("classify", "predict") and isinstance(arguments.get("x"), pa.Table):
        kept = find_columns(arguments["x"].column_names, arguments.get("keep"), "the data frame")
        origin = {"argument": names.index("x") + 1}
        moves = (origin | {"from": position + 1, "to": at} for at, position in enumerate(kept, 1))
        return result | {"kept": tuple(moves)}
    return result


def _output_names(model: Any, width: int) -> list[str] | None:
    """A single output is the probability of the second class."""
    classes = list(map(label_text, as_model(model).class_names or ()))
    return classes[-width:] if len(classes) == width or (len(classes), width) == (2, 1) else None
