"""The data frame that every report is, and how it prints."""

from __future__ import annotations

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from pykeras3r._core.checks import describe
from pykeras3r._core.console import printable, printed
from pykeras3r._core.errors import InputTypeError
from pykeras3r._core.pickling import Pickled, State
from pykeras3r._model.f1 import Counts

_NAME_LENGTH = 48
_LINE_WIDTH = 100
_MOST_ROWS = 100
_MOST_COLUMNS = 20
_CONFUSIONS_SHOWN = 15
_NEEDED_COLUMNS = {
    "classification_report": {"label", "precision", "recall", "f1", "support", "predicted"},
    "text_stats": {"label", "texts"},
}


class Report(Pickled, pd.DataFrame):
    """Prints for reading. What is derived from it is a plain frame, whose `attrs` still let it be plotted."""

    __str__ = printed

    def state(self) -> State:
        return {"frame": pd.DataFrame(self), **self.attrs}

    @classmethod
    def from_state(cls, state: State) -> Report:
        return as_report(**state)

    def __repr__(self) -> str:
        table, footer = _for_reading(self)
        with pd.option_context("display.unicode.east_asian_width", True):
            text = table.to_string(max_rows=_MOST_ROWS, min_rows=_MOST_ROWS, show_dimensions="truncate")
        return "\n".join([text, *footer])

    def _repr_html_(self) -> str:
        table, footer = _for_reading(self)
        text = table.to_html(max_rows=_MOST_ROWS, show_dimensions="truncate", border=0, classes="table")
        text += "".join(f"<p>{html.escape(line)}</p>" for line in footer)
        # Without these classes, a notebook takes what stands between two dollar signs for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{text}</div>'

    def __ror__(self, other: Any) -> Any:
        raise InputTypeError(
            f"{describe(other)} cannot be piped into a finished report. For a model's tokens, use "
            "`text_stats(texts, vectorizer=model)`."
        )


def as_report(frame: pd.DataFrame, kind: str, **details: Any) -> Report:
    report = Report(frame)
    report.attrs = {"kind": kind, **details}
    return report


def kind_of(frame: pd.DataFrame) -> str | None:
    """The kind of report that a frame is, unless it was changed past being one."""
    kind = frame.attrs.get("kind")
    if frame.empty:
        return None
    if kind == "confusion_matrix":
        is_intact = (frame.index.name, frame.columns.name) == ("label", "predicted")
        return kind if is_intact and all(dtype.kind in "iuf" for dtype in frame.dtypes) else None
    return kind if kind in _NEEDED_COLUMNS and _NEEDED_COLUMNS[kind] <= set(frame.columns) else None


def short_names(names: Iterable[Any]) -> list[str]:
    """Names that are safe to show and fit a margin. Those that become alike are numbered."""
    half = _NAME_LENGTH // 2
    full = [printable(str(name)) for name in names]
    short = pd.Series(
        [n if len(n) <= _NAME_LENGTH else f"{n[: half - 1]}…{n[-half:]}" for n in full], dtype=str
    )
    alike = short.duplicated(keep=False)
    return [f"{name} ({at + 1})" if alike[at] else name for at, name in enumerate(short)]


def holds_shares(matrix: pd.DataFrame) -> bool:
    """Whether a confusion matrix was normalized, by us or by its user."""
    cells = np.nan_to_num(matrix.to_numpy())
    return bool(cells.max() <= 1 and (matrix.attrs.get("normalize") or (cells % 1).any()))


def on_diagonal(matrix: pd.DataFrame) -> np.ndarray:
    """Which cells of a confusion matrix are right answers, whatever the order of its rows."""
    return matrix.index.astype(str).to_numpy()[:, None] == matrix.columns.astype(str).to_numpy()


def _for_reading(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A table of strings, and the lines to put below it."""
    kind = kind_of(frame)
    if kind == "confusion_matrix":
        return _matrix(frame) if len(frame.columns) <= _MOST_COLUMNS else _commonest_confusions(frame)
    table = _as_strings(frame.set_index("label").rename_axis(None) if kind else frame)
    return table, _averages(frame) if kind == "classification_report" and _has_every_class(frame) else []


def _has_every_class(report: pd.DataFrame) -> bool:
    """Averages of chosen rows would pass for the model's. An older pickle has no count."""
    return report["label"].is_unique and len(report) == report.attrs.get("class_count", len(report))


def _as_strings(frame: pd.DataFrame) -> pd.DataFrame:
    def cells(column: pd.Series) -> list[str]:
        style = "{:,}" if column.dtype.kind in "iu" else "{}"
        if column.dtype.kind == "f":
            style = "{:,g}" if column.max() > 1 or str(column.name).endswith("_tokens") else "{:.3f}"
        return ["-" if pd.isna(value) is True else printable(style.format(value)) for value in column]

    table = pd.DataFrame({at: cells(column) for at, (_, column) in enumerate(frame.items())})
    table = table.set_axis(short_names(frame.index)).set_axis(short_names(frame.columns), axis=1)
    return table.rename_axis(index=frame.index.name, columns=frame.columns.name)


def _matrix(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    table = _as_strings(matrix)
    width = max(map(cell_len, table.index)) + sum(cell_len(name) + 2 for name in table.columns)
    if width > _LINE_WIDTH and list(table.index) == list(table.columns):
        table.index = pd.Index([f"{at:>2} {name}" for at, name in enumerate(table.index, 1)], name="label")
        table.columns = pd.Index(range(1, len(table) + 1), name="predicted")
    return table, []


def _commonest_confusions(matrix: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    cells = matrix.to_numpy()
    rows, columns = np.nonzero((cells > 0) & ~on_diagonal(matrix))
    worst = np.argsort(-cells[rows, columns], kind="stable")[:_CONFUSIONS_SHOWN]
    table = pd.DataFrame(
        {
            "label": np.array(short_names(matrix.index))[rows[worst]],
            "predicted": np.array(short_names(matrix.columns))[columns[worst]],
            "share" if holds_shares(matrix) else "texts": cells[rows[worst], columns[worst]],
        },
        range(1, len(worst) + 1),
    )
    shown = f"The {len(worst)} largest of {len(rows):,} confusions" if len(rows) else "No confusions"
    size = f"{len(matrix):,} x {len(matrix.columns):,}"
    return _as_strings(table), [f"{shown} in a {size} matrix. plot() shows more."]


def _averages(report: pd.DataFrame) -> list[str]:
    scores, support = report[["precision", "recall", "f1"]].astype(float), report["support"]
    counts = Counts(scores["recall"] * support, report["predicted"], support)
    averages = {
        "macro": scores.mean(),
        "weighted": scores.mul(support, axis=0).sum() / max(support.sum(), 1),
        "micro": map(np.nan_to_num, counts.total().scores().values()),
    }
    line = "{:>8} average: precision {:.3f}, recall {:.3f}, f1 {:.3f}"
    return ["", *(line.format(name, *values) for name, values in averages.items())]
