"""Drawing a chart with Matplotlib. R/plot-draw.R does the same with ggplot2."""

from __future__ import annotations

import dataclasses
import io
from typing import Any

import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from pykeras3r._assess.reports.charts import BLUE, Chart
from pykeras3r._assess.reports.fonts import legible

_RULE = "#EBEBEB"


class Picture(Figure):
    def _ipython_display_(self) -> None:
        """Show once in a notebook, which would draw both a cell's value and every open figure."""
        from IPython import get_ipython
        from IPython.display import display

        shown: dict[str, Any] = {"text/plain": repr(self)}
        if hasattr(get_ipython(), "kernel"):
            pyplot.close(self)
            self.savefig(image := io.BytesIO(), format="png")
            shown["image/png"] = image.getvalue()
        display(shown, raw=True)


def draw(chart: Chart) -> Figure:
    names, families = legible([*chart.x_names, *chart.y_names])
    across = len(chart.x_names)
    chart = dataclasses.replace(chart, x_names=names[:across], y_names=names[across:])
    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.1)
    figure = pyplot.figure(figsize=(chart.width, chart.height), layout=layout, FigureClass=Picture)
    panels = list(chart.marks.groupby("panel", sort=False)) or [("", chart.marks)]
    draw_panel = {"lines": _lines, "bars": _bars, "grid": _grid, "donut": _donut, "boxes": _boxes}[chart.kind]
    for axes, (name, marks) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        axes.set_title(name or chart.title, fontsize=11)
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label, axisbelow=True, frame_on=chart.kind == "grid")
        axes.tick_params(length=0, labelsize=chart.font_size)
        draw_panel(axes, marks, chart)
    if chart.title and panels[0][0]:
        figure.suptitle(chart.title)
    for text in figure.findobj(Text):
        text.set_parse_math(False)
        text.set_fontfamily(families)
    return figure


def _lines(axes: Axes, marks: pd.DataFrame, chart: Chart) -> None:
    for (series, color), points in marks.groupby(["series", "color"]):
        axes.plot(points["x"], points["y"], "o-", color=color, label=series, markersize=4)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.grid(color=_RULE)
    if len(marks) and axes is axes.figure.axes[0]:
        axes.figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _bars(axes: Axes, marks: pd.DataFrame, chart: Chart) -> None:
    widths, heights = marks["right"] - marks["left"], marks["top"] - marks["bottom"]
    axes.bar(marks["left"], heights, widths, marks["bottom"], align="edge", color=marks["color"])
    axes.set_xlim(0, marks["reach"].max())
    if marks["bottom"].min() >= 0:
        axes.set_ylim(0)
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        axes.grid(axis="y", color=_RULE)
        return
    # Panels of the same classes, side by side, share the first one's names.
    is_named = axes is axes.figure.axes[0] or chart.marks["bottom"].max() >= 0
    axes.set_yticks(range(-1, -len(marks) - 1, -1), chart.y_names if is_named else [""] * len(marks))
    axes.set(xticks=[], ylim=(-len(marks) - 0.6, -0.4))
    for bar in marks.itertuples():
        axes.text(bar.right, (bar.bottom + bar.top) / 2, f" {bar.text}", va="center", size=chart.mark_size)


def _grid(axes: Axes, marks: pd.DataFrame, chart: Chart) -> None:
    across, down = range(1, len(chart.x_names) + 1), range(-1, -len(chart.y_names) - 1, -1)
    corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    squares = marks[["x", "y"]].to_numpy()[:, None] + corners
    axes.add_collection(PolyCollection(list(squares), facecolors=marks["color"], edgecolors="white"))
    for cell in marks.itertuples():
        style = {"color": cell.ink, "size": chart.mark_size, "in_layout": False}
        axes.text(cell.x, cell.y, cell.text, ha="center", va="center_baseline", **style)
    axes.set_xticks(across, chart.x_names, rotation=90 * chart.turns_x_names)
    axes.set_yticks(down, chart.y_names)
    axes.set(xlim=(0.5, len(across) + 0.5), ylim=(-len(down) - 0.5, -0.5))
    axes.grid(color=_RULE)
    axes.spines[:].set_color(_RULE)


def _donut(axes: Axes, marks: pd.DataFrame, chart: Chart) -> None:
    shares, colors = marks["end"] - marks["start"], list(marks["color"])
    axes.pie(shares, colors=colors, startangle=90, counterclock=False, wedgeprops={"width": 0.3})
    axes.text(0, 0, "".join(marks["text"]), ha="center", va="center", size=chart.mark_size)


def _boxes(axes: Axes, marks: pd.DataFrame, chart: Chart) -> None:
    for mark in marks.dropna().itertuples():
        line = {"arrowstyle": "-", "color": BLUE, "connectionstyle": f"arc3,rad={mark.bend}"}
        axes.annotate("", (mark.x, mark.y), (mark.from_x, mark.from_y), arrowprops=line, zorder=1)
    frame = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": "black"}
    for mark in marks.drop_duplicates(["x", "y"]).itertuples():
        axes.text(mark.x, mark.y, mark.text, ha="center", va="center", size=chart.mark_size, bbox=frame)
    low, high = marks[["x", "y"]].min() - 0.5, marks[["x", "y"]].max() + 0.5
    axes.set(xlim=(low["x"], high["x"]), ylim=(low["y"], high["y"]), xticks=[], yticks=[])
