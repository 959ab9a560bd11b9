"""A model's layers as boxes, each below those that feed it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pykeras3r._assess.reports.report import short_names
from pykeras3r._core import registry
from pykeras3r._core.checks import describe
from pykeras3r._model.model import Model
from pykeras3r._model.protocols import HasNetwork


class Box(NamedTuple):
    name: str
    type: str
    shape: tuple[int | None, ...]
    sources: tuple[int, ...] = ()  # the places of earlier boxes


def diagram_marks(model: Model) -> pd.DataFrame:
    """A row for each box and each of its sources. A line that passes other rows has a `bend` around them."""
    boxes, depths = _boxes(model), list[int]()
    for box in boxes:
        depths.append(max((depths[source] + 1 for source in box.sources), default=0))
    xs = np.zeros(len(boxes))
    for depth in range(max(depths) + 1):  # in the order of their sources, so that few lines cross
        row = [at for at in range(len(boxes)) if depths[at] == depth]
        row.sort(key=lambda at: xs[list(boxes[at].sources or [at])].mean())
        xs[row] = np.arange(len(row)) - (len(row) - 1) / 2
    marks = [
        {
            "panel": "",
            "x": xs[at],
            "y": -depths[at],
            "text": f"{short_names([box.name])[0]}: {box.type}\n{describe(box.shape)}",
            "from_x": np.nan if source is None else xs[source],
            "from_y": np.nan if source is None else -depths[source],
            "bend": 0 if source is None or depths[at] - depths[source] == 1 else _outwards(xs[[at, source]]),
        }
        for at, box in enumerate(boxes)
        for source in box.sources or [None]
    ]
    return pd.DataFrame(marks)


def _outwards(ends: np.ndarray) -> float:
    return -0.4 if ends.sum() > 0 else 0.4


def _boxes(model: Model) -> list[Box]:
    boxes = [
        Box(name or "input", registry.name_of(registry.ENCODERS, encoder), (None, *encoder.space.shape))
        for name, encoder in model.inputs.items()
    ]
    if isinstance(model.predictor, HasNetwork):
        from pykeras3r._keras.network.graph import connections

        links = connections(model.predictor.keras_model)
        return boxes + [Box(layer.name, type(layer).__name__, shape, fed) for layer, shape, fed in links]
    sources = tuple(range(len(boxes)))
    for layer in model.predictor.layers():
        boxes.append(Box(layer.name, layer.type, layer.shape, sources))
        sources = (len(boxes) - 1,)
    return boxes
