"""What each plot shows, down to its colors and words. Matplotlib and ggplot2 only draw it."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from pykeras3r._assess.reports.diagram import diagram_marks
from pykeras3r._assess.reports.report import holds_shares, kind_of, on_diagonal, short_names
from pykeras3r._assess.reports.statistics import ALL
from pykeras3r._core.checks import describe, invalid, listing
from pykeras3r._core.console import printable
from pykeras3r._core.errors import ArgumentError
from pykeras3r._keras.subject import MODEL, as_model
from pykeras3r._model.history import History

BLUE, ORANGE, GRAY = "#0072B2", "#D55E00", "#DDDDDD"  # told apart with any common color blindness
MOST_CLASSES = 100


@dataclass
class Chart:
    """Panels of one kind of mark, side by side. A mark is a row of `marks`, and names its `panel`.

    lines: `series`, `x`, `y`, `color`.
    bars: `left`, `right`, `bottom`, `top`, `text`, and the panel's `reach` along x.
    grid: `x`, `y`, `color`, `text`, `ink`.
    donut: `start`, `end`, `color`, `text`.
    boxes: `x`, `y`, `text`, and a line from `from_x` and `from_y`, with a `bend`.
    """

    kind: str
    marks: pd.DataFrame
    width: float  # in inches
    height: float
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_names: list[str] = field(default_factory=list)  # at 1, 2, ...
    y_names: list[str] = field(default_factory=list)  # at -1, -2, ..., apart from a histogram's counts
    font_size: float = 10
    mark_size: float = 9
    turns_x_names: bool = False


def chart_of(value: Any, metrics: str | Sequence[str] | None = None) -> Chart:
    if isinstance(value, Mapping):
        return _donuts(value, metrics)
    if MODEL.accepts(value) and not isinstance(value, History):
        if metrics is not None:
            raise invalid("metrics", "left out for a model", metrics)
        return _layers(diagram_marks(as_model(value).core))
    frame = value.to_pandas() if isinstance(value, History) else value
    kind = kind_of(frame)
    if kind == "confusion_matrix":
        if metrics is not None:
            raise invalid("metrics", "left out for a confusion matrix", metrics)
        return _confusions(frame)
    if kind:
        return _class_scores(frame, metrics) if kind == "classification_report" else _corpus(frame, metrics)
    if "epoch" in frame.columns or isinstance(value, History):
        return _learning_curves(frame, metrics)
    raise ArgumentError(
        "x",
        "must be a history or a report, with at least one row and the columns that it came with. "
        f"Received: {describe(frame)}.",
    )


def _chosen(metrics: Any, available: Sequence[str], default: Sequence[str] | None = None) -> list[str]:
    if metrics is None:
        return list(default or available)
    chosen = list(dict.fromkeys(np.ravel(metrics).tolist()))
    if not chosen or any(name not in available for name in chosen):
        raise invalid("metrics", f"among {listing(available, 20)}", metrics)
    return chosen


def _learning_curves(epochs: pd.DataFrame, metrics: Any) -> Chart:
    scores = epochs.drop(columns="epoch", errors="ignore").select_dtypes("number").dropna(axis=1, how="all")
    names = list(dict.fromkeys(str(name).removeprefix("val_") for name in scores))
    if not names:
        raise ArgumentError(
            "x",
            "has no epochs to plot: a linear classifier is trained in one go. "
            "Plot its evaluate() or classification_report().",
        )
    names.sort(key=lambda name: name != "loss")
    names = _chosen(metrics, names)
    curves = [
        {
            "panel": printable(name),
            "series": series,
            "x": epochs["epoch"],
            "y": scores[column],
            "color": color,
        }
        for name in names
        for series, column, color in (("training", name, BLUE), ("validation", f"val_{name}", ORANGE))
        if column in scores
    ]
    marks = pd.concat(map(pd.DataFrame, curves), ignore_index=True)
    return Chart("lines", marks[np.isfinite(marks["y"])], 0.6 + 3.4 * len(names), 3.4, x_label="epoch")


def _donuts(scores: Mapping[str, Any], metrics: Any) -> Chart:
    shares = [
        name
        for name, value in scores.items()
        if isinstance(value, int | float | np.number) and 0 <= value <= 1
        if "loss" not in name and "error" not in name
    ]
    if not shares:
        raise ArgumentError(
            "x",
            f"has no score to draw as a donut. Received: {describe(scores)}. Pass the result of "
            'fit(), or that of evaluate() for a model compiled with `metrics="accuracy"`.',
        )
    names = _chosen(metrics, shares, [name for name in shares if "acc" in name][:1])
    arcs = [
        {"panel": printable(name), "start": start, "end": end, "color": color, "text": text}
        for name in names
        for start, end, color, text in (
            (0.0, float(scores[name]), BLUE, f"{scores[name]:.1%}"),
            (float(scores[name]), 1.0, GRAY, ""),
        )
    ]
    return Chart("donut", pd.DataFrame(arcs), 3.2 * len(names), 3.4, mark_size=22)


def _layers(marks: pd.DataFrame) -> Chart:
    lines = [line for text in marks["text"] for line in text.split("\n")]
    across, down = np.ptp(marks[["x", "y"]].to_numpy(), 0).tolist()
    return Chart("boxes", marks, (across + 1) * (_margin(lines, 9) + 0.6) + 0.6, 0.7 * down + 1)


def _confusions(matrix: pd.DataFrame) -> Chart:
    in_shares = holds_shares(matrix)
    cells, right = matrix.to_numpy(), on_diagonal(matrix)
    totals = np.ones(len(cells)) if in_shares else cells.sum(1)
    title = "Share of each true class, in %" if in_shares else "Texts of each true class"
    rows, columns = np.arange(len(matrix)), np.arange(len(matrix.columns))
    if max(cells.shape) > MOST_CLASSES:
        wrong = (cells > 0) & ~right
        rows = _largest(cells.sum(1, where=wrong) + right @ cells.sum(0, where=wrong))
        columns = _largest(np.where(right[rows].any(0), np.inf, cells[rows].sum(0, where=wrong[rows])))
        title += f": the {len(rows)} most confused classes of {len(matrix):,}"
    cells, right = (np.nan_to_num(each[np.ix_(rows, columns)]) for each in (cells, right))
    y, x = np.nonzero(cells)
    values, right = cells[y, x], right[y, x]
    # The root keeps a rare confusion visible beside a full diagonal.
    strength = 0.12 + 0.88 * np.sqrt(np.clip(values / totals[rows[y]], 0, 1))
    side = max(cells.shape)
    texts = [_percent(value, side <= 10) if in_shares else f"{value:,.0f}" for value in values]
    marks = {
        "panel": "",
        "x": x + 1,
        "y": -y - 1,
        "color": list(map(_tint, np.where(right, BLUE, ORANGE), strength)),
        "text": texts,
        "ink": np.where(strength > 0.7, "white", "black"),
    }
    x_names = np.array(short_names(matrix.columns))[columns].tolist()
    y_names = np.array(short_names(matrix.index))[rows].tolist()
    cell = 1.6 / math.sqrt(max(side, 2))
    font_size = min(10, cell * 44)
    turned = _margin(x_names, font_size) > 0.9 * cell
    return Chart(
        "grid",
        pd.DataFrame(marks),
        max(cell * len(columns) + _margin(y_names, font_size) + 0.7, 4),
        cell * len(rows) + _margin(x_names, font_size) * turned + 1,
        title,
        "predicted",
        "label",
        x_names,
        y_names,
        font_size,
        min(12, cell * 95 / max([2.5, *map(len, texts)])),
        turned,
    )


def _class_scores(report: pd.DataFrame, metrics: Any) -> Chart:
    shown = report.iloc[_largest(-report["f1"].astype(float).fillna(2).to_numpy())]
    title = f"The {len(shown)} classes of {len(report):,} with the lowest F1" * (len(shown) < len(report))
    panels = [
        _class_bars(name, shown[name].astype(float), "{:.2f}", 1)
        for name in _chosen(metrics, ["precision", "recall", "f1"])
    ]
    return _bar_chart(panels, short_names(shown["label"]), title, 2.2, 1.8)


def _corpus(report: pd.DataFrame, metrics: Any) -> Chart:
    classes = report[report["label"] != ALL].sort_values("texts", ascending=False, kind="stable")
    histograms = json.loads(report.attrs["histograms"])
    panels, names = [], []
    for name in _chosen(metrics, ["texts"] * bool(len(classes)) + list(histograms)):
        if name == "texts":
            shown = classes[:MOST_CLASSES]
            title = (
                "Texts in each class" if len(shown) == len(classes) else f"The {len(shown)} largest classes"
            )
            panels.append(_class_bars(title, shown["texts"], "{:,.0f}", max(shown["texts"].max(), 1)))
            names = short_names(shown["label"])
        else:
            # These are of the whole corpus, whichever rows of the report were chosen.
            title = (
                "All texts by length in tokens" if name == "tokens" else "All texts by % of unknown tokens"
            )
            panels.append(_histogram(title, **histograms[name]))
    return _bar_chart(panels, names, "", 3.1, 3.2)


def _class_bars(panel: str, values: pd.Series, style: str, most: float) -> pd.DataFrame:
    middle = -np.arange(1, len(values) + 1)
    edges = {"left": 0, "right": values.fillna(0).to_numpy(), "bottom": middle - 0.38, "top": middle + 0.38}
    texts = ["-" if math.isnan(value) else style.format(value) for value in values]
    return pd.DataFrame({"panel": panel, **edges, "text": texts, "reach": 1.24 * most})


def _histogram(panel: str, width: float, counts: Sequence[int], open_ended: bool) -> pd.DataFrame:
    left = np.arange(len(counts)) * width
    panel += f"\n(last bar: {left[-1]:,.0f} or more)" * open_ended
    edges = {"left": left, "right": left + 0.9 * width, "bottom": 0, "top": counts}
    return pd.DataFrame({"panel": panel, **edges, "text": "", "reach": left[-1] + width})


def _bar_chart(
    panels: list[pd.DataFrame], names: list[str], title: str, width: float, height: float
) -> Chart:
    size = 10 if len(names) <= 20 else 8
    marks = pd.concat(panels, ignore_index=True).assign(color=BLUE)
    width, height = width * len(panels) + _margin(names, size) + 0.3, max(height, 1 + len(names) * size / 48)
    return Chart("bars", marks, width, height, title, y_names=names, font_size=size, mark_size=size - 1)


def _largest(values: np.ndarray) -> np.ndarray:
    """The positions of as many classes as a plot can name, in their own order."""
    return np.sort(np.argsort(-values, kind="stable")[:MOST_CLASSES])


def _margin(names: list[str], font_size: float) -> float:
    return max(map(cell_len, names), default=0) * font_size * 0.58 / 72


def _percent(share: float, has_room: bool) -> str:
    if has_room:
        return f"{100 * share:.1f}" if share >= 0.0005 else "<0.1"
    return f"{100 * share:.0f}" if share > 0.005 else "<1"


def _tint(color: str, strength: float) -> str:
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(color[1:])).hex()
