"""`plot`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pykeras3r._core.checks import Data, invalid, is_instance, listing
from pykeras3r._core.saving import replacing
from pykeras3r._keras.subject import MODEL
from pykeras3r._pipe import Subject, verb

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")

RESULT: Subject[Any] = Subject(
    "a model, or the result of fit(), evaluate(), text_stats(), confusion_matrix() or another report",
    lambda value: (
        MODEL.accepts(value) or isinstance(value, Mapping) or is_instance(value, "pandas", "DataFrame")
    ),
)


@verb(RESULT)
def plot(
    x: Data, *, metrics: str | Sequence[str] | None = None, path: str | os.PathLike[str] | None = None
) -> Figure:
    """Draw a model's layers, a training history, the result of `evaluate`, or a report.

    Args:
        x: A model, or the result of `fit`, `evaluate`, `confusion_matrix`, `classification_report` or
            `text_stats`. A report's rows may have been chosen or sorted.
        metrics: The panels to draw, such as `"loss"` or `"f1"`; of `text_stats`, `"texts"`, `"tokens"` or
            `"unknown"`. By default all, but of `evaluate` the accuracy.
        path: A `.png`, `.svg`, `.pdf` or `.jpg` file to write, at a size that suits the plot.

    Returns:
        A Matplotlib figure, or in R a ggplot.
    """
    from matplotlib import pyplot

    from pykeras3r._assess.reports.charts import chart_of
    from pykeras3r._assess.reports.drawing import draw

    extension = None if path is None else picture_format(path)
    figure = draw(chart_of(x, metrics))
    if path is not None:
        pyplot.close(figure)
        with replacing(path) as file:
            figure.savefig(file, format=extension, dpi=150)
    return figure


def picture_format(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() not in FORMATS:
        raise invalid("path", f"a file name that ends in one of {listing(FORMATS)}", path)
    return Path(path).suffix.lower()[1:]
