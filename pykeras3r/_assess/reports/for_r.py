"""What R's `print` and `plot` methods ask for. R sends a report back, since it may have chosen its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from pykeras3r._assess.reports.charts import chart_of
from pykeras3r._assess.reports.plotting import picture_format
from pykeras3r._assess.reports.report import Report, as_report, kind_of
from pykeras3r._model.text_model import TextModel


def text(table: pa.Table, rows: Sequence[str], details: Mapping[str, Any] | None) -> str | None:
    """The printed form, unless the frame is no longer a report."""
    report = _report(table, rows, details)
    return repr(report) if kind_of(report) else None


def html(table: pa.Table, rows: Sequence[str], details: Mapping[str, Any] | None) -> str | None:
    """The same for R Markdown and Quarto, whose themes style the class `table`."""
    report = _report(table, rows, details)
    return report._repr_html_() if kind_of(report) else None


def chart(
    table: pa.Table | None = None,
    rows: Sequence[str] | None = None,
    details: Mapping[str, Any] | None = None,
    scores: Mapping[str, Any] | None = None,
    model: TextModel | None = None,
    metrics: Sequence[str] | None = None,
    path: str | None = None,
) -> dict[str, Any]:
    """The chart of a table, of a model, or of the scores of `evaluate`."""
    if path is not None:
        picture_format(path)
    result = chart_of(model or scores if table is None else _report(table, rows, details), metrics)
    return vars(result) | {"marks": result.marks.reset_index(drop=True)}


def _report(table: pa.Table, rows: Sequence[str] | None, details: Mapping[str, Any] | None) -> Report:
    frame, details = table.to_pandas(), {"kind": "", "class_count": None, **(details or {})}
    if details["kind"] == "confusion_matrix":
        frame = frame.set_axis(rows).rename_axis(index="label", columns="predicted")
    return as_report(frame, **details)
